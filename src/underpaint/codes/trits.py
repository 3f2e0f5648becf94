"""Bytes as ternary digits: 19 bits in 12 trits, which wastes a thousandth."""

import numpy as np
from numpy.typing import NDArray

_BITS, _TRITS = 19, 12


def count(size: int) -> int:
    return -(-8 * size // _BITS) * _TRITS


def room(trits: int) -> int:
    """The bytes that so many trits hold."""
    return trits // _TRITS * _BITS // 8


def from_bytes(data: bytes) -> NDArray[np.uint8]:
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=count(len(data)) // _TRITS * _BITS)
    return _rebased(bits.reshape(-1, _BITS), 2, 3, _TRITS)


def to_bytes(trits: NDArray[np.uint8], size: int) -> bytes:
    return np.packbits(_rebased(trits.reshape(-1, _TRITS), 3, 2, _BITS)).tobytes()[:size]


def _rebased(groups: NDArray[np.uint8], old: int, new: int, length: int) -> NDArray[np.uint8]:
    """Each row is a number, high digit first."""
    numbers = np.zeros(len(groups), np.uint32)
    for digit in groups.T:
        numbers = numbers * np.uint32(old) + digit
    digits = np.empty((len(groups), length), np.uint8)
    for place in reversed(range(length)):
        numbers, digits[:, place] = np.divmod(numbers, np.uint32(new))
    return digits.ravel()
