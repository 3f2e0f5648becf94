"""What the library's calls return."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image

from underpaint.embedding.exposure import Exposure
from underpaint.errors import UsageError
from underpaint.files import StrPath, explained, writing
from underpaint.models.card import ROBUST_METHOD
from underpaint.photos.formats import Format, format_of
from underpaint.photos.photo import Photo
from underpaint.photos.reading import PhotoSource, as_image, read_photo
from underpaint.photos.writing import suited, write_photo

SHARING = {
    True: "It came back from our simulations of the harshest chat apps. Avoid editing it.",
    False: "Send it as a file: resizing it or saving it again as JPEG destroys the message.",
}
"""What to tell the user, by `Stego.survives_sharing`."""


@dataclass(frozen=True)
class Stego:
    """A photo with a message in it, which has been read back once."""

    method: str
    model: str
    psnr: float
    exposure: Exposure
    format: Format
    """What `save` writes to a binary file."""
    photo: Photo = field(repr=False)

    @property
    def survives_sharing(self) -> bool:
        """Whether the message came back from simulations of the harshest chat apps."""
        return self.method == ROBUST_METHOD

    @property
    def image(self) -> Image.Image:
        """A Pillow image. Only `save` is sure to keep the message: Pillow's loses a JPEG's."""
        return as_image(self.photo)

    def facts(self) -> dict[str, Any]:
        """As `--json` prints them."""
        names = ("method", "model", "psnr", "format", "survives_sharing")
        return {name: getattr(self, name) for name in names} | {"exposure": asdict(self.exposure)}

    def save(self, target: StrPath | BinaryIO, *, force: bool = False) -> None:
        """Write to a path, whole or not at all, or to a binary file.

        An existing file is replaced only with ``force``, and the cover never is. One lossless
        format may take another's place, unless the cover would have needed converting for it.
        """
        if not isinstance(target, str | os.PathLike):
            with explained("write", "the photo"):
                write_photo(self.photo, target, self.format)
            return
        path, wanted = Path(target), format_of(Path(target))
        photo = self.photo if "jpg" in (wanted, self.format) else suited(self.photo, wanted)
        if (wanted == "jpg") != (self.format == "jpg") or photo.pixels is not self.photo.pixels:
            harm = "was not checked for" if self.survives_sharing else "would destroy"
            raise UsageError(
                f"saving as {wanted.upper()} {harm} the message of {self.method}; "
                f"use .{self.format}, or hide it with format={wanted!r}"
            )
        with writing(path, force=force, keep=[self.photo.path]) as file:
            write_photo(photo, file, wanted)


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


def photo_of(source: PhotoSource | Stego, *, start_numba: bool = False) -> Photo:
    return (
        source.photo if isinstance(source, Stego) else read_photo(source, start_numba=start_numba)
    )
