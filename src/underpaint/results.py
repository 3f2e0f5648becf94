"""What the library's calls return."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from underpaint.files import StrPath, explained, writing
from underpaint.photos.photo import Photo
from underpaint.photos.writing import check_suffix, write_png


@dataclass(frozen=True)
class Stego:
    """A photo with a message in it, which has been read back once."""

    method: str
    model: str
    psnr: float
    photo: Photo = field(repr=False)

    @property
    def image(self) -> Image.Image:
        """A Pillow image. Any change to its pixels, or a lossy save, may lose the message."""
        return self.photo.image()

    def save(self, target: StrPath | BinaryIO, *, force: bool = False) -> None:
        """Write to a path, whole or not at all, or to a binary file.

        An existing file is replaced only with ``force``, and the cover never is.
        """
        if not isinstance(target, str | os.PathLike):
            with explained("write", "the photo"):
                write_png(self.photo, target)
            return
        path = Path(target)
        check_suffix(path)
        with writing(path, force=force, keep=[self.photo.path]) as file:
            write_png(self.photo, file)


@dataclass(frozen=True)
class Room:
    """Any message of up to ``bytes`` bytes fits. At 0, even an empty one may not."""

    method: str
    min_psnr: float
    bytes: int
    bits_per_pixel: float


@dataclass(frozen=True)
class MethodInfo:
    name: str
    summary: str
    default: bool
