"""Simulations of what chat apps and social sites do to a photo. No real service is contacted.

The sizes and qualities come from published source code and informal surveys: see docs/robust.md.
"""

import io
from dataclasses import dataclass

from PIL import Image, ImageFilter

from underpaint.errors import UsageError
from underpaint.photos.photo import Photo
from underpaint.photos.reading import read_photo

_BAND = 64


@dataclass(frozen=True)
class Service:
    name: str
    longest: int
    quality: int
    filter: ImageFilter.Filter | None = None

    def send(self, photo: Photo) -> Photo:
        """What the receiver gets: shrunk if it is large, as a JPEG with no metadata."""
        height, width, _ = photo.pixels.shape
        size = shrunk_size((width, height), self.scale(max(width, height)))
        return read_photo(self.file(flattened(photo, width=size[0]), size))

    def scale(self, longest: float) -> float:
        return min(1, self.longest / longest)

    def file(
        self,
        image: Image.Image,
        size: tuple[int, int],
        resampler: Image.Resampling = Image.Resampling.BICUBIC,
    ) -> bytes:
        image = image.resize(size, resampler)
        if self.filter:
            image = image.filter(self.filter)
        image.save(file := io.BytesIO(), "jpeg", quality=self.quality, subsampling="4:2:0")
        return file.getvalue()


SERVICES = {
    service.name: service
    for service in (
        Service("whatsapp", 1600, 62),
        Service("signal", 1600, 70),
        Service("telegram", 1280, 87),
        Service("x", 4096, 85),
        Service("instagram", 1080, 75, ImageFilter.UnsharpMask(1, 50, 0)),
        Service("facebook", 2048, 72, ImageFilter.GaussianBlur(0.5)),
    )
}
HARSHEST = (SERVICES["whatsapp"], SERVICES["instagram"])
"""The one compresses most, and the other shrinks most."""
SCREENSHOT = Service("screenshot", 720, 62)
"""What is left of a photo that lay across a phone's screen, once WhatsApp has sent that screen."""


def service_named(name: str) -> Service:
    if name not in SERVICES:
        raise UsageError(f"there is no service {name!r}; choose from {', '.join(SERVICES)}")
    return SERVICES[name]


def shrunk_size(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def flattened(photo: Photo, *, grey: bool = False, width: int | None = None) -> Image.Image:
    """With white behind what is transparent, and narrowed to ``width`` as bicubic resizing begins.

    It goes band by band, so that a large photo is never held twice.
    """
    height, own_width, _ = photo.pixels.shape
    whole = Image.new("L" if grey or photo.channels == 1 else "RGB", (width or own_width, height))
    for top in range(0, height, _BAND):
        rows = photo.pixels[top : top + _BAND]
        band = Image.fromarray(rows[..., 0] if photo.channels == 1 else rows)
        if photo.alpha is not None:
            alpha = Image.fromarray(photo.alpha[top : top + _BAND])
            band = Image.composite(band, Image.new(band.mode, band.size, "white"), alpha)
        whole.paste(band.convert(whole.mode).resize((whole.width, band.height)), (0, top))
    return whole
