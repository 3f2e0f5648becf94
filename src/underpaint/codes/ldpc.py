"""A soft-decision LDPC code of any rate: so many bytes into so many slots, one bit a slot."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from underpaint import keystream, parallel
from underpaint.codes.graph import COLUMNS, MAX_DATA, MIN_DATA, Packed, graph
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

_TRUST = (127, 5 * STEPS_PER_NAT, 5 * STEPS_PER_NAT // 2)
"""Caps on an LLR, tried in turn. Paint on a photo yields wrong bits that look certain."""
_FIRM = 3 * STEPS_PER_NAT
_PIECE_BYTES = 1 << 18
_Byte = TypeVar("_Byte", np.uint8, np.int8)


def quantise(llrs: NDArray[np.float32]) -> Llrs:
    steps = llrs * STEPS_PER_NAT
    return np.rint(steps, out=steps).clip(-127, 127, out=steps).astype(np.int8)


def signs(bits: Bits) -> NDArray[np.int8]:
    """0 and 1 as -1 and +1."""
    doubled = 2 * bits.view(np.int8)
    doubled -= 1
    return doubled


def most_bytes(slots: int) -> int:
    """What the highest rate carries. Every smaller size has a code too."""
    blocks, lanes = _shape(slots)
    return blocks * lanes * MAX_DATA // 8 if slots >= MIN_SLOTS else 0


def _shape(slots: int) -> tuple[int, int]:
    blocks = max(1, math.ceil(slots / BLOCK_SLOTS))
    return blocks, slots // (blocks * COLUMNS)


class Code:
    """The key scatters each block over all the slots, and whitens the bits that they carry.

    Below the graphs' lowest rate, the coded bits repeat until the slots are full. Blocks lie side
    by side, as the columns of an array, so that one XOR of packed bits serves many.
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
        count = self._graph.data * self._graph.lanes * self.blocks
        bits = np.unpackbits(np.frombuffer(data, np.uint8), count=count).reshape(-1, self.blocks)
        packed = self._graph.encode(_packed(bits))
        runs, turns = self._interleaver
        coded = np.empty((len(packed), self.blocks), np.uint8)

        def scatter(piece: slice) -> None:
            unpacked = np.unpackbits(packed[piece], axis=1, count=self.blocks)
            coded[runs[piece]] = _turned(unpacked, self.blocks - turns[piece])

        self._in_pieces(scatter)
        slots = self._whitening()
        for start in range(0, self.slots, self._coded):
            slots[start : start + self._coded] ^= coded.ravel()[: self.slots - start]
        return slots

    def decode(
        self, llrs: Llrs, iterations: int = ITERATIONS, progress: Progress = silent
    ) -> bytes | None:
        """The data, or None if a block fails its checks. Authenticate the result before use."""
        coded = self._gathered(llrs)
        if _are_firm(coded):
            # The quick way, for bits that are either erased or right. It does not start numba.
            packed, erased = (_packed(bits(coded, 0)) for bits in (np.greater, np.equal))
            if (filled := self._graph.peel(packed, erased, iterations)) is None:
                return None  # Nor could beliefs reach those bits.
            if (data := self._graph.data_of(filled)) is not None:
                return self._bytes(np.unpackbits(data, axis=1, count=self.blocks))
        bits = self._propagated(coded, iterations, progress)
        return None if bits is None else self._bytes(bits)

    def resembles(self, llrs: Llrs) -> bool:
        """Whether hard decisions are worth decoding. Random bits are, once in 700 times."""
        block = self._gathered(llrs)[:, 0]
        return self._graph.surprise(block > 0, block == 0) > 3

    def _bytes(self, bits: Bits) -> bytes:
        return np.packbits(bits).tobytes()[: self.size]

    def _propagated(self, llrs: Llrs, iterations: int, progress: Progress) -> Bits | None:
        from underpaint.codes import belief  # It starts numba.

        code, finer = self._graph, np.int16(belief.STEPS_PER_NAT // STEPS_PER_NAT)

        def decoded(block: int) -> Bits | None:
            evidence = llrs[:, block].copy()
            for cap in _TRUST:
                bits = belief.propagated(code, evidence.clip(-cap, cap) * finer, iterations)
                if bits is not None:
                    return bits
            return None

        data = np.empty((self.blocks, code.data * code.lanes), np.uint8)
        blocks = parallel.each(decoded, self.blocks, "Correcting errors", progress)
        for block, bits in enumerate(blocks):
            if bits is None:
                return None
            data[block] = bits
        return data.T

    def _gathered(self, llrs: Llrs) -> Llrs:
        """The evidence on each coded bit: unwhitened, summed over its repeats, and put in order."""
        signed = self._whitening().view(np.int8)
        signed *= -2
        signed += 1
        signed *= llrs
        repeats, rest = divmod(self.slots, self._coded)
        repeated = self._coded if repeats > 1 else rest
        sums = signed[: self.slots - rest].reshape(repeats, -1)[:, :repeated].sum(0, dtype=np.int32)
        sums[:rest] += signed[self.slots - rest :]
        signed[:repeated] = sums.clip(-127, 127)

        runs, turns = self._interleaver
        scattered = signed[: self._coded].reshape(-1, self.blocks)
        ordered = np.empty_like(scattered)

        def gather(piece: slice) -> None:
            ordered[piece] = _turned(scattered.take(runs[piece], axis=0), turns[piece])

        self._in_pieces(gather)
        return ordered

    def _whitening(self) -> Bits:
        return keystream.random_bits(self._key, "whitening", self.slots)

    @cached_property
    def _interleaver(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Bit j of every block makes one run. These are its place, and how far it is turned."""
        length = self._coded // self.blocks
        turns = keystream.random_words(self._key, "turns", length) % self.blocks
        return keystream.permutation(self._key, "runs", length), turns

    def _in_pieces(self, work: Callable[[slice], None]) -> None:
        """Over the runs, as many at a time as stay in the cache."""
        step = _PIECE_BYTES // self.blocks + 1
        count = math.ceil(self._coded // self.blocks / step)
        list(parallel.each(lambda i: work(slice(i * step, (i + 1) * step)), count))


def _are_firm(llrs: Llrs) -> bool:
    sample = llrs[::61][:999]
    return bool((np.abs(sample[sample != 0]) >= _FIRM).all())


def _packed(bits: Bits | NDArray[np.bool_]) -> Packed:
    """NumPy gathers rows fastest if their length is a power of two."""
    width = 1 << (-(-bits.shape[1] // 8) - 1).bit_length()
    if width > 32:
        return np.packbits(bits, axis=1)
    padded = np.zeros((len(bits), 8 * width), np.uint8)
    padded[:, : bits.shape[1]] = bits
    return np.packbits(padded).reshape(-1, width)


def _turned(rows: NDArray[_Byte], starts: NDArray[np.int64]) -> NDArray[_Byte]:
    """Each row from its start on, and round again."""
    if rows.shape[1] == 1:
        return rows
    windows = sliding_window_view(np.concatenate([rows, rows], axis=1), rows.shape[1], axis=1)
    turned: NDArray[_Byte] = windows[np.arange(len(rows)), starts]
    return turned
