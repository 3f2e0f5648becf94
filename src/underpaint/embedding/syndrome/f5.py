"""A body by F5 (Westfeld, Information Hiding, 2001): matrix encoding in shrinking coefficients.

Each group of 2^k - 1 nonzero AC coefficients carries k bits, by moving at most one toward zero.
One that reaches zero is lost to the receiver, so the group is filled up and tried again.
"""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from underpaint.codes import groups
from underpaint.compiled import kernel
from underpaint.embedding.costs.levels import Levels, store
from underpaint.embedding.syndrome.canvas import JpegCanvas, Values
from underpaint.embedding.syndrome.draft import Draft
from underpaint.embedding.syndrome.layout import Header, KeyedLayout, Layout, Places
from underpaint.embedding.syndrome.pricing import Pricing
from underpaint.progress import Progress

MOST_BITS = 7
_ZEROS_COST = 8


class F5Body:
    code: ClassVar[int] = 2

    def __init__(self, canvas: JpegCanvas) -> None:
        def costs(component: int, levels: Levels) -> None:
            steps = canvas.coefficients.steps[component].astype(np.float32)
            store(
                np.where(canvas.coefficients.planes()[component], steps, _ZEROS_COST * steps),
                levels,
            )

        self.pricing = Pricing(canvas, costs)
        places = np.flatnonzero(canvas.values)
        places = places[places % 64 > 0]
        self._samples = Layout(len(canvas.values)).body_samples
        share = self._samples / len(canvas.values)
        self._usable = max(0, share * len(places) - 3 * math.sqrt(len(places)))
        self._ones = np.count_nonzero(np.abs(canvas.values[places]) == 1) / max(len(places), 1)
        weights = canvas.weights(places) if len(places) else np.zeros(1)
        self._weights = float(weights.mean()), float(np.square(weights).mean())

    @property
    def most(self) -> int:
        return self._room(1)

    def samples(self, size: int) -> int:
        return self._samples * size // max(self._room(self._bits(size)), size)

    def squared_error(self, size: int) -> float:
        bits = self._bits(size)
        changes = 8 * size / bits * self._changes(bits)
        return changes * self._weights[0] + 3 * math.sqrt(changes * self._weights[1])

    def write(
        self, values: Draft, layout: KeyedLayout, data: bytes, progress: Progress
    ) -> tuple[int, int] | None:
        bits, (places, reached) = self._bits(len(data)), _usable(values, layout)
        coefficients = values[places]
        if not (used := _embed(coefficients, groups.from_bytes(data, bits), bits)):
            return None
        values[places] = coefficients
        return bits, int(reached[used - 1]) + 1

    @staticmethod
    def read(values: Values, layout: KeyedLayout, header: Header) -> bytes:
        bits = header.setting
        if not 1 <= bits <= MOST_BITS:
            raise ValueError("its code is unknown")
        count, size = -(-8 * header.size // bits), (1 << bits) - 1
        found = values[_usable(values, layout)[0][: count * size]].reshape(count, size)
        ones = ((found ^ (found < 0)) & 1).astype(np.uint8)
        hashes = np.bitwise_xor.reduce(ones * np.arange(1, size + 1, dtype=np.uint8), axis=1)
        return groups.to_bytes(hashes, bits)[: header.size]

    def _changes(self, bits: int) -> float:
        """In a group, on average, with those that come to nothing."""
        needed = 1 - 0.5**bits
        return needed / (1 - float(self._ones) * needed)

    def _room(self, bits: int) -> int:
        return int(self._usable / (2**bits - 1 + self._ones * self._changes(bits)) * bits) // 8

    def _bits(self, size: int) -> int:
        return max((k for k in range(1, MOST_BITS + 1) if size <= self._room(k)), default=1)


def _usable(values: Values | Draft, layout: KeyedLayout) -> tuple[Places, Places]:
    """The body's nonzero AC coefficients: their places, and their numbers among the body's."""
    places, numbers, done = [], [], 0
    for stretch in layout.stretches(layout.public.body_samples):
        usable = np.flatnonzero((values[stretch] != 0) & (stretch & 63 > 0))
        places.append(stretch[usable])
        numbers.append(done + usable)
        done += len(stretch)
    return np.concatenate(places), np.concatenate(numbers)


@kernel
def _embed(coefficients: NDArray[np.int16], message: NDArray[np.uint8], bits: int) -> int:
    """Returns how many coefficients it took, or 0 if they ran out."""
    group, start = np.empty((1 << bits) - 1, np.int64), 0
    for wanted in message:
        while True:
            at, filled, difference = start, 0, int(wanted)
            while filled < len(group):
                if at == len(coefficients):
                    return 0
                if coefficients[at]:
                    group[filled] = at
                    filled += 1
                    difference ^= filled * ((coefficients[at] ^ (coefficients[at] < 0)) & 1)
                at += 1
            if difference == 0:
                break
            chosen = group[difference - 1]
            coefficients[chosen] -= np.sign(coefficients[chosen])
            if coefficients[chosen]:
                break
        start = at
    return start
