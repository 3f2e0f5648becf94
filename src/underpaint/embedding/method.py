"""The one shape that every method has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from underpaint.codes.ldpc import Bits
from underpaint.envelope.keys import Key
from underpaint.models.model import Model
from underpaint.photos.photo import Photo
from underpaint.progress import Progress


@dataclass(frozen=True)
class Embedding:
    photo: Photo
    psnr: float
    model: str


Draw = Callable[[tuple[int, ...]], Bits]
"""Gives bits of a shape."""


@dataclass(frozen=True)
class Trial:
    """Bits sent with no header or error correction, as the papers do. Rates are per pixel."""

    cover: Photo
    stego: Photo
    model: Model
    sent: float
    accuracy: float
    information: float
    """What an ideal code would get from the extractor's logits."""
    generator_seconds: float


class Filling(Protocol):
    """The way in which a method would fill one cover."""

    @property
    def capacity(self) -> int: ...

    def embed(self, payload: bytes, key: Key) -> Embedding | None: ...

    def trial(self, draw: Draw) -> Trial: ...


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

    def filling(self, cover: Photo, min_psnr: float | None) -> Filling | None:
        """What `capacity` counts on. With no floor, the gentlest model at its own strength."""
