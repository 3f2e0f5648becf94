"""From a scan's bits to coefficients: sequential (T.81, F.2) and progressive (G.2)."""

import re

import numpy as np
from numpy.typing import NDArray

from underpaint.compiled import as_int, inner, loop
from underpaint.photos.jpeg.frame import ZIGZAG
from underpaint.photos.jpeg.scan import Scan

_RESTART = re.compile(rb"\xff(?<!\xff\xff)\xff*[\xd0-\xd7]")
"""It starts with a plain byte, for which the search is many times as fast."""
_PADDING = bytes(512)
"""More than one block can read, so that the end of the data is checked once a block."""


def decode(
    scan: Scan, data: bytes, lookups: NDArray[np.uint16], blocks: NDArray[np.int16]
) -> NDArray[np.int64]:
    """Add the scan to ``blocks``. Returns how often each of its tables gave each symbol."""
    pieces = [piece.replace(b"\xff\x00", b"\xff") for piece in _RESTART.split(data)]
    bounds = 8 * np.cumsum([0, *map(len, pieces)])
    stream = np.frombuffer(b"".join([*pieces, _PADDING]), np.uint8)
    uses, previous = np.zeros((len(lookups), 256), np.int64), np.zeros(4, np.int64)
    whole = len(pieces) >= -(-len(scan.visits) // scan.interval)
    if not (whole and _scan(stream, bounds, lookups, uses, previous, blocks, *scan)):
        raise ValueError("its compressed data is damaged")
    return uses


@loop
def _scan(
    stream: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    lookups: NDArray[np.uint16],
    uses: NDArray[np.int64],
    previous: NDArray[np.int64],
    blocks: NDArray[np.int16],
    visits: NDArray[np.int32],
    owners: NDArray[np.int32],
    interval: int,
    first: int,
    last: int,
    shift: int,
    refining: bool,
) -> bool:
    at = end = empty = 0
    for unit in range(len(visits)):
        if unit % interval == 0:
            at, end, empty = bounds[unit // interval], bounds[unit // interval + 1], 0
            previous[0] = previous[1] = previous[2] = previous[3] = 0
        for place in range(len(owners)):
            block, dc, ac = visits[unit, place], 2 * owners[place], 2 * owners[place] + 1
            if first == 0 and refining:
                blocks[block, 0] |= _bits(stream, at, 1) << shift
                at += 1
            elif first == 0:
                entry = as_int(lookups[dc, _bits(stream, at, 16)])
                size = entry & 255
                if entry == 0 or size > 11:
                    return False
                uses[dc, size] += 1
                previous[owners[place]] += _signed(_bits(stream, at + (entry >> 8), size), size)
                blocks[block, 0] = previous[owners[place]] << shift
                at += (entry >> 8) + size

            index = first or 1
            while index <= last and not empty:
                entry = as_int(lookups[ac, _bits(stream, at, 16)])
                zeros, size, at = entry >> 4 & 15, entry & 15, at + (entry >> 8)
                if entry == 0 or size > (1 if refining else 10):
                    return False
                uses[ac, entry & 255] += 1
                if size == 0 and zeros < 15:
                    empty = (1 << zeros) + _bits(stream, at, zeros)
                    at += zeros
                    break
                value = _signed(_bits(stream, at, size), size) << shift
                at += size
                if refining:
                    at, index = _refine(stream, at, blocks[block], index, last, zeros, shift)
                else:
                    index += zeros
                if index > last:
                    return False
                blocks[block, ZIGZAG[index]] = value
                index += 1
            if empty:
                empty -= 1
                if refining:
                    at, index = _refine(stream, at, blocks[block], index, last, 64, shift)
            if at > end:
                return False
    return True


@inner
def _refine(
    stream: NDArray[np.uint8],
    at: int,
    block: NDArray[np.int16],
    index: int,
    last: int,
    zeros: int,
    shift: int,
) -> tuple[int, int]:
    """Pass so many zeros, giving each other coefficient on the way its next bit."""
    while index <= last:
        value = block[ZIGZAG[index]]
        if value:
            block[ZIGZAG[index]] += (1 if value > 0 else -1) * _bits(stream, at, 1) << shift
            at += 1
        elif zeros == 0:
            break
        else:
            zeros -= 1
        index += 1
    return at, index


@inner
def _bits(stream: NDArray[np.uint8], at: int, count: int) -> int:
    """Up to 16."""
    byte = np.uint64(at >> 3)
    word = 0
    for step in range(3):
        word = word << 8 | as_int(stream[byte + np.uint64(step)])
    return word >> (24 - count - (at & 7)) & ((1 << count) - 1)


@inner
def _signed(bits: int, size: int) -> int:
    return bits if 2 * bits >= 1 << size else bits + 1 - (1 << size)
