"""The channel of a generator and an extractor. Slots are in the order plane, pixel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream
from underpaint.codes import ldpc
from underpaint.embedding.network.channel import Channel, Logits
from underpaint.models.model import Planes


@dataclass(frozen=True)
class PlainChannel(Channel):
    """``extent`` counts a tile's pixels in use, and the logits are multiplied by ``tuning``."""

    gain: float = 1
    """On the generator's residual. The reader need not know it."""

    BATCH = 1  # More would not stay in the cache.

    @property
    def slots(self) -> int:
        if self.extent > self.tiles.area:
            raise ValueError("the body is larger than the photo")
        return self.model.card.depth * self.extent

    def changes(self, tiles: list[int], bits: ldpc.Bits) -> Planes:
        return self.residuals(tiles, bits) * self.gains

    def residuals(self, tiles: list[int], bits: ldpc.Bits) -> Planes:
        """What the generator would add to the whole of each tile."""
        planes = np.tile(self._filler, (len(tiles), 1, 1))
        planes[..., self._used] = bits.reshape(len(tiles), -1, self.extent)
        signs = ldpc.signs(planes).reshape(len(tiles), -1, *self.tiles.shape).astype(np.float32)
        covers = self.tiles.stacked(tiles, self.tiles.photo.pixels)
        return self.model.generate(covers.astype(np.float32), signs)

    def logits(self, tiles: list[int], stego: NDArray[np.uint8]) -> Logits:
        logits = self.model.extract(self.tiles.stacked(tiles, stego).astype(np.float32))
        weights = self.tiles.free(tiles)[:, None] * np.float32(self.tuning / 16)
        weighed = logits.reshape(len(tiles), -1, self.tiles.area) * weights
        return weighed.take(self._used, axis=2).reshape(len(tiles), -1)

    @cached_property
    def gains(self) -> Planes:
        """For each pixel of a tile: zero outside those in use."""
        gains = np.zeros(self.tiles.area, np.float32)
        gains[self._used] = self.gain
        return gains.reshape(self.tiles.shape)

    @cached_property
    def _used(self) -> NDArray[np.int64]:
        """A bit spreads over its neighbours, so the pixels in use form a square."""
        order: NDArray[np.int64] = (
            np.indices(self.tiles.shape).max(0).ravel().argsort(kind="stable")
        )
        return order[: self.extent]

    @cached_property
    def _filler(self) -> ldpc.Bits:
        depth = self.model.card.depth
        return keystream.random_bits(self.key, "filler", depth * self.tiles.area).reshape(depth, -1)
