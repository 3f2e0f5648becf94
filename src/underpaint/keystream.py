"""Pseudo-random bytes and orders that are the same in every release and on every machine.

They are part of the format, so they come from fixed primitives and never from NumPy's generators,
whose streams may change.
"""

import hashlib

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from numpy.typing import NDArray


def derive(key: bytes, label: str) -> bytes:
    """A 32-byte key for one purpose."""
    return hashlib.blake2b(label.encode(), key=key, digest_size=32).digest()


def random_bytes(key: bytes, label: str, count: int) -> bytes:
    cipher = Cipher(algorithms.ChaCha20(derive(key, label), bytes(16)), mode=None)
    return cipher.encryptor().update(bytes(count))


def random_bits(key: bytes, label: str, count: int) -> NDArray[np.uint8]:
    packed = np.frombuffer(random_bytes(key, label, -(-count // 8)), np.uint8)
    return np.unpackbits(packed, count=count)


def random_words(key: bytes, label: str, count: int) -> NDArray[np.int64]:
    """Integers below 2**32."""
    return np.frombuffer(random_bytes(key, label, 4 * count), "<u4").astype(np.int64)


def permutation(key: bytes, label: str, count: int) -> NDArray[np.int64]:
    """The numbers below ``count``, sorted by a random word each; ties keep their order."""
    return np.sort(random_words(key, label, count) << 31 | np.arange(count)) & (2**31 - 1)
