"""A decoded photo."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Photo:
    """Upright 8-bit samples, and what a viewer needs to show them."""

    pixels: Pixels
    """Shape (height, width, 3), or (height, width, 1) for a grey photo however it was stored."""
    alpha: Pixels | None = None
    profile: bytes | None = None
    exif: bytes | None = None
    stored_as_rgb: bool = False
    colour_chunks: dict[bytes, bytes] = field(default_factory=dict)
    path: Path | None = None
    jpeg: bytes | None = field(default=None, repr=False)
    """The file that these pixels are decoded from, if that is a JPEG."""
    keep_location: bool = False

    @property
    def channels(self) -> int:
        return int(self.pixels.shape[2])

    @cached_property
    def visible(self) -> NDArray[np.bool_] | None:
        """The pixels that are not fully transparent, or None if that is all of them."""
        return None if self.alpha is None or self.alpha.all() else self.alpha > 0

    def with_pixels(self, pixels: Pixels) -> "Photo":
        return replace(self, pixels=pixels, jpeg=None)

    def middle(self, side: int) -> "Photo":
        """The centre crop, of at most ``side`` pixels each way."""
        top, left = (max(0, (size - side) // 2) for size in self.pixels.shape[:2])
        return self.cropped(top, left, side)

    def cropped(self, top: int, left: int, side: int) -> "Photo":
        window = np.s_[top : top + side, left : left + side]
        alpha = None if self.alpha is None else self.alpha[window]
        return replace(self, pixels=self.pixels[window], alpha=alpha, jpeg=None)

    def in_colour(self) -> "Photo":
        return self if self.channels == 3 else self.with_pixels(self.pixels.repeat(3, axis=2))

    def as_saved(self) -> "Photo":
        """As it will be read again: one that has no colour left is then grey."""
        grey = self.jpeg is None and self.channels == 3 and is_grey(self.pixels, self.alpha)
        return self.with_pixels(self.pixels[..., :1]) if grey else self

    def image(self) -> Image.Image:
        """As a Pillow image, grey or RGB as it was stored, so that its profile still applies."""
        grey = self.channels == 1
        image = Image.fromarray(self.pixels[:, :, 0] if grey else self.pixels)
        if grey and self.stored_as_rgb:
            image = image.convert("RGB")
        if self.alpha is not None:
            image.putalpha(Image.fromarray(self.alpha))
        metadata = {"icc_profile": self.profile, "exif": self.exif}
        image.info.update({key: value for key, value in metadata.items() if value})
        return image


def is_grey(pixels: Pixels, alpha: Pixels | None) -> bool:
    """Whether every visible pixel has equal colours. A colour photo fails in its first band."""
    for top in range(0, len(pixels), 64):
        red, green, blue = np.moveaxis(pixels[top : top + 64], 2, 0)
        coloured = (red != green) | (red != blue)
        if (coloured if alpha is None else coloured & (alpha[top : top + 64] > 0)).any():
            return False
    return True
