"""Bytes as groups of up to 8 bits."""

import numpy as np
from numpy.typing import NDArray


def from_bytes(data: bytes, bits: int) -> NDArray[np.uint8]:
    """The last is filled up with zeros."""
    spelt = np.unpackbits(np.frombuffer(data, np.uint8), count=-(-8 * len(data) // bits) * bits)
    return np.asarray(spelt.reshape(-1, bits) @ (1 << np.arange(bits, dtype=np.uint8)[::-1]))


def to_bytes(groups: NDArray[np.integer], bits: int) -> bytes:
    """From the lowest ``bits`` of each."""
    return np.packbits(np.unpackbits(groups.astype(np.uint8)).reshape(-1, 8)[:, -bits:]).tobytes()
