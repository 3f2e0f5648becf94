"""A body in the lowest one to three bits of samples that the key picks."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from underpaint.embedding.syndrome.canvas import PixelCanvas, Values
from underpaint.embedding.syndrome.layout import Header, KeyedLayout, Layout
from underpaint.embedding.syndrome.pricing import Pricing
from underpaint.progress import Progress

MOST_BITS = 3
_STRETCH = 1 << 18


class LsbBody:
    """One bit is plain replacement. With more, a sample takes the nearest value to spell them."""

    code: ClassVar[int] = 1

    def __init__(self, canvas: PixelCanvas) -> None:
        self.pricing = Pricing(
            canvas, canvas.levels(lambda plane: np.ones(plane.shape, np.float32))
        )
        self._samples = Layout(len(canvas.values)).body_samples

    @property
    def most(self) -> int:
        return self._samples * MOST_BITS // 8

    def squared_error(self, size: int) -> float:
        bits, old = self._bits(size), self.pricing.canvas.values[self.pricing.surveyed]
        errors, samples = np.square(_nearest(bits)[old] - old[:, None].astype(int)), 8 * size / bits
        spread = samples * errors.var() + samples**2 * errors.mean(1).var() / len(old)
        return float(samples * errors.mean() + 3 * math.sqrt(spread))

    def write(
        self, values: Values, layout: KeyedLayout, data: bytes, progress: Progress
    ) -> tuple[int, int]:
        bits = self._bits(len(data))
        samples, nearest = -(-8 * len(data) // bits), _nearest(bits)
        for start in range(0, samples, _STRETCH):
            places = layout.body(start, min(start + _STRETCH, samples))
            part = np.frombuffer(data, np.uint8, offset=start * bits // 8)
            spelt = np.unpackbits(part, count=len(places) * bits).reshape(-1, bits)
            values[places] = nearest[values[places], spelt @ (1 << np.arange(bits)[::-1])]
            progress("Hiding", start, samples)
        return bits, samples

    @staticmethod
    def read(values: Values, layout: KeyedLayout, header: Header) -> bytes:
        bits = header.setting
        if not 1 <= bits <= MOST_BITS or 8 * header.size > bits * layout.public.body_samples:
            raise ValueError("its size is past the photo's")
        samples, parts = -(-8 * header.size // bits), []
        for start in range(0, samples, _STRETCH):
            found = values[layout.body(start, min(start + _STRETCH, samples))].astype(np.uint8)
            parts.append(np.packbits(np.unpackbits(found).reshape(-1, 8)[:, -bits:]).tobytes())
        return b"".join(parts)[: header.size]

    def _bits(self, size: int) -> int:
        return -(-8 * size // self._samples)


def _nearest(bits: int) -> NDArray[np.int64]:
    """At [value, symbol]. A tie goes to the value that differs only in those bits."""
    values, step = np.arange(256)[:, None], 1 << bits
    replaced = values // step * step + np.arange(step)
    other = replaced + step * np.sign(values - replaced)
    nearer = (np.abs(other - values) < np.abs(replaced - values)) & (other >= 0) & (other <= 255)
    return np.where(nearer, other, replaced)
