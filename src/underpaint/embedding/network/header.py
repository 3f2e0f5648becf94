"""The header: the salt, and where and how the body lies.

It sits in the lowest bits of 2,048 scattered samples, under the LDPC code, and no network takes
part. So finding it costs the same however many models there are, and works on any photo. Its
*place key* is public for the shipped models; for a user's model it is that model's fingerprint.
"""

import math
import struct
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream
from underpaint.codes import ldpc
from underpaint.envelope.keys import SALT_BYTES, TAG_BYTES, Key
from underpaint.errors import FileError
from underpaint.photos.photo import Photo, Pixels

VERSION = 1
PUBLIC = b"underpaint network"
SLOTS = 2048
MOST_SQUARED_ERROR = 1150
"""Half the slots change by one level. This is that mean plus five deviations."""

_FIELDS = struct.Struct("<B4sBIHBI")
SEALED_BYTES = SALT_BYTES + _FIELDS.size + TAG_BYTES
_CONFIDENCE = 3 * ldpc.STEPS_PER_NAT


@dataclass(frozen=True)
class Header:
    model: bytes
    """The first four bytes of the model's fingerprint."""
    attempt: int
    tiles: int
    extent: int
    tuning: int
    """With ``extent``, the setting of the model's `Channel`."""
    size: int
    """Of the sealed body, in bytes."""

    def sealed(self, key: Key) -> bytes:
        return key.salt + key.seal("header", _FIELDS.pack(VERSION, *astuple(self)))

    @classmethod
    def opened(cls, sealed: bytes, key: Key) -> "Header | None":
        if (plain := key.open("header", sealed[SALT_BYTES:])) is None:
            return None
        version, *fields = _FIELDS.unpack(plain)
        if version != VERSION:
            raise FileError(f"the message has format {version}, which needs a newer Underpaint")
        return cls(*fields)


class Places:
    """The header's pixels in one photo.

    Pixels are dealt into as many groups as the header needs, and each group gives its first visible
    one. A change of transparency therefore moves only the groups that it touches.
    """

    def __init__(self, photo: Photo, place_key: bytes) -> None:
        height, width, channels = photo.pixels.shape
        groups = math.ceil(SLOTS / channels)
        rounds = height * width // groups
        order = keystream.permutation(place_key, "rounds", rounds)
        turns = keystream.random_words(place_key, "deal", rounds)
        starts = keystream.random_words(place_key, "starts", groups)

        chosen = np.full(groups, -1)
        waiting = np.arange(groups)
        for tried in range(rounds):
            dealt = order[(starts[waiting] + tried) % rounds]
            pixel = dealt * groups + (waiting + turns[dealt]) % groups
            seen = pixel >= 0 if photo.visible is None else photo.visible[divmod(pixel, width)]
            chosen[waiting[seen]] = pixel[seen]
            if not len(waiting := waiting[~seen]):
                break

        slots = np.arange(SLOTS)
        self._slots = slots[chosen[slots // channels] >= 0]
        self._samples = (*divmod(chosen[self._slots // channels], width), self._slots % channels)
        self._code = ldpc.Code(place_key, SEALED_BYTES, SLOTS)

    @property
    def enough(self) -> bool:
        """Whether the photo has room for a header that can take some damage."""
        return len(self._slots) >= SLOTS * 3 // 4

    @property
    def pixels(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Rows and columns."""
        return self._samples[0], self._samples[1]

    def write(self, sealed: bytes, stego: Pixels, cover: Pixels) -> None:
        """Each wrong sample moves one level: toward the cover if it can, else either way."""
        values = stego[self._samples].astype(np.int16)
        wrong = (values & 1) != self._code.encode(sealed)[self._slots]
        either = ldpc.signs(keystream.random_bits(sealed[:SALT_BYTES], "steps", len(values)))
        step = np.sign(cover[self._samples] - values)
        step = np.select([step != 0, values == 0, values == 255], [step, 1, -1], either)
        stego[self._samples] = values + wrong * step

    def read(self, stego: Pixels) -> bytes | None:
        """The sealed header, or None if no codeword is near."""
        if not self.enough:
            return None
        llrs = np.zeros(SLOTS, np.int8)
        llrs[self._slots] = np.where(stego[self._samples] & 1, _CONFIDENCE, -_CONFIDENCE)
        return self._code.decode(llrs) if self._code.resembles(llrs) else None
