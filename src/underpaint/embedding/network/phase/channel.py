"""The channel of a lattice code whose levels two networks agree on.

The generator looks at the cover and gives each cell of 4x4 pixels a *load*, in bits per pixel: many
in texture, few where a change would show. The extractor sees only the stego photo, so it estimates
that load, and how far off it may be. A slot near the estimate gets a weak logit, and one well above
it none; the LDPC code does the rest.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream
from underpaint.codes import ldpc
from underpaint.codes.lattice import LATTICES, Lattice, Moves
from underpaint.embedding.network.channel import Channel, Logits
from underpaint.models.model import CELL, Planes
from underpaint.photos.photo import Pixels

CERTAIN = 6
"""The largest logit. Paint can make any bit wrong."""


def thresholds(lattice: Lattice, ranks: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each plane and pixel, the bits that a tile holds when that slot comes into use.

    The pixels take the lattice's first level in the order of their ranks, then each further one.
    """
    planes = np.arange(lattice.depth)[:, None]
    return np.where(planes < lattice.first, lattice.first * ranks, planes * len(ranks) + ranks)


@dataclass(frozen=True)
class PhaseChannel(Channel):
    """``extent`` is the bits that a tile has slots for, in the order plane, pixel.

    ``tuning`` is the *care* taken of plain areas. At 0 all slots are in use, and no network runs.
    """

    BATCH = 8

    @property
    def lattice(self) -> Lattice:
        return LATTICES[self.tiles.photo.channels]

    @property
    def slots(self) -> int:
        if self.extent > self.lattice.depth * self.tiles.area:
            raise ValueError("the body is larger than the photo")
        return self._whole + len(self._rest)

    @property
    def exact(self) -> bool:
        return self.tuning == 0

    def changes(self, tiles: list[int], bits: ldpc.Bits) -> Moves:
        covers = self.tiles.stacked(tiles, self.tiles.photo.pixels)
        planes = np.zeros((len(tiles), self._exist.size), np.uint8)
        planes[:, : self._whole], planes[:, self._rest] = np.split(bits, [self._whole], axis=1)
        in_use = self._exist
        if not self.exact:
            load = self._by_pixel(self.model.loads(covers.astype(np.float32), self._setting(tiles)))
            in_use = in_use & (self._loads < load)
        levels = in_use.sum(-2, dtype=np.uint8) * self.tiles.free(tiles)
        samples = covers.reshape(len(tiles), -1, self.tiles.area)
        planes = planes.reshape(len(tiles), *self._exist.shape)
        return self.lattice.moves(samples, planes, levels, self._ties).reshape(covers.shape)

    def logits(self, tiles: list[int], stego: Pixels) -> Logits:
        stegos = self.tiles.stacked(tiles, stego)
        bits = self.lattice.bits(stegos.reshape(len(tiles), -1, self.tiles.area), len(self._exist))
        signs = ldpc.signs(bits) * self.tiles.free(tiles)[:, None]
        if self.exact:
            return np.multiply(self._in_slots(signs), CERTAIN, dtype=np.float32)
        estimate = self.model.estimates(stegos.astype(np.float32), self._setting(tiles))
        load, sharpness = np.split(self._by_pixel(estimate), 2, axis=1)
        return self._in_slots(((load - self._loads) * sharpness).clip(0, CERTAIN) * signs)

    def _in_slots(self, planes: NDArray[np.int8 | np.float32]) -> Logits:
        flat = planes.reshape(len(planes), -1)
        return np.concatenate([flat[:, : self._whole], flat.take(self._rest, axis=1)], axis=1)

    def _setting(self, tiles: list[int]) -> Planes:
        setting = np.array([self.extent / self.tiles.area, self.tuning / 16], np.float32)
        return np.tile(setting[:, None, None], (len(tiles), 1, 1, 1))

    def _by_pixel(self, cells: Planes) -> NDArray[np.float32]:
        height, width = self.tiles.shape
        pixels = cells.repeat(CELL, 3)[..., :width].repeat(CELL, 2)[:, :, :height]
        return pixels.reshape(*cells.shape[:2], -1)

    @cached_property
    def _thresholds(self) -> NDArray[np.int64]:
        """Of the planes that have a slot."""
        every = thresholds(self.lattice, keystream.permutation(self.key, "ranks", self.tiles.area))
        return every[: np.count_nonzero(every.min(1) < self.extent)]

    @cached_property
    def _loads(self) -> NDArray[np.float32]:
        return (self._thresholds / self.tiles.area).astype(np.float32)

    @cached_property
    def _exist(self) -> NDArray[np.bool_]:
        return self._thresholds < self.extent

    @cached_property
    def _whole(self) -> int:
        """The slots of the planes that lack none. They are copied, which is faster than picking."""
        return int(self._exist.all(1).sum()) * self.tiles.area

    @cached_property
    def _rest(self) -> NDArray[np.int64]:
        return np.flatnonzero(self._exist)[self._whole :]

    @cached_property
    def _ties(self) -> NDArray[np.int8]:
        return ldpc.signs(keystream.random_bits(self.key, "ties", self.tiles.area))
