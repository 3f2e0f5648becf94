"""Finding a syndrome method's message in a photo."""

import numpy as np

from underpaint.codes import trellis
from underpaint.embedding.syndrome.adaptive import AdaptiveBody
from underpaint.embedding.syndrome.bodies import Body
from underpaint.embedding.syndrome.canvas import Values, values_of
from underpaint.embedding.syndrome.layout import (
    HEADER_BYTES,
    PARITY_CODE,
    Header,
    KeyedLayout,
    Layout,
    Places,
    masked,
)
from underpaint.embedding.syndrome.lsb import LsbBody
from underpaint.envelope.keys import SALT_BYTES, Key, Opener
from underpaint.errors import DamagedError, FileError
from underpaint.photos.photo import Photo


def extract(stego: Photo, opener: Opener) -> bytes | None:
    """The payload, or None: there is no telling a wrong key from a photo with no message."""
    values = values_of(stego)
    if (key := _key(values, opener)) is None or (sealed := _sealed(values, key)) is None:
        return None
    if (payload := key.open("body", sealed)) is None:
        raise DamagedError(
            "a message is there and the key is right, but the photo was changed since, and this "
            "method survives no change; ask for the original file"
        )
    return payload


def is_open(photo: Photo) -> bool:
    """Whether it has a header that needs no password."""
    values = values_of(photo)
    return (key := _key(values, None)) is not None and _header(values, key)[1] is not None


def holds(values: Values, key: Key, sealed: bytes) -> bool:
    """What `extract` does, for the sender, who has the key already."""
    found = _key(values, None)
    return found is not None and found.salt == key.salt and _sealed(values, key) == sealed


def _key(values: Values, opener: Opener) -> Key | None:
    if (layout := Layout(len(values))).own_samples <= 0:
        return None
    return Key(opener, _parities(values, layout.salt(), SALT_BYTES))


def _header(values: Values, key: Key) -> tuple[KeyedLayout, Header | None]:
    layout = KeyedLayout(Layout(len(values)), key)
    return layout, Header.unmasked(_parities(values, layout.header(), HEADER_BYTES), key)


def _sealed(values: Values, key: Key) -> bytes | None:
    layout, header = _header(values, key)
    if header is None:
        return None
    try:
        data = _body(header.code).read(values, layout, header)
    except ValueError as error:
        raise DamagedError(
            f"a message is there, but the photo was changed since: {error}"
        ) from error
    return masked(data, key, f"body mask {header.attempt}")


def _body(code: int) -> type[Body]:
    if code == AdaptiveBody.code:
        return AdaptiveBody
    if code == LsbBody.code:
        return LsbBody
    from underpaint.embedding.syndrome.f5 import F5Body  # It imports numba.

    if code != F5Body.code:
        raise FileError("the message was hidden with a method that needs a newer Underpaint")
    return F5Body


def _parities(values: Values, places: Places, size: int) -> bytes:
    bits = trellis.standard(*PARITY_CODE).syndrome((values[places] & 1).astype(np.uint8), 8 * size)
    return np.packbits(bits).tobytes()
