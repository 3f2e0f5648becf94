"""Writing a stego photo. PNG is the one format, since it keeps every sample."""

from pathlib import Path
from typing import BinaryIO

from PIL.PngImagePlugin import PngInfo

from underpaint.errors import FileError, UsageError
from underpaint.photos.photo import Photo

MAX_PROFILE_BYTES = 1_000_000
"""Pillow refuses to read a PNG whose profile is much larger, which would lose the message."""

_LOSSY = ("jpg", "jpeg", "jpe", "jfif", "gif", "heic", "heif", "avif")


def check_format(name: str) -> None:
    """``name`` is a suffix, with or without its dot."""
    name = name.lower().removeprefix(".")
    if name in _LOSSY:
        raise UsageError(f"saving as {name.upper()} would destroy the message; use .png")
    if name != "png":
        raise UsageError(f"cannot save as {name!r}, only as PNG, which keeps the message; use .png")


def check_suffix(path: Path) -> None:
    if not path.suffix:
        raise UsageError(f"{path} has no suffix to name its format; use .png")
    check_format(path.suffix)


def check_profile(photo: Photo) -> None:
    if len(photo.profile or b"") > MAX_PROFILE_BYTES:
        raise FileError(
            f"the cover's colour profile is past the limit of {MAX_PROFILE_BYTES:,} bytes; "
            "convert the cover to a common one, such as sRGB"
        )


def write_png(photo: Photo, file: BinaryIO) -> None:
    chunks = PngInfo()
    for chunk, data in photo.colour_chunks.items():
        chunks.add(chunk, data)
    # Level 2 is three times as fast as Pillow's default, for a file 2% larger.
    photo.image().save(file, "png", compress_level=2, pnginfo=chunks, exif=photo.exif)
