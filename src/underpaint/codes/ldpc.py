"""A soft-decision LDPC code of any rate: so many bytes into so many slots, one bit a slot."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream, parallel
from underpaint.codes.graph import COLUMNS, MAX_DATA, MIN_DATA, graph
from underpaint.progress import Progress, silent

Bits = NDArray[np.uint8]
Llrs = NDArray[np.int8]
"""In steps of 1 / STEPS_PER_NAT. Zero marks a slot about which nothing is known."""

STEPS_PER_NAT = 8
MAX_LANES = 1024
MIN_LANES = 8
MIN_SLOTS = COLUMNS * MIN_LANES
BLOCK_SLOTS = COLUMNS * MAX_LANES
ITERATIONS = 200

_TRUST = (np.inf, 5.0, 2.5)
"""Caps on an LLR, tried in turn. Paint on a photo yields wrong bits that look certain."""


def quantise(llrs: NDArray[np.float32]) -> Llrs:
    return np.rint(llrs * STEPS_PER_NAT).clip(-127, 127).astype(np.int8)


def signs(bits: Bits) -> NDArray[np.int8]:
    """0 and 1 as -1 and +1."""
    return 2 * bits.view(np.int8) - 1


def most_bytes(slots: int) -> int:
    """What the highest rate carries. Every smaller size has a code too."""
    blocks, lanes = _shape(slots)
    return blocks * lanes * MAX_DATA // 8 if slots >= MIN_SLOTS else 0


def _shape(slots: int) -> tuple[int, int]:
    blocks = max(1, math.ceil(slots / BLOCK_SLOTS))
    return blocks, slots // (blocks * COLUMNS)


class Code:
    """The key scatters each block over all the slots, and whitens the bits that they carry.

    Below the graphs' lowest rate, the coded bits repeat until the slots are full.
    """

    def __init__(self, key: bytes, size: int, slots: int) -> None:
        if not 0 < size <= most_bytes(slots):
            raise ValueError(f"no code puts {size} bytes into {slots} slots")
        self._key, self.size, self.slots = key, size, slots
        unrepeated = max(math.ceil(8 * size * COLUMNS / MIN_DATA), MIN_SLOTS)
        self.blocks, lanes = _shape(min(slots, unrepeated))
        self._graph = graph(max(MIN_DATA, math.ceil(8 * size / (self.blocks * lanes))), lanes)
        self._coded = self.blocks * COLUMNS * lanes

    def encode(self, data: bytes) -> Bits:
        """A bit for each slot."""
        if len(data) != self.size:
            raise ValueError(f"this code takes {self.size} bytes, not {len(data)}")
        shape = (self.blocks, self._graph.data, self._graph.lanes)
        bits = np.unpackbits(np.frombuffer(data, np.uint8), count=math.prod(shape)).reshape(shape)
        coded = np.empty(self._coded, np.uint8)
        for block in range(self.blocks):
            coded[self._places(block)] = self._graph.encode(bits[block]).ravel()
        slots = self._whitening()
        for start in range(0, self.slots, self._coded):
            slots[start : start + self._coded] ^= coded[: self.slots - start]
        return slots

    def decode(
        self, llrs: Llrs, iterations: int = ITERATIONS, progress: Progress = silent
    ) -> bytes | None:
        """The data, or None if a block fails its checks. Authenticate the result before use."""
        coded = self._gathered(llrs)
        blocks = []
        for bits in parallel.each(
            lambda block: self._decode_block(coded[self._places(block)], iterations),
            self.blocks,
            "Correcting errors",
            progress,
        ):
            if bits is None:
                return None
            blocks.append(bits)
        return np.packbits(np.concatenate(blocks, axis=None)).tobytes()[: self.size]

    def _gathered(self, llrs: Llrs) -> Llrs:
        """The evidence on each coded bit: unwhitened, and summed over its repeats."""
        signed = self._whitening().view(np.int8)
        signed *= -2
        signed += 1
        signed *= llrs
        repeats, rest = divmod(self.slots, self._coded)
        copies = signed[: self.slots - rest].reshape(repeats, -1)
        sums: NDArray[np.integer] = copies.sum(0, dtype=np.int16 if repeats < 256 else np.int64)
        sums[:rest] += signed[self.slots - rest :]
        return sums.clip(-127, 127, out=sums).astype(np.int8)

    def _decode_block(self, llrs: Llrs, iterations: int) -> Bits | None:
        code = self._graph
        llrs = llrs.reshape(COLUMNS, code.lanes)
        hard = (llrs > 0).view(np.uint8)
        if llrs.all() and np.array_equal(code.encode(hard[: code.data]), hard):
            return hard[: code.data]
        # Imported late: a clean block does not pay for starting numba.
        from underpaint.codes.belief import propagate

        for cap in _TRUST:
            belief = (llrs / np.float32(STEPS_PER_NAT)).clip(-cap, cap)
            if propagate(belief, code.starts, code.columns, code.shifts, iterations):
                return (belief[: code.data] > 0).view(np.uint8)
        return None

    def _whitening(self) -> Bits:
        return keystream.random_bits(self._key, "whitening", self.slots)

    def _places(self, block: int) -> NDArray[np.int64]:
        """Where a block's bits lie. Each run of ``blocks`` coded bits has one from every block."""
        runs, turns = self._interleaver
        return runs + np.roll(np.arange(self.blocks), -block)[turns]

    @cached_property
    def _interleaver(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        length = self._coded // self.blocks
        runs = keystream.permutation(self._key, "runs", length) * self.blocks
        return runs, keystream.random_words(self._key, "turns", length) % self.blocks
