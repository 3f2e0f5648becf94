"""Bits into one tile and LLRs out of it: the noisy channel that a model makes of a photo."""

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream, parallel
from underpaint.codes import ldpc
from underpaint.embedding.network.tiles import Tiles
from underpaint.models.model import Model, Planes
from underpaint.photos.photo import Pixels
from underpaint.progress import Progress, silent


class Channel:
    """The key orders the tiles, and the pixels within a tile. A message uses the first of each.

    A tile's bits have the shape (depth, pixels in use).
    """

    def __init__(self, tiles: Tiles, model: Model, key: bytes) -> None:
        self.tiles, self.model, self.key = tiles, model, key
        self.order: list[int] = keystream.permutation(key, "tiles", tiles.count).tolist()
        if model.card.phase:
            # Each pixel stands alone, so a part-filled tile can be an even sprinkle with no edge.
            self._pixels = keystream.permutation(key, "pixels", tiles.area)
        else:
            # A bit spreads over its neighbours, so the pixels in use form a square.
            self._pixels = np.indices(tiles.shape).max(0).ravel().argsort(kind="stable")
        depth = model.card.depth
        self._filler = keystream.random_bits(key, "filler", depth * tiles.area).reshape(depth, -1)

    def residual(self, tile: int, bits: ldpc.Bits) -> Planes:
        """What the generator would add to the whole tile."""
        tiles = self.tiles
        if not tiles.free(tile).any():
            return np.zeros((1, tiles.photo.channels, *tiles.shape), np.float32)
        planes = self._filler.copy()
        planes[:, self._pixels[: bits.shape[1]]] = bits
        signs = ldpc.signs(planes).reshape(1, -1, *tiles.shape).astype(np.float32)
        return self.model.generate(tiles.planes(tile, tiles.photo.pixels), signs)

    def apply(self, tile: int, residual: Planes, gain: float, pixels: int) -> Pixels:
        """The stego patch: the residual times ``gain``, on the pixels in use."""
        gains = np.zeros(self.tiles.area, np.float32)
        gains[self._pixels[:pixels]] = gain
        return self.tiles.changed(tile, residual * gains.reshape(self.tiles.shape))

    def written(self, bits: ldpc.Bits, gain: float, progress: Progress = silent) -> Pixels:
        """A copy of the cover that carries bits of shape (tiles in use, depth, pixels in use)."""

        def patch(index: int) -> Pixels:
            tile = self.order[index]
            return self.apply(tile, self.residual(tile, bits[index]), gain, bits.shape[2])

        stego = self.tiles.photo.pixels.copy()
        for index, done in enumerate(parallel.each(patch, len(bits), "Hiding", progress)):
            stego[self.tiles.window(self.order[index])] = done
        return stego

    def logits(self, tile: int, stego: Pixels, pixels: int) -> NDArray[np.float32]:
        """The extractor's view of a tile of the stego photo; zero where a pixel carries nothing."""
        used = self._pixels[:pixels]
        free = self.tiles.free(tile)[used]
        if not free.any():
            return np.zeros((self.model.card.depth, pixels), np.float32)
        logits = self.model.extract(self.tiles.planes(tile, stego))
        return logits.reshape(-1, self.tiles.area).take(used, axis=1) * free
