"""The kinds of file that a stego photo can be, and their suffixes."""

from pathlib import Path
from typing import Literal

from underpaint.errors import UsageError

Format = Literal["png", "jpg", "webp", "tiff", "bmp"]

SUFFIXES: dict[Format, tuple[str, ...]] = {
    "png": (".png",),
    "jpg": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "webp": (".webp",),
    "tiff": (".tiff", ".tif"),
    "bmp": (".bmp",),
}
LOSSLESS: tuple[Format, ...] = ("png", "webp", "tiff", "bmp")

_LOSSY = ("gif", "heic", "heif", "avif")
_ADVICE = "use .png, .jpg, .webp, .tiff or .bmp"


def format_named(name: str) -> Format:
    """``name`` is a suffix, with or without its dot."""
    name = name.lower().removeprefix(".")
    for format, suffixes in SUFFIXES.items():
        if f".{name}" in suffixes:
            return format
    if name in _LOSSY:
        raise UsageError(f"saving as {name.upper()} would destroy the message; {_ADVICE}")
    raise UsageError(f"cannot save as {name!r}; {_ADVICE}")


def format_of(path: Path) -> Format:
    if not path.suffix:
        raise UsageError(f"{path} has no suffix to name its format; {_ADVICE}")
    return format_named(path.suffix)


def suffix_for(format: Format, cover: Path) -> str:
    """The cover's own spelling, if it is of that format."""
    return cover.suffix if cover.suffix.lower() in SUFFIXES[format] else f".{format}"
