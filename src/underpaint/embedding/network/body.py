"""The body: the sealed message, coded and spread over the tiles that the header names."""

from underpaint.codes import ldpc
from underpaint.embedding.network.channel import Channel
from underpaint.envelope.keys import Key
from underpaint.photos.photo import Pixels
from underpaint.progress import Progress


def layout_key(key: Key, attempt: int) -> bytes:
    return key.derive(f"layout {attempt}")


class Body:
    def __init__(self, channel: Channel, tiles: int, size: int) -> None:
        """Raises ValueError if there can be no such body in the photo."""
        if tiles > channel.tiles.count:
            raise ValueError("the body is larger than the photo")
        self._channel, self._tiles = channel, tiles
        self.code = ldpc.Code(channel.key, size, tiles * channel.slots)

    def write(self, bits: ldpc.Bits, progress: Progress) -> Pixels:
        """A copy of the cover that carries a bit in each slot."""
        return self._channel.written(bits.reshape(self._tiles, -1), progress)

    def read(self, stego: Pixels, stage: str, progress: Progress) -> ldpc.Llrs:
        return self._channel.read(stego, self._tiles, stage, progress).ravel()
