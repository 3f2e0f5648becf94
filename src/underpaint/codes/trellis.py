"""Syndrome-trellis codes (Filler, Judas and Fridrich, IEEE TIFS 6(3), 2011) over GF(2) and GF(3).

The receiver computes the syndrome H·y of the symbols y. The sender finds the cheapest change that
gives the syndrome it wants. H is banded: the samples are cut into one run for each row, and a
sample's column starts at its run's row.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream

Symbols = NDArray[np.uint8]
Prices = NDArray[np.uint16]
"""Shape (samples, base - 1): what it costs to add 1, or 2, to each symbol."""

WET = 0xFFFF
"""The price of a change that must not be made."""
DEAREST = 8000
"""Any other price must be at most this, so that sums of them keep within 16 bits."""

_TYPICAL_PRICE = 64
_COLUMNS = 4093
_CANDIDATES = 48
"""For each row."""


@dataclass(frozen=True, eq=False)
class Trellis:
    base: int
    columns: Symbols
    """Shape (count, height). Sample j takes column j mod count, so as many columns as a run has
    samples make the published code's repeated submatrix."""
    lead: int = 0
    """The first run is longer by this many runs, since no earlier one reaches its row."""

    def syndrome(self, symbols: Symbols, rows: int) -> Symbols:
        starts = np.concatenate([[0], self._ends(len(symbols), rows)[:-1]])
        total = np.zeros(rows, np.int32)
        for down, digits in enumerate(self.columns.T[:rows]):
            products = np.resize(digits, len(symbols)) * symbols
            total[down:] += np.add.reduceat(products, starts, dtype=np.int32)[: rows - down]
        return (total % self.base).astype(np.uint8)

    def changes(self, symbols: Symbols, prices: Prices, message: Symbols) -> Symbols | None:
        """What to add to each symbol, at the least price. None if wet samples forbid it."""
        from underpaint.codes import viterbi

        wanted = (message + self.base - self.syndrome(symbols, len(message))) % self.base
        ends = self._ends(len(symbols), len(message))
        changes = np.zeros(len(symbols), np.uint8)
        for kept in _candidates(prices, len(message)):
            columns, stops = kept % len(self.columns), np.searchsorted(kept, ends)
            found = viterbi.search(prices[kept], columns, wanted, stops, *self._tables)
            if found is not None:
                changes[kept] = found
                return changes
        return None

    def _ends(self, samples: int, rows: int) -> NDArray[np.int64]:
        if not 0 < rows <= samples - self.lead:
            raise ValueError(f"{samples} samples cannot carry {rows} symbols")
        return (np.arange(1, rows + 1) + self.lead) * samples // (rows + self.lead)

    @cached_property
    def _tables(self) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint16]]:
        from underpaint.codes import viterbi

        return viterbi.tables(self.base, self.columns)


def priced(costs: NDArray[np.floating], typical: float) -> NDArray[np.uint16]:
    """Costs as prices, given that of a typical change. The upper half is left for last resorts."""
    prices = np.rint(costs * (_TYPICAL_PRICE / typical)).clip(1, DEAREST // 2)
    return np.where(costs < np.inf, prices, WET).astype(np.uint16)


def _candidates(prices: Prices, rows: int) -> Iterator[NDArray[np.intp]]:
    """At a low rate only the cheaper samples are worth a step of the search. Then, all of them."""
    if 2 * _CANDIDATES * rows < len(prices):
        # Ties are broken evenly along the row, or a flat photo would keep every sample.
        ranks = np.minimum(prices[:, 0], prices[:, -1]).astype(np.uint32) << 8
        ranks |= np.resize(np.arange(256, dtype=np.uint32) * 157 & 255, len(ranks))
        yield np.flatnonzero(ranks <= np.partition(ranks, _CANDIDATES * rows)[_CANDIDATES * rows])
    yield np.arange(len(prices))


@cache
def standard(base: int, height: int) -> Trellis:
    """A code that the format fixes: random columns, whose first and last digits are not 0."""
    words = keystream.random_words(b"", f"trellis {base}", _COLUMNS * height).reshape(-1, height)
    columns = words % base
    columns[:, [0, -1]] = 1 + words[:, [0, -1]] % (base - 1)
    return Trellis(base, columns.astype(np.uint8), lead=2)
