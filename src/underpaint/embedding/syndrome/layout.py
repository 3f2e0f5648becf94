"""Which samples carry the salt, the header and the body."""

import math
import struct
from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream
from underpaint.envelope.keys import Key
from underpaint.errors import FileError

Places = NDArray[np.int64]

VERSION = 1
PARITY_CODE = (2, 11)
"""The base and height of the trellis for the salt and the header."""
_FIELDS = struct.Struct("<4sBBBBI")
HEADER_BYTES = _FIELDS.size
_ZEROS = bytes(4)
_SHARE = 64
_SPREAD = 8
_ROUNDS = 4
_STRETCH = 1 << 18


@dataclass(frozen=True)
class Header:
    code: int
    setting: int
    """The code's own: bits in a sample, or in a group."""
    attempt: int
    size: int
    """Of the sealed body, in bytes."""

    def masked(self, key: Key) -> bytes:
        return masked(_FIELDS.pack(_ZEROS, VERSION, *astuple(self)), key, "header mask")

    @classmethod
    def unmasked(cls, data: bytes, key: Key) -> "Header | None":
        """A wrong key passes once in 2^32 tries, and then fails at the body's tag."""
        zeros, version, *fields = _FIELDS.unpack(masked(data, key, "header mask"))
        if zeros != _ZEROS:
            return None
        if version != VERSION:
            raise FileError(f"the message has format {version}, which needs a newer Underpaint")
        return cls(*fields)


def masked(data: bytes, key: Key, label: str) -> bytes:
    mask = keystream.random_bytes(key.derive(label), "", len(data))
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(mask, np.uint8)).tobytes()


class Layout:
    """Samples are ranked by golden-ratio strides, so that any stretch of ranks is spread evenly.

    The first ranks are the salt's. Only an eighth of those are kept for it alone: a body that needs
    the others takes them, and the salt then leaves them as they are. The other ranks are shuffled
    by the key, and go to the header and then to the body.
    """

    def __init__(self, samples: int) -> None:
        self.samples = samples
        self.kept = min(max(samples // _SHARE, 288), 1 << 14)
        self.salt_samples = _SPREAD * self.kept
        self.header_samples = min(max(samples // _SHARE, 128), 1 << 15)
        self.own_samples = samples - self.salt_samples - self.header_samples
        """Those that are the body's alone. If there are none, the photo is too small."""
        self.body_samples = samples - self.kept - self.header_samples
        self._stride = (math.isqrt(5 * samples**2) - samples) // 2
        while math.gcd(self._stride, samples) > 1:
            self._stride += 1

    def ranked(self, ranks: Places) -> Places:
        products = ranks * self._stride
        return products - products // self.samples * self.samples

    def salt(self) -> Places:
        return self.ranked(self._salt_ranks())

    def taken_from_salt(self, body_samples: int) -> NDArray[np.bool_]:
        spare = self._salt_ranks() - self.kept
        return (spare >= 0) & (spare < body_samples - self.own_samples)

    def _salt_ranks(self) -> Places:
        return np.arange(self.salt_samples).reshape(_SPREAD, -1).T.ravel()


class KeyedLayout:
    """The shuffle is a Feistel network, so any stretch of it costs only its own length."""

    def __init__(self, layout: Layout, key: Key) -> None:
        self.public, self._count = layout, layout.samples - layout.salt_samples
        self._side = math.isqrt(self._count - 1) + 1
        words = keystream.random_words(key.derive("order"), "", _ROUNDS * self._side)
        self._tables = (words % self._side).astype(np.uint32).reshape(_ROUNDS, -1)

    def header(self) -> Places:
        return self._places(0, self.public.header_samples)

    def body(self, start: int, stop: int) -> Places:
        return self._places(self.public.header_samples + start, self.public.header_samples + stop)

    def stretches(self, samples: int) -> Iterator[Places]:
        """The body's first places, a multiple of 8 at a time."""
        return (self.body(at, min(at + _STRETCH, samples)) for at in range(0, samples, _STRETCH))

    def _places(self, start: int, stop: int) -> Places:
        shuffled = self._shuffled(np.arange(start, min(stop, self._count), dtype=np.uint32))
        while len(outside := np.flatnonzero(shuffled >= self._count)):
            shuffled[outside] = self._shuffled(shuffled[outside])
        spare = np.arange(max(start, self._count), stop) - self._count + self.public.kept
        ranks = np.concatenate([shuffled + np.int64(self.public.salt_samples), spare])
        return self.public.ranked(ranks)

    def _shuffled(self, numbers: NDArray[np.uint32]) -> NDArray[np.uint32]:
        side = np.uint32(self._side)
        left = numbers // side
        right = numbers - left * side
        for table in self._tables:
            left += table.take(right)
            # The sum less the side wraps round to a huge number unless it is the remainder.
            left, right = right, np.minimum(left, left - side)
        return left * side + right
