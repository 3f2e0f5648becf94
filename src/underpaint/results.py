"""What the library's calls return."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from underpaint.embedding.exposure import Exposure
from underpaint.errors import UsageError
from underpaint.files import StrPath, explained, writing
from underpaint.models.card import ROBUST_METHOD
from underpaint.photos.photo import Photo
from underpaint.photos.reading import as_image
from underpaint.photos.writing import Format, format_of, write_photo


@dataclass(frozen=True)
class Stego:
    """A photo with a message in it, which has been read back once."""

    method: str
    model: str
    psnr: float
    exposure: Exposure
    photo: Photo = field(repr=False)

    @property
    def format(self) -> Format:
        """The suffix that `save` needs: "png" or "jpg"."""
        return "png" if self.photo.jpeg is None else "jpg"

    @property
    def survives_sharing(self) -> bool:
        """Whether the message came back from simulations of the harshest chat apps."""
        return self.method == ROBUST_METHOD

    @property
    def image(self) -> Image.Image:
        """A Pillow image. Only `save` is sure to keep the message: Pillow's loses a JPEG's."""
        return as_image(self.photo)

    def save(self, target: StrPath | BinaryIO, *, force: bool = False) -> None:
        """Write to a path, whole or not at all, or to a binary file.

        An existing file is replaced only with ``force``, and the cover never is.
        """
        if not isinstance(target, str | os.PathLike):
            with explained("write", "the photo"):
                write_photo(self.photo, target)
            return
        path = Path(target)
        if (wanted := format_of(path)) != self.format:
            harm = "was not checked for" if self.survives_sharing else "would destroy"
            raise UsageError(
                f"saving as {wanted.upper()} {harm} the message of {self.method}; "
                f"use .{self.format}, or hide it with format={wanted!r}"
            )
        with writing(path, force=force, keep=[self.photo.path]) as file:
            write_photo(self.photo, file)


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
    formats: tuple[Format, ...]
    default: bool
