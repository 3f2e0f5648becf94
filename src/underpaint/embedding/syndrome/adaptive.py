"""A body in changes of ±1, placed by cost with the ternary trellis code."""

from itertools import pairwise
from typing import ClassVar

import numpy as np

from underpaint import parallel
from underpaint.codes import trellis, trits
from underpaint.embedding.syndrome.canvas import Values
from underpaint.embedding.syndrome.draft import Draft
from underpaint.embedding.syndrome.layout import Header, KeyedLayout, Layout
from underpaint.embedding.syndrome.pricing import Pricing
from underpaint.progress import Progress

_BLOCK = 1 << 15
_SAMPLES_A_BYTE = 2560
_MOST_TRITS = 0.975
_CLIPPED_LOSS = 0.48
"""A sample at a limit can move only one way, and so carries little over half a trit."""


class AdaptiveBody:
    code: ClassVar[int] = 0

    def __init__(self, pricing: Pricing) -> None:
        self.pricing, self._layout = pricing, Layout(len(pricing.levels))

    @property
    def most(self) -> int:
        canvas = self.pricing.canvas
        clipped = np.isin(canvas.values[self.pricing.surveyed], canvas.limits).mean()
        return trits.room(int(self._layout.body_samples * (_MOST_TRITS - _CLIPPED_LOSS * clipped)))

    def samples(self, size: int) -> int:
        return _samples(self._layout, size)

    def squared_error(self, size: int) -> float:
        return self.pricing.squared_error(8 * size, self.samples(size))

    def write(
        self, values: Draft, layout: KeyedLayout, data: bytes, progress: Progress
    ) -> tuple[int, int]:
        message, samples = trits.from_bytes(data), _samples(layout.public, len(data))
        blocks, (low, high) = _blocks(samples, len(message)), self.pricing.canvas.limits
        code = trellis_for(samples, len(message))
        tariff = self.pricing.tariff(8 * len(data) / samples)
        table, _ = tariff.prices()

        def one(index: int) -> None:
            span, rows = blocks[index]
            places = layout.body(*span)
            old = self.pricing.canvas.values.take(places).astype(np.int16)
            # At a limit, 2 inward does what 1 outward would. It is the last resort.
            stuck = np.stack([old >= high, old <= low], axis=1)
            prices = np.where(stuck, np.uint16(trellis.DEAREST), table[tariff.index(places), None])
            changes = code.changes(_symbols(old), prices, message[slice(*rows)])
            assert changes is not None, "no sample is wet"
            moved = np.flatnonzero(changes)
            steps = np.array([[1, -2], [-1, 2]])[
                changes[moved] - 1, 1 * stuck[moved, changes[moved] - 1]
            ]
            values[places[moved]] = old[moved] + steps

        list(parallel.each(one, len(blocks), "Hiding", progress))
        return 0, samples

    @staticmethod
    def read(values: Values, layout: KeyedLayout, header: Header) -> bytes:
        count = trits.count(header.size)
        if count > layout.public.body_samples:
            raise ValueError("its size is past the photo's")
        samples = _samples(layout.public, header.size)
        blocks, code = _blocks(samples, count), trellis_for(samples, count)

        def one(index: int) -> trellis.Symbols:
            span, (start, stop) = blocks[index]
            return code.syndrome(_symbols(values.take(layout.body(*span))), stop - start)

        return trits.to_bytes(np.concatenate(list(parallel.each(one, len(blocks)))), header.size)


def trellis_for(samples: int, rows: int) -> trellis.Trellis:
    """A taller one saves about 2% at a low rate, and takes three times as long."""
    return trellis.standard(3, 8 if samples >= 16 * rows and rows <= 1 << 17 else 7)


def _samples(layout: Layout, size: int) -> int:
    """A small message takes part of a large photo, so that its time follows its size."""
    if 2 * trits.count(size) > layout.own_samples:
        return layout.body_samples
    return min(layout.own_samples, _SAMPLES_A_BYTE * size)


def _blocks(samples: int, rows: int) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """The span of samples and the span of rows in each. A block has at least 256 rows, or all."""
    count = max(1, min(-(-samples // _BLOCK), rows // 256))
    spans = (pairwise([n * total // count for n in range(count + 1)]) for total in (samples, rows))
    return list(zip(*spans, strict=True))


def _symbols(values: Values) -> trellis.Symbols:
    return (values - values // 3 * 3).astype(np.uint8)
