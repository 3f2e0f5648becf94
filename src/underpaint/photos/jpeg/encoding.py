"""From coefficients to a scan's bits, with every free choice made as libjpeg makes it.

A scan first becomes tokens, so that its tables can be fitted before its bits are written. A token
is a table (4 bits), a symbol (8), a count of further bits (4), and those bits (16).
"""

import numpy as np
from numpy.typing import NDArray

from underpaint.compiled import as_int, inner, loop
from underpaint.photos.jpeg.frame import ZIGZAG
from underpaint.photos.jpeg.scan import Scan

Tokens = NDArray[np.uint32]

_BARE, _RESTART = 8, 9
"""Tables that stand for no symbol, and for a restart marker."""
_LONGEST_RUN = 0x7FFF
_MOST_WAITING_BITS = 937
_LENGTHS = np.array([number.bit_length() for number in range(256)])


def tokens_of(scan: Scan, blocks: NDArray[np.int16]) -> tuple[Tokens, NDArray[np.int64]]:
    """With how often each table must give each symbol."""
    # The pages that it does not reach cost nothing.
    tokens = np.empty(scan.visits.size * (scan.last - scan.first + 7), np.uint32)
    tokens = tokens[: _tokens(tokens, np.zeros(4, np.int64), blocks, *scan)]
    uses = np.zeros((_RESTART + 1, 256), np.int64)
    _count(tokens, uses.ravel())
    return tokens, uses


def encode(tokens: Tokens, codes: NDArray[np.uint32]) -> bytes:
    every = np.zeros((_RESTART + 1, 256), np.uint32)
    every[: len(codes)] = codes
    data = np.empty(8 * len(tokens) + 2, np.uint8)
    return data[: _write(data, tokens, every.ravel())].tobytes()


@loop
def _tokens(
    tokens: Tokens,
    previous: NDArray[np.int64],
    blocks: NDArray[np.int16],
    visits: NDArray[np.int32],
    owners: NDArray[np.int32],
    interval: int,
    first: int,
    last: int,
    shift: int,
    refining: bool,
) -> int:
    """A symbol precedes the refining bits that it passes, so its place is held till then."""
    count = empty = run_place = waiting = 0
    for unit in range(len(visits)):
        if unit and unit % interval == 0:
            tokens[count] = _token(_RESTART, 0xD0 + (unit // interval - 1) % 8, 0, 0)
            count, empty = count + 1, 0
            previous[0] = previous[1] = previous[2] = previous[3] = 0
        for place in range(len(owners)):
            block, owner = visits[unit, place], owners[place]
            if first == 0:
                value = as_int(blocks[block, 0]) >> shift
                coded = _number(2 * owner, 0, value - previous[owner])
                tokens[count] = _token(_BARE, 0, 1, value & 1) if refining else coded
                count, previous[owner] = count + 1, value

            ac, stop = 2 * owner + 1, last
            while stop >= (first or 1):
                size = abs(blocks[block, ZIGZAG[stop]]) >> shift
                if size == 1 or (size and not refining):
                    empty = 0
                    break
                stop -= 1
            held, zeros = count, 0
            count += 1
            for index in range(first or 1, last + 1 if refining else stop + 1):
                value = as_int(blocks[block, ZIGZAG[index]])
                size = abs(value) >> shift
                if size == 0:
                    zeros += 1
                    continue
                while zeros > 15 and index <= stop:
                    tokens[held] = _token(ac, 0xF0, 0, 0)
                    held, count, zeros = count, count + 1, zeros - 16
                if refining and size > 1:
                    tokens[count] = _token(_BARE, 0, 1, size & 1)
                else:
                    tokens[held] = _number(ac, zeros, size if value > 0 else -size)
                    held, zeros = count, 0
                count += 1
            if stop == last:
                count -= 1
                continue

            tokens[held] = _token(_BARE, 0, 0, 0)
            if not empty:
                run_place, waiting = held, 0
            empty, waiting = empty + 1, waiting + count - held - 1
            size = _length(empty) - 1
            tokens[run_place] = _token(ac, size << 4, size, empty - (1 << size))
            if first == 0 or empty == _LONGEST_RUN or waiting > _MOST_WAITING_BITS:
                empty = 0
    return count


@inner
def _token(table: int, symbol: int, count: int, bits: int) -> int:
    return table << 28 | symbol << 20 | count << 16 | bits


@inner
def _number(table: int, zeros: int, value: int) -> int:
    size = _length(abs(value)) if abs(value) < 1 << 15 else 15
    return _token(table, zeros << 4 | size, size, (value - (value < 0)) & ((1 << size) - 1))


@inner
def _length(value: int) -> int:
    """In bits, of a number below 2**16."""
    return as_int(_LENGTHS[value] if value < 256 else 8 + _LENGTHS[value >> 8])


@loop
def _count(tokens: Tokens, uses: NDArray[np.int64]) -> None:
    for index in range(len(tokens)):
        uses[tokens[index] >> 20] += 1


@loop
def _write(data: NDArray[np.uint8], tokens: Tokens, codes: NDArray[np.uint32]) -> int:
    size = pending = bits = 0
    for index in range(len(tokens) + 1):
        token = as_int(tokens[index]) if index < len(tokens) else _RESTART << 28
        code, count = as_int(codes[token >> 20]), token >> 16 & 15
        if token >> 28 == _RESTART:
            count = -pending % 8
            token |= (1 << count) - 1
        bits = (bits << (code & 255) | code >> 8) << count | token & 0xFFFF
        pending += (code & 255) + count
        while pending >= 8:
            pending -= 8
            data[size], data[size + 1] = bits >> pending & 255, 0
            size += 1 + (data[size] == 255)
        if token >> 28 == _RESTART and index < len(tokens):
            data[size], data[size + 1] = 255, token >> 20 & 255
            size += 2
    return size
