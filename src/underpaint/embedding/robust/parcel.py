"""The bytes in a frame: the salt, then the payload, padded to a labelled size and sealed."""

from bisect import bisect_left, bisect_right

from underpaint.embedding.robust.slots import SIZES
from underpaint.envelope.keys import SALT_BYTES, TAG_BYTES, Key, Opener

_END = b"\x80"
_OVERHEAD = SALT_BYTES + len(_END) + TAG_BYTES


def most_payload(room: float) -> int:
    """In the largest parcel of at most ``room`` bytes."""
    return SIZES[fitting - 1] - _OVERHEAD if (fitting := bisect_right(SIZES, room)) else 0


def wrapped(payload: bytes, key: Key) -> bytes | None:
    """None if it is larger than any frame."""
    if (label := bisect_left(SIZES, len(payload) + _OVERHEAD)) == len(SIZES):
        return None
    padding = bytes(SIZES[label] - _OVERHEAD - len(payload))
    return key.salt + key.seal("robust", payload + _END + padding)


def unwrapped(parcel: bytes, opener: Opener) -> bytes | None:
    """None if the key is wrong."""
    padded = Key(opener, parcel[:SALT_BYTES]).open("robust", parcel[SALT_BYTES:])
    return None if padded is None else padded.rpartition(_END)[0]
