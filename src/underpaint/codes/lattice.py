"""A nested lattice code on pixels, after Zhang and Wang's EMD (IEEE Comm. Letters 10(11), 2006).

A pixel's *phase* is a weighted sum of its samples. A pixel at *level* k carries k bits, the lowest
k of its phase, and so reads the same whatever level the reader believes it has.

Samples have the shape (tiles, channels, pixels), and bits (tiles, planes, pixels).
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.uint8]
Moves = NDArray[np.int8]


@dataclass(frozen=True)
class Lattice:
    weights: tuple[int, ...]
    first: int
    """The lowest level worth using: below it, each bit costs more."""
    depth: int

    def bits(self, samples: Samples, planes: int) -> NDArray[np.uint8]:
        masks = (1 << np.arange(planes, dtype=np.uint16))[:, None]
        set_bits: NDArray[np.bool_] = self._phases(samples)[:, None] & masks != 0
        return set_bits.view(np.uint8)

    def moves(
        self,
        samples: Samples,
        bits: NDArray[np.uint8],
        levels: NDArray[np.uint8],
        ties: NDArray[np.int8],
    ) -> Moves:
        """The smallest changes, within 0..255, after which each pixel spells its level's bits.

        ``ties`` is -1 or +1 for each pixel, and picks between opposite changes. A rule from the
        pixel alone would shift the colour of a sky.
        """
        wanted = -self._phases(samples)
        for plane in range(bits.shape[1]):
            wanted += bits[:, plane] * np.uint16(1 << plane)
        count = np.uint16(1) << levels
        candidates, starts = self._table(bits.shape[1])
        chosen = starts.take(count + (wanted * ties.astype(np.uint16) & count - 1))
        moves: Moves = candidates.take(chosen, axis=1).swapaxes(0, 1) * ties

        tile, pixel = np.nonzero(_outside(samples + moves).any(1))
        chosen, values = chosen[tile, pixel], samples[tile, :, pixel].T
        while len(tile):
            chosen += 1
            tried = candidates.take(chosen, axis=1) * ties[pixel]
            fits = ~_outside(values + tried).any(0)
            moves[tile[fits], :, pixel[fits]] = tried[:, fits].T
            tile, pixel, chosen, values = (
                each.compress(~fits, axis=-1) for each in (tile, pixel, chosen, values)
            )
        return moves

    def costs(self) -> list[float]:
        """A pixel's mean squared change at each level from 0, far from black and white."""
        candidates, starts = self._table(self.depth)
        errors = np.square(candidates[:, starts], dtype=np.int64).sum(0)
        return [float(errors[1 << level : 2 << level].mean()) for level in range(self.depth + 1)]

    def _phases(self, samples: Samples) -> NDArray[np.uint16]:
        phases = np.zeros(samples[:, 0].shape, np.uint16)
        for channel, weight in enumerate(self.weights):
            phases += samples[:, channel] * np.uint16(weight)
        return phases

    def _table(self, top: int) -> tuple[Moves, NDArray[np.int32]]:
        return _table(self.weights, top)


LATTICES = {1: Lattice((1,), 1, 4), 3: Lattice((1, 402, 709), 3, 12)}
"""By channels. A search chose the weights: at every level but 5, their changes are within a tenth
of the least that any code on one pixel can make."""


def _outside(values: NDArray[np.signedinteger]) -> NDArray[np.bool_]:
    return values.view(np.uint16) > 255


@cache
def _table(weights: tuple[int, ...], top: int) -> tuple[Moves, NDArray[np.int32]]:
    """Changes, of shape (channels, n), and where those that add s to a phase at level k start.

    That is at index 2**k + s. From there they grow, until one suits a pixel in any corner.
    """
    candidates, keys = [], []
    for level in range(top + 1):
        radius = math.ceil(2 * 2 ** (level / len(weights)))
        cube = np.indices([2 * radius + 1] * len(weights)).reshape(len(weights), -1) - radius
        ball = cube[:, np.square(cube).sum(0) <= radius**2]
        key = 2**level + np.array(weights) @ ball % 2**level
        order = np.argsort(key << 16 | np.square(ball).sum(0), kind="stable")
        candidates.append(ball[:, order].astype(np.int8))
        keys.append(key[order])
    starts = np.searchsorted(np.concatenate(keys), np.arange(2 << top)).astype(np.int32)
    return np.concatenate(candidates, axis=1), starts
