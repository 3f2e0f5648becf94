"""The CHAT-GAN paper's scheme for text (section III-E): one Reed-Solomon block, repeated.

It is here for comparison. It has no encryption, the reader must know the length, and nothing but
a vote stands between the reader and wrong bytes.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from underpaint.codes import reed_solomon

PARITY = 4


def encode(text: bytes, slots: int, parity: int = PARITY) -> NDArray[np.uint8]:
    """The block's bits, high bit first, repeated to fill ``slots``."""
    bits = np.unpackbits(np.frombuffer(reed_solomon.encode(text, parity), np.uint8))
    if slots < len(bits):
        raise ValueError(f"the block needs {len(bits)} slots, and there are {slots}")
    return np.resize(bits, slots)


def decode(bits: NDArray[np.uint8], length: int, parity: int = PARITY) -> bytes | None:
    """The commonest text among the copies that decode, or None if none does."""
    stream, size = np.packbits(bits).tobytes(), length + parity
    copies = Counter(stream[end - size : end] for end in range(size, bits.size // 8 + 1, size))
    votes: Counter[bytes] = Counter()
    for copy, count in copies.items():
        if (text := reed_solomon.decode(copy, parity)) is not None:
            votes[text] += count
    return max(votes, key=votes.__getitem__, default=None)
