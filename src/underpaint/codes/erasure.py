"""Reed-Solomon across shards, against the loss of whole ones.

Byte i of shard x is the value at x of a polynomial over GF(256), so any k shards give every other.
"""

from collections.abc import Iterable, Mapping
from functools import cache, reduce

import numpy as np

from underpaint.codes.field import over, times


def interpolated(known: Mapping[int, bytes], wanted: Iterable[int]) -> list[bytes]:
    """The shards at ``wanted``, by Lagrange's formula. Those ``known`` have one length."""

    def distances(point: int) -> int:
        return reduce(times, (point ^ other for other in known if other != point), 1)

    scales = {point: distances(point) for point in known}

    def shard(point: int) -> bytes:
        whole, total = distances(point), np.zeros(max(map(len, known.values())), np.uint8)
        for other, values in known.items():
            weight = over(whole, times(point ^ other, scales[other]))
            total ^= np.frombuffer(values.translate(_multiples(weight)), np.uint8)
        return total.tobytes()

    return [known[point] if point in known else shard(point) for point in wanted]


@cache
def _multiples(factor: int) -> bytes:
    return bytes(times(factor, value) for value in range(256))
