"""How a stego photo differs from its cover."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from PIL import Image, ImageDraw

from underpaint.errors import UsageError
from underpaint.photos import quality
from underpaint.photos.photo import Photo, Pixels

_CAPTION, _GAP = 26, 8


@dataclass(frozen=True)
class Comparison:
    psnr: float
    """In dB; infinite for equal photos."""
    ssim: float | None
    """None for a photo under 11 pixels a side."""
    changed: float
    """The share of samples that differ."""
    largest_change: int
    _cover: Photo = field(repr=False)
    _stego: Photo = field(repr=False)

    @classmethod
    def of(cls, cover: Photo, stego: Photo) -> "Comparison":
        cover, stego = _alike(cover, stego)
        distance = differences(cover, stego)
        return cls(
            quality.psnr(cover.pixels, stego.pixels, cover.visible),
            quality.ssim(cover.pixels, stego.pixels),
            np.count_nonzero(distance) / distance.size,
            int(distance.max()),
            cover,
            stego,
        )

    @cached_property
    def magnification(self) -> int:
        return magnification_for(self.largest_change)

    def picture(self) -> Image.Image:
        """Cover, stego and magnified difference, side by side at full size."""
        distance = differences(self._cover, self._stego)
        panels = {
            "Cover": self._cover.image(),
            f"Stego, {self.psnr:.2f} dB": self._stego.image(),
            f"Difference x {self.magnification}": Photo(distance * self.magnification).image(),
        }
        height, width, _ = distance.shape
        picture = Image.new("RGB", (3 * width + 2 * _GAP, height + _CAPTION), "white")
        for index, (caption, panel) in enumerate(panels.items()):
            left = index * (width + _GAP)
            picture.paste(panel.convert("RGB"), (left, _CAPTION), panel.convert("RGBA"))
            ImageDraw.Draw(picture).text((left + 4, 3), caption, "black", font_size=16)
        if self._cover.stored_as_rgb and self._cover.profile:
            picture.info["icc_profile"] = self._cover.profile
        return picture


def differences(cover: Photo, stego: Photo) -> Pixels:
    """By how much each sample differs."""
    a, b = (photo.pixels for photo in _alike(cover, stego))
    distance: Pixels = np.maximum(a, b) - np.minimum(a, b)
    return distance


def magnification_for(largest_change: int) -> int:
    return 255 // max(largest_change, 4)


def _alike(cover: Photo, stego: Photo) -> tuple[Photo, Photo]:
    """With as many channels, and equal where the cover is transparent."""
    if cover.pixels.shape[:2] != stego.pixels.shape[:2]:
        sizes = ("{1}x{0}".format(*photo.pixels.shape) for photo in (cover, stego))
        raise UsageError("the photos differ in size: " + " and ".join(sizes))
    if cover.channels != stego.channels:
        cover, stego = cover.in_colour(), stego.in_colour()
    if (visible := cover.visible) is not None:
        stego = stego.with_pixels(np.where(visible[..., None], stego.pixels, cover.pixels))
    return cover, stego
