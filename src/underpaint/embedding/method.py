"""The one shape that every method has."""

from dataclasses import dataclass
from typing import Protocol

from underpaint.envelope.keys import Key
from underpaint.photos.formats import Format
from underpaint.photos.photo import Photo
from underpaint.progress import Progress


@dataclass(frozen=True)
class Embedding:
    photo: Photo
    psnr: float
    model: str
    strain: float | None = None
    """Of changes that were placed by cost: their total cost, over the root of the samples."""
    crowding: float = 0
    """In a JPEG: the changes, over the cover's nonzero AC coefficients."""
    in_own_coefficients: bool = False
    """Whether it is in the cover's own JPEG coefficients, and nothing was compressed again."""


class Method(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def summary(self) -> str: ...

    @property
    def format(self) -> Format:
        """What it writes unless asked: "jpg", or "png", which stands for any lossless format."""

    def untouched(self, cover: Photo, min_psnr: float) -> Photo:
        """The cover as this method would write it with no message."""

    def capacity(self, cover: Photo, min_psnr: float, progress: Progress) -> int:
        """The largest payload, in bytes, that ``embed`` takes."""

    def embed(
        self, cover: Photo, payload: bytes, key: Key, min_psnr: float, progress: Progress
    ) -> Embedding | None:
        """The gentlest embedding from which the payload was read back, or None if it cannot fit."""
