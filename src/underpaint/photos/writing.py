"""Writing a stego photo so that it keeps its message and looks like its cover."""

from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from underpaint.errors import FileError, UsageError
from underpaint.photos.colour import in_srgb, profile_for
from underpaint.photos.formats import Format
from underpaint.photos.photo import Photo

MAX_PROFILE_BYTES = 1_000_000
"""Pillow refuses to read a PNG whose profile is much larger, which would lose the message."""

_MAX_SIDES = {"jpg": 65_500, "webp": 16_383}


def suited(photo: Photo, format: Format) -> Photo:
    """With what ``format`` cannot hold converted. If nothing is, its pixels are the same array."""
    if len(photo.profile or b"") > MAX_PROFILE_BYTES:
        raise FileError(
            f"the cover's colour profile is past the limit of {MAX_PROFILE_BYTES:,} bytes; "
            "convert the cover to a common one, such as sRGB"
        )
    if format == "png":
        return photo
    if max(photo.pixels.shape) > (most := _MAX_SIDES.get(format, np.inf)):
        raise UsageError(f"a {format.upper()} has at most {most:,} pixels a side; use .png")
    if format in ("jpg", "bmp") and photo.alpha is not None:
        if photo.alpha.min() < 255:
            raise UsageError(
                f"the cover has transparency, which a {format.upper()} cannot keep; use .png"
            )
        photo = replace(photo, alpha=None)
    grey_file = photo.channels == 1 and not photo.stored_as_rgb
    photo = replace(photo, profile=photo.profile or profile_for(photo.colour_chunks, grey_file))
    # A BMP has no place for a profile, and a WebP is always RGB.
    if photo.profile and (format == "bmp" or (format == "webp" and grey_file)):
        try:
            image = in_srgb(replace(photo, alpha=None).image(), photo.profile)
        except ValueError as error:
            raise FileError(f"cannot convert the cover for a {format.upper()}: {error}") from error
        pixels = np.atleast_3d(np.asarray(image.convert("L") if photo.channels == 1 else image))
        return replace(photo, pixels=pixels, profile=None, colour_chunks={}, jpeg=None).as_saved()
    return photo


def write_photo(photo: Photo, file: BinaryIO, format: Format = "png") -> None:
    """One that has a JPEG file is written as that. Any other must be `suited` to ``format``."""
    if photo.jpeg is not None:
        file.write(photo.jpeg)
        return
    chunks = PngInfo()
    for chunk, data in photo.colour_chunks.items():
        chunks.add(chunk, data)
    metadata = {"icc_profile": photo.profile, "exif": photo.exif or b""}
    options: dict[str, dict[str, Any]] = {
        # Level 2 is three times as fast as Pillow's default, for a file 2% larger.
        "png": {"compress_level": 2, "pnginfo": chunks, "exif": photo.exif},
        "webp": {"lossless": True, "exact": True, "quality": 0, "method": 1, **metadata},
        # Pillow cannot both compress a TIFF and give it EXIF. Tag 317 turns the predictor on.
        "tiff": {"compression": "tiff_lzw", "tiffinfo": {317: 2}, "icc_profile": photo.profile},
        "bmp": {},
    }
    image: Image.Image = photo.image()
    image.save(file, format, **options[format])
