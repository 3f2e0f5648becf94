"""The robust method's compiled loops."""

import numpy as np
from numpy.typing import NDArray

from underpaint.compiled import kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]


@kernel
def mixed_rows(plane: Floats, starts: Indices, taps: Floats) -> Floats:
    """Row r is the sum of taps[r, t] * plane[starts[r] + t]. The outer rows repeat for ever."""
    rows = np.zeros((len(starts), plane.shape[1]), np.float32)
    for index in range(len(starts)):
        row = rows[index]
        for tap in range(taps.shape[1]):
            source, weight = (
                plane[min(max(starts[index] + tap, 0), len(plane) - 1)],
                taps[index, tap],
            )
            for x in range(len(row)):
                row[x] += weight * source[x]
    return rows


@kernel
def best_placing(
    votes: Floats, pilots: Indices, signs: Floats, across: Indices, down: Indices
) -> tuple[float, int, int]:
    """The highest sum of the pilots' votes over every pair of placings, and that pair.

    ``votes`` is (band, x, y). Each pilot is (band, row, column), and they are sorted by row.
    Placing h puts column c at x = across[c, h], and placing v puts row r at y = down[r, v]. Summing
    each row of pilots at every y first makes this two searches of three dimensions, not one of 4.
    """
    rows, placings = len(down), across.shape[1]
    tops = np.array([down[row].min() for row in range(rows)])
    reach = max([down[row].max() - tops[row] + 1 for row in range(rows)])
    by_row = np.zeros((rows, reach, placings), np.float32)
    sums = np.empty(reach, np.float32)
    first = 0
    for row in range(rows):
        last = first
        while last < len(pilots) and pilots[last, 1] == row:
            last += 1
        for h in range(placings):
            sums[:] = 0
            for pilot in range(first, last):
                line = votes[pilots[pilot, 0], across[pilots[pilot, 2], h], tops[row] :]
                for y in range(min(reach, len(line))):
                    sums[y] += signs[pilot] * line[y]
            for y in range(reach):
                by_row[row, y, h] = sums[y]
        first = last

    best, totals = (-np.inf, 0, 0), np.empty(placings, np.float32)
    for v in range(down.shape[1]):
        totals[:] = 0
        for row in range(rows):
            line = by_row[row, down[row, v] - tops[row]]
            for h in range(placings):
                totals[h] += line[h]
        if totals.max() > best[0]:
            best = (float(totals.max()), int(totals.argmax()), v)
    return best
