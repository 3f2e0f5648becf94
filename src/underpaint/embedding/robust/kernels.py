"""The robust method's compiled loops."""

import numba
import numpy as np
from numpy.typing import NDArray

from underpaint.compiled import kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

_ROWS = 4
"""Summed side by side, so that the innermost loop is long and its sums stay in the cache."""


@kernel
def mixed_rows(plane: Floats, starts: Indices, taps: Floats) -> Floats:
    """Row r is the sum of taps[r, t] * plane[starts[r] + t]. The outer rows repeat for ever."""
    rows = np.zeros((len(starts), plane.shape[1]), np.float32)
    for index in range(len(starts)):
        for tap in range(taps.shape[1]):
            source = plane[min(max(starts[index] + tap, 0), len(plane) - 1)]
            _add(source, taps[index, tap], rows[index])
    return rows


@kernel
def best_placing(
    votes: Floats, signs: Floats, across: Indices, down: Indices
) -> tuple[float, int, int]:
    """The highest sum of the pilots' votes over every pair of placings, and that pair.

    ``votes`` is (band, x, y), and ``signs`` (band, row, column), with 0 where there is no pilot.
    Placing h puts column c at x = across[c, h], and placing v puts row r at y = down[r, v]. Summing
    each row at every y first makes this two searches of three dimensions, and not one of four.
    """
    (lefts, wide), (tops, high) = _spans(across, votes.shape[1]), _spans(down, votes.shape[2])
    placings = across.shape[1]
    by_row = np.empty((len(down) * high, placings), np.float32)
    near = np.empty((wide, _ROWS * high), np.float32)
    sums = np.empty((placings, _ROWS * high), np.float32)
    for first in range(0, len(down), _ROWS):
        sums[:] = 0
        for column in range(len(across)):
            near[:] = 0
            for band in range(len(votes)):
                for row in range(first, first + _ROWS):
                    sign = signs[band, row, column]
                    for x in range(wide if sign else 0):
                        line = votes[band, lefts[column] + x, tops[row] : tops[row] + high]
                        _add(line, sign, near[x, (row - first) * high :])
            for h in range(placings):
                _add(near[across[column, h] - lefts[column]], np.float32(1), sums[h])
        by_row[first * high : (first + _ROWS) * high] = sums.T

    best, totals = (-np.inf, 0, 0), np.empty(placings, np.float32)
    for v in range(down.shape[1]):
        totals[:] = 0
        for row in range(len(down)):
            _add(by_row[row * high + down[row, v] - tops[row]], np.float32(1), totals)
        if totals.max() > best[0]:
            best = (float(totals.max()), int(totals.argmax()), v)
    return best


@numba.njit(inline="always")
def _spans(places: Indices, size: int) -> tuple[Indices, int]:
    """Where each row's places start, and a length, in whole vectors, that covers them all."""
    length = (max([row.max() - row.min() for row in places]) + 8) // 8 * 8
    return np.array([min(row.min(), size - length) for row in places]), length


@numba.njit(inline="always")
def _add(source: Floats, weight: np.float32, target: Floats) -> None:
    for i in range(len(source)):
        target[i] += weight * source[i]
