"""The parity-check graphs of the LDPC code: quasi-cyclic, irregular repeat-accumulate.

A block is 256 columns of ``lanes`` bits each. The first ``data`` columns hold data and the rest an
accumulator, as in DVB-S2, so encoding takes linear time. The construction is part of the format.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from underpaint import keystream

COLUMNS = 256
MIN_DATA = 40
MAX_DATA = 251

DEGREES = (
    (48, 16, 40, 3),
    (72, 16, 33, 3),
    (96, 16, 28, 3),
    (128, 16, 24, 3),
    (176, 16, 20, 3),
    (208, 16, 17, 3),
    (232, 12, 15, 3),
    (251, 4, 0, 4),
)
"""Up to this many data columns: the high degree, the percentage that has it, the low degree."""


@dataclass(frozen=True)
class Graph:
    """Row r has the edges starts[r]:starts[r + 1]; its last two belong to the accumulator."""

    data: int
    lanes: int
    starts: NDArray[np.int64]
    columns: NDArray[np.int64]
    shifts: NDArray[np.int64]

    def encode(self, data: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Bits of shape (data, lanes) to the block that starts with them, (256, lanes)."""
        block = np.zeros((COLUMNS, self.lanes), np.uint8)
        block[: self.data] = data
        rolled = sliding_window_view(np.tile(block, 2), self.lanes, axis=1)
        edges = np.split(rolled[self.columns, self.shifts], self.starts[1:-1])
        sums = np.stack([np.bitwise_xor.reduce(row) for row in edges])
        # The accumulator runs down the rows of lane 0, then of lane 1, and so on.
        block[self.data :] = np.bitwise_xor.accumulate(sums.T.ravel()).reshape(self.lanes, -1).T
        return block


@lru_cache(maxsize=32)
def graph(data: int, lanes: int) -> Graph:
    rows = COLUMNS - data
    high, percent, low = next(degrees for most, *degrees in DEGREES if data <= most)
    degrees = [high if column < data * percent // 100 else low for column in range(data)]
    words = keystream.random_words(b"", f"ldpc {data} {lanes}", sum(degrees) * (rows + 1))
    draws = iter(words.reshape(-1, rows + 1))

    # shift[r, c] is -1 where there is no edge.
    shift = np.full((rows, COLUMNS), -1)
    index = np.arange(rows)
    shift[index, data + index] = 0
    shift[index, data + (index - 1) % rows] = np.where(index == 0, lanes - 1, 0)
    load = np.zeros(rows, np.int64)
    for column, degree in enumerate(degrees):
        for _ in range(degree):
            draw = next(draws)
            taken = np.flatnonzero(shift[:, column] >= 0)
            rank = load << 32 | draw[1:]
            rank[taken] = 2**62
            row = int(rank.argmin())
            cycles = _short_cycles(shift, row, taken, column, lanes)
            first = draw[0] % lanes
            shift[row, column] = (first + np.roll(cycles, -first).argmin()) % lanes
            load[row] += 1

    columns = []
    for row in range(rows):
        columns.append(
            [*np.flatnonzero(shift[row, :data] >= 0), data + row, data + (row - 1) % rows]
        )
    return Graph(
        data,
        lanes,
        starts=np.cumsum([0, *map(len, columns)]),
        columns=np.concatenate(columns),
        shifts=np.concatenate([shift[row, edges] for row, edges in enumerate(columns)]),
    )


def _short_cycles(
    shift: NDArray[np.int64], row: int, taken: NDArray[np.int64], column: int, lanes: int
) -> NDArray[np.int64]:
    """For each shift of a new edge at (row, column), how many 4-cycles it would close."""
    neighbours = np.flatnonzero(shift[row] >= 0)
    across = shift[taken][:, neighbours]
    closing = shift[taken, column, None] - across + shift[row, neighbours]
    return np.bincount(closing[across >= 0] % lanes, minlength=lanes)
