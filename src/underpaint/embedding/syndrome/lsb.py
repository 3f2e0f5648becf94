"""A body in the lowest one to three bits of samples that the key picks."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from underpaint.codes import groups
from underpaint.embedding.costs.levels import store
from underpaint.embedding.syndrome.canvas import PixelCanvas, Values
from underpaint.embedding.syndrome.draft import Draft
from underpaint.embedding.syndrome.layout import Header, KeyedLayout, Layout
from underpaint.embedding.syndrome.pricing import Pricing
from underpaint.progress import Progress

MOST_BITS = 3


class LsbBody:
    """One bit is plain replacement. With more, a sample takes the nearest value to spell them."""

    code: ClassVar[int] = 1

    def __init__(self, canvas: PixelCanvas) -> None:
        self.pricing = Pricing(canvas, lambda _, levels: store(np.ones(1, np.float32), levels))
        self._samples = Layout(len(canvas.values)).body_samples

    @property
    def most(self) -> int:
        return self._samples * MOST_BITS // 8

    def samples(self, size: int) -> int:
        return -(-8 * size // self._bits(size))

    def squared_error(self, size: int) -> float:
        bits, old = self._bits(size), self.pricing.canvas.values[self.pricing.surveyed]
        errors, samples = np.square(_nearest(bits)[old] - old[:, None].astype(int)), 8 * size / bits
        spread = samples * errors.var() + samples**2 * errors.mean(1).var() / len(old)
        return float(samples * errors.mean() + 3 * math.sqrt(spread))

    def write(
        self, values: Draft, layout: KeyedLayout, data: bytes, progress: Progress
    ) -> tuple[int, int]:
        bits = self._bits(len(data))
        spelt, nearest, done = groups.from_bytes(data, bits), _nearest(bits), 0
        for places in layout.stretches(len(spelt)):
            values[places] = nearest[values[places], spelt[done : done + len(places)]]
            progress("Hiding", done := done + len(places), len(spelt))
        return bits, len(spelt)

    @staticmethod
    def read(values: Values, layout: KeyedLayout, header: Header) -> bytes:
        bits = header.setting
        if not 1 <= bits <= MOST_BITS or 8 * header.size > bits * layout.public.body_samples:
            raise ValueError("its size is past the photo's")
        stretches = layout.stretches(-(-8 * header.size // bits))
        return b"".join(groups.to_bytes(values[part], bits) for part in stretches)[: header.size]

    def _bits(self, size: int) -> int:
        return -(-8 * size // self._samples)


def _nearest(bits: int) -> NDArray[np.int64]:
    """At [value, symbol]. A tie goes to the value that differs only in those bits."""
    values, step = np.arange(256)[:, None], 1 << bits
    replaced = values // step * step + np.arange(step)
    other = replaced + step * np.sign(values - replaced)
    nearer = (np.abs(other - values) < np.abs(replaced - values)) & (other >= 0) & (other <= 255)
    return np.where(nearer, other, replaced)
