"""The file formats that keep every sample."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from underpaint.errors import UsageError
from underpaint.photos.photo import Photo


@dataclass(frozen=True)
class Format:
    name: str
    options: dict[str, Any]

    def write(self, photo: Photo, file: BinaryIO) -> None:
        photo.image().save(
            file, self.name, icc_profile=photo.profile, exif=photo.exif or b"", **self.options
        )


# Level 2 is three times as fast as Pillow's default, for a file 2% larger.
_FORMATS = {"png": Format("png", {"compress_level": 2})}
_LOSSY = ("jpg", "jpeg", "jpe", "jfif", "gif", "heic", "heif", "avif")


def format_named(name: str) -> Format:
    """From a suffix, with or without its dot."""
    name = name.lower().removeprefix(".")
    if name in _LOSSY:
        raise UsageError(f"saving as {name.upper()} would destroy the message; use .png")
    if name not in _FORMATS:
        raise UsageError(f"cannot save as {name!r}, only as PNG, which keeps the message; use .png")
    return _FORMATS[name]


def format_of(path: Path) -> Format:
    if not path.suffix:
        raise UsageError(f"{path} has no suffix to name its format; use .png")
    return format_named(path.suffix)
