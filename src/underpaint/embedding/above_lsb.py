"""A method held to the PSNR that replacing lowest bits would give, which any simple tool gets."""

from dataclasses import dataclass

from underpaint.embedding.method import Embedding, Method
from underpaint.envelope.keys import Key
from underpaint.photos.formats import Format
from underpaint.photos.photo import Photo
from underpaint.photos.quality import psnr_of
from underpaint.progress import Progress

_MARGIN = 0.1
"""In decibels, for chance."""
_MOST_BITS_A_SAMPLE = 1.01
"""A little over one, for the name."""


@dataclass(frozen=True)
class AboveLsb(Method):
    """It promises no room, so the method itself must be tried after it."""

    method: Method

    @classmethod
    def of(cls, method: Method) -> "AboveLsb":
        return cls(method.name, method.summary, method)

    @property
    def format(self) -> Format:
        return self.method.format

    def untouched(self, cover: Photo, min_psnr: float) -> Photo:
        return self.method.untouched(cover, min_psnr)

    def capacity(self, cover: Photo, min_psnr: float, progress: Progress) -> int:
        return 0

    def embed(
        self, cover: Photo, payload: bytes, key: Key, min_psnr: float, progress: Progress
    ) -> Embedding | None:
        pixels = cover.pixels[..., 0].size if cover.visible is None else int(cover.visible.sum())
        bits = 8 * len(payload) / max(pixels * cover.channels, 1)
        floor = psnr_of(bits / 2) + _MARGIN
        if bits > _MOST_BITS_A_SAMPLE or floor <= min_psnr:
            return None
        return self.method.embed(cover, payload, key, floor, progress)
