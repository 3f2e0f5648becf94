"""JPEG's Huffman tables."""

import heapq
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

LONGEST = 16
Counts = NDArray[np.int64]
"""How often each of the 256 symbols occurs."""


@dataclass(frozen=True)
class Table:
    counts: bytes
    """Of the codes of each length, from 1 to 16."""
    symbols: bytes

    def __post_init__(self) -> None:
        complete = len(self.counts) == LONGEST and len(self.symbols) == sum(self.counts)
        if not complete or self._spans().sum() > 1 << LONGEST:
            raise ValueError("a Huffman table is malformed")

    @classmethod
    def fitted(cls, uses: Counts) -> "Table":
        """By the standard's Annex K.2, breaking ties as libjpeg does."""
        # A symbol that never occurs takes the code of all ones, which the standard reserves.
        heap = [(n, -s, [s]) for s, n in enumerate([*uses.tolist(), 1]) if n]
        heapq.heapify(heap)
        lengths = np.zeros(257, int)
        while len(heap) > 1:
            least, second = heapq.heappop(heap), heapq.heappop(heap)
            lengths[least[2] + second[2]] += 1
            heapq.heappush(heap, (least[0] + second[0], least[1], least[2] + second[2]))
        counts = np.bincount(lengths[lengths > 0], minlength=LONGEST + 1)
        for length in range(len(counts) - 1, LONGEST, -1):
            while counts[length]:
                shorter = np.flatnonzero(counts[: length - 1])[-1]
                np.add.at(counts, [length, length - 1, shorter + 1, shorter], [-2, 1, 2, -1])
        counts[np.flatnonzero(counts)[-1:]] -= 1
        symbols = sorted(np.flatnonzero(uses).tolist(), key=lambda symbol: lengths[symbol])
        return cls(bytes(counts[1 : LONGEST + 1].tolist()), bytes(symbols))

    def refitted(self, before: Counts, after: Counts) -> "Table":
        """The table that this one's encoder would have made for the counts ``after``."""
        lacking = not set(np.flatnonzero(after).tolist()) <= set(self.symbols)
        tailored = before.any() and self == Table.fitted(before)
        return Table.fitted(after) if lacking or tailored else self

    def lookup(self) -> NDArray[np.uint16]:
        """For the next 16 bits, 256 times their code's length plus its symbol; 0 for no code."""
        symbols = np.frombuffer(self.symbols, np.uint8)
        entries = np.repeat(self._lengths() << 8 | symbols, self._spans())
        return np.pad(entries, (0, (1 << LONGEST) - len(entries))).astype(np.uint16)

    def codes(self) -> NDArray[np.uint32]:
        """For each symbol, 256 times its code plus the code's length."""
        spans, lengths, codes = self._spans(), self._lengths(), np.zeros(256, np.uint32)
        codes[list(self.symbols)] = (spans.cumsum() - spans) // spans << 8 | lengths
        return codes

    def _lengths(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(1, LONGEST + 1), list(self.counts))

    def _spans(self) -> NDArray[np.int64]:
        return 1 << (LONGEST - self._lengths())


def read_tables(body: bytes) -> list[tuple[int, Table]]:
    """Those of one segment, each with its slot: 16 for AC, plus its number."""
    tables, at = [], 0
    while at < len(body):
        start = at + 1 + LONGEST
        end = start + sum(body[at + 1 : start])
        tables.append((body[at], Table(body[at + 1 : start], body[start:end])))
        at = end
    return tables


def written_tables(tables: list[tuple[int, Table]]) -> bytes:
    return b"".join(bytes([slot]) + table.counts + table.symbols for slot, table in tables)
