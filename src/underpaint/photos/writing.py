"""Writing a stego photo: a PNG for a message in pixels, a JPEG for one in coefficients."""

from pathlib import Path
from typing import BinaryIO, Literal

from PIL.PngImagePlugin import PngInfo

from underpaint.errors import FileError, UsageError
from underpaint.photos.photo import Photo

MAX_PROFILE_BYTES = 1_000_000
"""Pillow refuses to read a PNG whose profile is much larger, which would lose the message."""

Format = Literal["png", "jpg"]

JPEG_SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif")
_LOSSY = ("gif", "heic", "heif", "avif")


def format_named(name: str) -> Format:
    """``name`` is a suffix, with or without its dot."""
    name = name.lower().removeprefix(".")
    if name in _LOSSY:
        raise UsageError(f"saving as {name.upper()} would destroy the message; use .png or .jpg")
    if f".{name}" in JPEG_SUFFIXES:
        return "jpg"
    if name != "png":
        raise UsageError(f"cannot save as {name!r}; use .png or .jpg")
    return "png"


def format_of(path: Path) -> Format:
    if not path.suffix:
        raise UsageError(f"{path} has no suffix to name its format; use .png or .jpg")
    return format_named(path.suffix)


def check_profile(photo: Photo) -> None:
    if len(photo.profile or b"") > MAX_PROFILE_BYTES:
        raise FileError(
            f"the cover's colour profile is past the limit of {MAX_PROFILE_BYTES:,} bytes; "
            "convert the cover to a common one, such as sRGB"
        )


def write_photo(photo: Photo, file: BinaryIO) -> None:
    if photo.jpeg is not None:
        file.write(photo.jpeg)
        return
    chunks = PngInfo()
    for chunk, data in photo.colour_chunks.items():
        chunks.add(chunk, data)
    # Level 2 is three times as fast as Pillow's default, for a file 2% larger.
    photo.image().save(file, "png", compress_level=2, pnginfo=chunks, exif=photo.exif)
