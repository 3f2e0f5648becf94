"""The high-pass filters of the spatial rich model (Fridrich and Kodovsky, 2012)."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

KB = np.array([[-1, 2, -1], [2, -4, 2], [-1, 2, -1]])
KV = np.array(
    [
        [-1, 2, -2, 2, -1],
        [2, -6, 8, -6, 2],
        [-2, 8, -12, 8, -2],
        [2, -6, 8, -6, 2],
        [-1, 2, -2, 2, -1],
    ]
)
_CLOCKWISE = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))


@cache
def kernels() -> NDArray[np.int64]:
    """All 30, undivided, each centred in 5x5."""
    found = []
    for taps, count in (
        ({0: -1, 1: 1}, 8),
        ({-1: 1, 0: -2, 1: 1}, 4),
        ({-1: 1, 0: -3, 1: 3, 2: -1}, 8),
    ):
        for down, across in _CLOCKWISE[:count]:
            kernel = np.zeros((5, 5), np.int64)
            for distance, tap in taps.items():
                kernel[2 + distance * down, 2 + distance * across] = tap
            found.append(kernel)
    for square in (np.pad(KB, 1), KV):
        edge = np.pad(square[:3], ((0, 2), (0, 0)))
        found += [square, *(np.rot90(edge, turn) for turn in range(4))]
    return np.stack(found)
