"""What each of a frame's slots carries: a pilot, a bit of the label, or a bit of the codeword.

Pilots are known bits, by which a receiver finds the frame. The label names the codeword's size.
"""

import zlib
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream
from underpaint.codes import ldpc, rates
from underpaint.embedding.robust.bands import Floats
from underpaint.embedding.robust.frame import Frame

PUBLIC = b"underpaint robust"
SIZES = tuple(round(64 * 2 ** (label / 16)) for label in range(128))
"""The bytes that a frame can carry, by label."""

_CHECK_BYTES = 4
_LABELS_TRIED = 3


class Slots:
    """In the order carrier, row, column."""

    def __init__(self, frame: Frame, key: bytes) -> None:
        self.frame = frame
        self._key = keystream.derive(key, f"frame {frame.rows} {frame.columns}")
        count = int(np.prod(frame.shape))
        order = keystream.permutation(self._key, "slots", count)
        pilots, self._label, self._body = np.split(order, [count // 10, count // 8])
        self.pilots = np.sort(pilots)
        self.pilot_signs = self._signs("pilots", len(pilots))

    def signs(self, data: bytes) -> Floats:
        """-1 or +1 for every slot. ``data`` must have one of the `SIZES`."""
        checked = data + _check(data)
        signs = np.empty(self.frame.shape, np.float32)
        signs.flat[self.pilots] = self.pilot_signs
        signs.flat[self._label] = self._labels[SIZES.index(len(data))]
        signs.flat[self._body] = ldpc.signs(self._code(len(data)).encode(checked))
        return signs

    def decoded(self, llrs: ldpc.Llrs) -> bytes | None:
        for size in self._likely_sizes(llrs):
            checked = self._code(size).decode(llrs.flat[self._body])
            if checked is not None and checked[size:] == _check(checked[:size]):
                return checked[:size]
        return None

    def room(self, llrs: ldpc.Llrs, signs: Floats) -> float:
        """An estimate of the most bytes that LLRs as good as these would decode."""
        agreements = (llrs * signs).astype(np.int8).flat[self._body]
        return rates.Information.of(agreements).rate * len(self._body) / 8 - _CHECK_BYTES

    def fits(self, size: int) -> bool:
        return size + _CHECK_BYTES <= ldpc.most_bytes(len(self._body))

    def _likely_sizes(self, llrs: ldpc.Llrs) -> Iterator[int]:
        scores = self._labels @ llrs.flat[self._label].astype(np.int32)
        return filter(self.fits, (SIZES[label] for label in np.argsort(-scores)[:_LABELS_TRIED]))

    def _code(self, size: int) -> ldpc.Code:
        return ldpc.Code(self._key, size + _CHECK_BYTES, len(self._body))

    @cached_property
    def _labels(self) -> NDArray[np.int8]:
        return self._signs("labels", len(SIZES) * len(self._label)).reshape(len(SIZES), -1)

    def _signs(self, label: str, count: int) -> NDArray[np.int8]:
        return ldpc.signs(keystream.random_bits(self._key, label, count))


def _check(data: bytes) -> bytes:
    """It tells a wrong codeword from a wrong password."""
    return zlib.crc32(data).to_bytes(_CHECK_BYTES, "little")
