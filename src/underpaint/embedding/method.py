"""The one shape that every method has."""

from dataclasses import dataclass
from typing import Protocol

from underpaint.envelope.keys import Key
from underpaint.photos.photo import Photo
from underpaint.progress import Progress


@dataclass(frozen=True)
class Embedding:
    photo: Photo
    psnr: float
    model: str


class Method(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def summary(self) -> str: ...

    def capacity(self, cover: Photo, min_psnr: float, progress: Progress) -> int:
        """The largest payload, in bytes, that ``embed`` takes."""

    def embed(
        self, cover: Photo, payload: bytes, key: Key, min_psnr: float, progress: Progress
    ) -> Embedding | None:
        """The gentlest embedding from which the payload was read back, or None if it cannot fit."""
