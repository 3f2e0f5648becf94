"""Small things that happen to a shared photo, and services from tools that training never saw."""

import io
import subprocess

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from underpaint.photos.reading import read_photo
from underpaint.photos.services import SERVICES, flattened


def forwarded(image, rng):
    service = list(SERVICES.values())[rng.integers(len(SERVICES))]
    return flattened(service.send(read_photo(image)))


def turned(image, rng):
    return image.rotate(90 * int(rng.integers(1, 4)), expand=True)


def mirrored(image, rng):
    return (ImageOps.mirror, ImageOps.flip)[rng.integers(2)](image)


def trimmed(image, rng):
    """Each side by its own amount, of up to 2%."""
    return ImageOps.crop(image, tuple(int(side * rng.uniform(0, 0.02)) for side in image.size * 2))


def bordered(image, rng):
    """Each side by its own amount, of up to 10%, in white, black or a dark theme's grey."""
    widths = tuple(int(side * rng.uniform(0, 0.1)) for side in image.size * 2)
    return ImageOps.expand(image, widths, ("white", "black", "#202124")[rng.integers(3)])


def screenshot(image, rng):
    """Across a phone's black screen of 1080x2400 pixels."""
    return ImageOps.pad(image, (1080, 2400), color="black")


def brightened(image, rng):
    """By 3 to 10%, as a gain or as a gamma."""
    factor = rng.uniform(1.03, 1.1)
    if rng.integers(2):
        return ImageEnhance.Brightness(image).enhance(factor)
    return image.point(lambda level: round(255 * (level / 255) ** (1 / factor)))


def sharpened(image, rng):
    radius, percent = rng.uniform(1, 2), int(rng.integers(30, 80))
    return image.filter(ImageFilter.UnsharpMask(radius, percent, 0))


ACCIDENTS = {
    accident.__name__: accident
    for accident in (
        forwarded,
        turned,
        mirrored,
        trimmed,
        bordered,
        screenshot,
        brightened,
        sharpened,
    )
}


def by_imagemagick(image, service, program):
    """The service's size and quality, by ImageMagick's Mitchell filter and its JPEG writer."""
    image.save(file := io.BytesIO(), "ppm")
    size = f"{service.longest}x{service.longest}>"
    options = ["-filter", "Mitchell", "-resize", size, "-sampling-factor", "4:2:0", "-strip"]
    command = [program, "ppm:-", *options, "-quality", str(service.quality), "jpg:-"]
    return subprocess.run(command, input=file.getvalue(), capture_output=True, check=True).stdout


def as_webp(image, service, quality):
    """The service's size by a Hamming filter, then lossy WebP."""
    image = image.copy()
    image.thumbnail((service.longest,) * 2, Image.Resampling.HAMMING, None)
    image.save(file := io.BytesIO(), "webp", quality=quality)
    return file.getvalue()
