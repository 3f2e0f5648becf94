"""The parity-check graphs of the LDPC code: quasi-cyclic, irregular repeat-accumulate.

A block is 256 columns of ``lanes`` bits each. The first ``data`` columns hold data and the rest an
accumulator, as in DVB-S2, so encoding takes linear time. The construction is part of the format.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from underpaint import keystream

Packed = NDArray[np.uint8]
"""A row for each bit of a block, lane fastest. Each bit of a row belongs to another block."""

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

    def encode(self, data: Packed) -> Packed:
        """The blocks that start with the data."""
        blocks = np.zeros((COLUMNS * self.lanes + 1, data.shape[1]), np.uint8)
        blocks[: len(data)] = data
        sums = np.stack([np.bitwise_xor.reduce(blocks.take(row, axis=0)) for row in self._rows], 1)
        # The accumulator runs down the rows of lane 0, then of lane 1, and so on.
        parity = np.bitwise_xor.accumulate(sums.reshape(-1, data.shape[1])).reshape(sums.shape)
        blocks[len(data) : -1] = parity.swapaxes(0, 1).reshape(-1, data.shape[1])
        return blocks[:-1]

    def peel(self, blocks: Packed, erased: Packed, iterations: int) -> Packed | None:
        """The blocks, with each erased bit, which holds 0, filled in; None if some cannot be."""
        blocks, erased = (np.pad(each, ((0, 1), (0, 0))) for each in (blocks, erased))
        for _ in range(iterations):
            solved = False
            for row in self._rows if erased.any() else ():
                missing = erased.take(row, axis=0)
                once, twice = np.zeros_like(missing[:2])
                for edge in missing:
                    twice |= once & edge
                    once |= edge
                missing &= ~twice
                edges, lanes = np.divmod(
                    np.flatnonzero(missing != 0) // blocks.shape[1], self.lanes
                )
                found, places = missing[edges, lanes], row[edges, lanes]
                blocks[places] |= found & np.bitwise_xor.reduce(blocks.take(row, axis=0))[lanes]
                erased[places] &= ~found
                solved |= len(places) > 0
            if not solved:
                break
        return None if erased.any() else blocks[:-1]

    def data_of(self, blocks: Packed) -> Packed | None:
        """If every check holds."""
        data = blocks[: self.data * self.lanes]
        return data if np.array_equal(self.encode(data), blocks) else None

    def surprise(self, bits: NDArray[np.bool_], erased: NDArray[np.bool_]) -> float:
        """By how many deviations more checks of one block hold than random bits would meet."""
        edges, rows = np.concatenate(self._rows), self.starts[:-1]
        odd = np.logical_xor.reduceat(np.append(bits, False)[edges], rows)
        known = ~np.logical_or.reduceat(np.append(erased, False)[edges], rows)
        return float(known.sum() - 2 * odd[known].sum()) / math.sqrt(max(known.sum(), 1))

    @cached_property
    def _rows(self) -> list[NDArray[np.int32]]:
        """For each row, the bit that each edge reads in each lane. One past the last is none."""
        lanes = np.arange(2 * self.lanes, dtype=np.int32) % self.lanes
        places = sliding_window_view(lanes, self.lanes)[self.shifts]
        places += (self.columns[:, None] * self.lanes).astype(np.int32)
        places[self.starts[1] - 1, 0] = COLUMNS * self.lanes
        return np.split(places, self.starts[1:-1])


@lru_cache(maxsize=16)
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
            taken = (shift[:, column] >= 0).nonzero()[0]
            rank = load << 32 | draw[1:]
            rank[taken] = 2**62
            row = int(rank.argmin())
            cycles = _short_cycles(shift, row, taken, column, lanes)
            first = draw[0] % lanes
            turned = np.concatenate([cycles[first:], cycles[:first]])
            shift[row, column] = (first + turned.argmin()) % lanes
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
    neighbours = (shift[row] >= 0).nonzero()[0]
    across = shift.take(taken, 0).take(neighbours, 1)
    closing = shift[taken, column, None] - across + shift[row, neighbours]
    return np.bincount(closing[across >= 0] % lanes, minlength=lanes)
