"""Simulations of what chat apps and social sites do to a photo. No real service is contacted.

The sizes and qualities come from published source code and informal surveys: see docs/robust.md.
"""

import io
from dataclasses import dataclass

from PIL import Image, ImageFilter

from underpaint.errors import UsageError
from underpaint.photos.photo import Photo
from underpaint.photos.reading import read_photo


@dataclass(frozen=True)
class Service:
    name: str
    longest: int
    quality: int
    filter: ImageFilter.Filter | None = None

    def send(self, photo: Photo) -> Photo:
        """What the receiver gets: shrunk if it is large, as a JPEG with no metadata."""
        image = flattened(photo)
        return read_photo(self.file(image, self.scale(max(image.size))))

    def scale(self, longest: float) -> float:
        return min(1, self.longest / longest)

    def file(
        self,
        image: Image.Image,
        scale: float,
        resampler: Image.Resampling = Image.Resampling.BICUBIC,
    ) -> bytes:
        """``image`` may be a part of a photo, and ``scale`` is by what that photo shrinks."""
        width, height = (max(1, round(side * scale)) for side in image.size)
        image = image.resize((width, height), resampler)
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


def service_named(name: str) -> Service:
    if name not in SERVICES:
        raise UsageError(f"there is no service {name!r}; choose from {', '.join(SERVICES)}")
    return SERVICES[name]


def flattened(photo: Photo) -> Image.Image:
    """Grey or RGB, with white behind what is transparent."""
    image = Image.fromarray(photo.pixels[..., 0] if photo.channels == 1 else photo.pixels)
    if photo.alpha is not None:
        image = Image.composite(
            image, Image.new(image.mode, image.size, "white"), Image.fromarray(photo.alpha)
        )
    return image
