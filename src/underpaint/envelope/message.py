"""A message, and the bytes that stand for it inside the encryption."""

from dataclasses import dataclass, field

from underpaint.envelope.compression import Compression, compress, expand
from underpaint.envelope.names import safe_name
from underpaint.errors import FileError
from underpaint.limits import MAX_MESSAGE_BYTES


@dataclass(frozen=True)
class Message:
    """``name`` is None for a text. Otherwise it is a plain file name, safe to join to a folder."""

    data: bytes = field(repr=False)
    name: str | None = None

    @classmethod
    def of(cls, data: bytes | str, name: str | None) -> "Message":
        # Through a memoryview, since bytes(5) would quietly be five zeros.
        return cls(data.encode() if isinstance(data, str) else bytes(memoryview(data)), name)

    @property
    def text(self) -> str | None:
        """None unless the data is UTF-8 with no zero byte."""
        try:
            return None if b"\0" in self.data else self.data.decode()
        except UnicodeDecodeError:
            return None


def overhead(name: str | None) -> int:
    """The most that packing adds to a message's size."""
    return 2 + len(_stored(name))


def pack(message: Message) -> bytes:
    if len(message.data) > MAX_MESSAGE_BYTES:
        raise FileError(f"the message is larger than the limit of {MAX_MESSAGE_BYTES:,} bytes")
    name = _stored(message.name)
    compression, packed = compress(message.data)
    return bytes([compression, len(name)]) + name + packed


def unpack(packed: bytes) -> Message:
    """The bytes are authentic, but a sender can authenticate anything."""
    try:
        if len(packed) < 2 or len(packed) < 2 + packed[1]:
            raise ValueError("it is cut short")
        if packed[0] > max(Compression):
            raise ValueError("it needs a newer Underpaint")
        start = 2 + packed[1]
        data = expand(Compression(packed[0]), packed[start:], MAX_MESSAGE_BYTES)
    except ValueError as error:
        raise FileError(f"cannot unpack the message: {error}") from error
    name = packed[2:start].decode(errors="replace")
    return Message(data, safe_name(name) if name else None)


def _stored(name: str | None) -> bytes:
    return safe_name(str(name)).encode() if name else b""


ANY_NAME = overhead("x" * 64)
"""The bytes of a payload that `capacity` sets aside."""
