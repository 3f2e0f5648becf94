"""A JPEG's components, and the order in which a scan visits their blocks."""

import math
import struct
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ZIGZAG = np.array(
    sorted(range(64), key=lambda n: (n // 8 + n % 8, n if (n // 8 + n % 8) % 2 else -n)), np.uint8
)
"""Where each coefficient of the stream lies in its block."""


class Component(NamedTuple):
    name: int
    across: int
    down: int
    """Its blocks in a unit of an interleaved scan."""
    table: int


@dataclass(frozen=True)
class Frame:
    """Blocks are numbered by component, row and column. Those that only fill units come last."""

    height: int
    width: int
    components: tuple[Component, ...]

    @classmethod
    def read(cls, body: bytes) -> "Frame":
        precision, height, width, count = struct.unpack_from(">BHHB", body)
        parts = tuple(
            Component(name, sampling >> 4, sampling & 15, table)
            for name, sampling, table in struct.iter_unpack("BBB", body[6:])
        )
        sampled = all(1 <= part.across <= 4 and 1 <= part.down <= 4 for part in parts)
        if precision != 8 or not (height and width and sampled and 1 <= count == len(parts) <= 4):
            raise ValueError("its frame is of an unusual kind")
        return cls(height, width, parts)

    @cached_property
    def unit(self) -> tuple[int, int]:
        """In pixels, down and across."""
        return 8 * max(c.down for c in self.components), 8 * max(c.across for c in self.components)

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        """Of each component, in blocks."""
        down, across = self.unit
        return [
            (-(-self.height * part.down // down), -(-self.width * part.across // across))
            for part in self.components
        ]

    @cached_property
    def real_blocks(self) -> int:
        return sum(map(math.prod, self.shapes))

    @cached_property
    def all_blocks(self) -> int:
        return sum(grid.size for grid in self._grids)

    def visits(self, members: list[int]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The blocks of a scan of these components, a unit to a row, and each column's member."""
        if len(members) == 1:
            rows, columns = self.shapes[members[0]]
            return self._grids[members[0]][:rows, :columns].reshape(-1, 1), np.zeros(1, np.int32)
        units = []
        for member in members:
            grid, part = self._grids[member], self.components[member]
            cut = grid.reshape(-1, part.down, grid.shape[1] // part.across, part.across)
            units.append(cut.swapaxes(1, 2).reshape(-1, part.down * part.across))
        owners = np.repeat(range(len(units)), [unit.shape[1] for unit in units])
        return np.concatenate(units, axis=1), owners.astype(np.int32)

    def fillers(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The blocks outside the picture, and for each the last real one before it in a scan."""
        blocks = self.visits(list(range(len(self.components))))[0].ravel()
        real = blocks < self.real_blocks
        latest = np.maximum.accumulate(np.arange(len(blocks)) * real)
        return blocks[~real], blocks[latest[~real]]

    @cached_property
    def _grids(self) -> list[NDArray[np.int32]]:
        down, across = -(-self.height // self.unit[0]), -(-self.width // self.unit[1])
        grids, real, filler = [], 0, self.real_blocks
        for part, (rows, columns) in zip(self.components, self.shapes, strict=True):
            grid = np.full((down * part.down, across * part.across), -1, np.int32)
            grid[:rows, :columns] = np.arange(real, real := real + rows * columns).reshape(rows, -1)
            grid[grid < 0] = np.arange(filler, filler := filler + grid.size - rows * columns)
            grids.append(grid)
        return grids
