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
from underpaint.envelope.keys import SALT_BYTES, Key
from underpaint.errors import DamagedError, FileError
from underpaint.photos.photo import Photo


def extract(stego: Photo, password: str | None) -> bytes | None:
    """The payload, or None: there is no telling a wrong key from a photo with no message."""
    values = values_of(stego)
    if (layout := Layout(len(values))).own_samples <= 0:
        return None
    key = Key(password, _parities(values, layout.salt(), SALT_BYTES))
    if (sealed := _sealed(values, key)) is None:
        return None
    if (payload := key.open("body", sealed)) is None:
        raise DamagedError(
            "a message is there and the key is right, but the photo was changed since, and this "
            "method survives no change; ask for the original file"
        )
    return payload


def holds(values: Values, key: Key, sealed: bytes) -> bool:
    """What `extract` does, for the sender, who has the key already."""
    layout = Layout(len(values))
    salted = layout.own_samples > 0 and _parities(values, layout.salt(), SALT_BYTES) == key.salt
    return salted and _sealed(values, key) == sealed


def _sealed(values: Values, key: Key) -> bytes | None:
    layout = KeyedLayout(Layout(len(values)), key)
    header = Header.unmasked(_parities(values, layout.header(), HEADER_BYTES), key)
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
