"""The body: the sealed message, coded and spread over the tiles that the header names."""

import numpy as np

from underpaint import parallel
from underpaint.codes import ldpc
from underpaint.embedding.network.channel import Channel
from underpaint.embedding.network.header import Header
from underpaint.embedding.network.tiles import Tiles
from underpaint.envelope.keys import Key
from underpaint.models.model import Model
from underpaint.photos.photo import Pixels
from underpaint.progress import Progress


def layout_key(key: Key, attempt: int) -> bytes:
    return key.derive(f"layout {attempt}")


class Body:
    """Slots are in the order tile, plane, pixel."""

    def __init__(self, tiles: Tiles, model: Model, header: Header, key: Key) -> None:
        """Raises ValueError if the header does not describe a body in this photo."""
        if header.tiles > tiles.count or header.pixels > tiles.area:
            raise ValueError("the body is larger than the photo")
        self._header = header
        self._channel = Channel(tiles, model, layout_key(key, header.attempt))
        self._shape = (header.tiles, model.card.depth, header.pixels)
        slots = header.tiles * model.card.depth * header.pixels
        self.code = ldpc.Code(self._channel.key, header.size, slots)

    def write(self, bits: ldpc.Bits, gain: float, progress: Progress) -> Pixels:
        """A copy of the cover that carries a bit in each slot."""
        return self._channel.written(bits.reshape(self._shape), gain, progress)

    def read(self, stego: Pixels, stage: str, progress: Progress) -> ldpc.Llrs:
        channel, header = self._channel, self._header

        def tile_llrs(index: int) -> ldpc.Llrs:
            logits = channel.logits(channel.order[index], stego, header.pixels)
            return ldpc.quantise(logits * (header.scale / 16))

        llrs = np.empty(self._shape, np.int8)
        for index, done in enumerate(parallel.each(tile_llrs, len(llrs), stage, progress)):
            llrs[index] = done
        return llrs.ravel()
