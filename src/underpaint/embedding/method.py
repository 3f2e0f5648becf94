"""The one shape that every method has."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from underpaint.envelope.keys import Key
from underpaint.photos.formats import LOSSLESS, Format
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


@dataclass(frozen=True)
class Method(ABC):
    name: str
    summary: str

    survives_sharing: ClassVar[bool] = False
    least_side: ClassVar[int] = 0
    """The pixels that a cover needs on its long side, however small the message."""

    @property
    @abstractmethod
    def format(self) -> Format:
        """What it writes unless asked: "jpg", or "png", which stands for any lossless format."""

    @property
    def formats(self) -> tuple[Format, ...]:
        """All that it can be asked to write."""
        return ("jpg",) if self.format == "jpg" else LOSSLESS

    def variants(self, cover: Photo, format: Format | None) -> list["Method"]:
        """Those to try in turn, for one of its `formats` or with none asked for."""
        return [self]

    def better_covers(self, cover: Photo, size: int, room: int) -> list[str]:
        """In words, those that would hold ``size`` bytes where this one holds ``room``."""
        height, width, _ = cover.pixels.shape
        if not room:
            return [f"a cover with more visible pixels than this one of {width}x{height}"]
        scale = 1.05 * math.sqrt(max(size / room, 1))
        return [f"a cover of about {math.ceil(width * scale)}x{math.ceil(height * scale)} pixels"]

    @abstractmethod
    def untouched(self, cover: Photo, min_psnr: float) -> Photo:
        """The cover as this method would write it with no message."""

    @abstractmethod
    def capacity(self, cover: Photo, min_psnr: float, progress: Progress) -> int:
        """The largest payload, in bytes, that ``embed`` takes."""

    @abstractmethod
    def embed(
        self, cover: Photo, payload: bytes, key: Key, min_psnr: float, progress: Progress
    ) -> Embedding | None:
        """The gentlest embedding from which the payload was read back, or None if it cannot fit."""
