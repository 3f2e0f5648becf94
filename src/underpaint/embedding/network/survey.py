"""Trying a model on a sample of tiles, with random bits, to learn what a setting would give."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream, parallel
from underpaint.codes import ldpc, rates
from underpaint.embedding.network import header
from underpaint.embedding.network.channel import Channel


@dataclass(frozen=True)
class Reading:
    agreements: ldpc.Llrs
    """Shape (tiles, depth, pixels), after scaling."""
    scale: float
    rate: float
    """An estimate of the data bits that a slot carries."""


class Survey:
    """The channel's first ``count`` tiles. The generator runs once, whatever is then asked."""

    def __init__(self, channel: Channel, count: int) -> None:
        self.channel = channel
        tiles = channel.tiles
        # Transparent tiles cost nothing and tell little, so they do not count.
        count = math.ceil(count * tiles.photo.pixels[..., 0].size / tiles.visible_pixels)
        self._tiles = channel.order[:count]
        shape = (len(self._tiles), channel.model.card.depth, tiles.area)
        self._bits = keystream.random_bits(channel.key, "survey", math.prod(shape)).reshape(shape)
        self._residuals = list(
            parallel.each(lambda i: channel.residual(self._tiles[i], self._bits[i]), shape[0])
        )

    def error(self, gain: float, pixels: int) -> float:
        """A tile's mean squared error, summed over its samples, with a margin for chance."""
        channel, errors = self.channel, []
        for tile, residual in zip(self._tiles, self._residuals, strict=True):
            change = channel.apply(tile, residual, gain, pixels) - np.float32(
                channel.tiles.patch(tile)
            )
            errors.append(np.vdot(change, change))
        samples = len(errors) * pixels * channel.tiles.photo.channels
        return float(np.mean(errors)) * (1 + self._doubt(np.array(errors)) + 4 / math.sqrt(samples))

    def read(self, gain: float, pixels: int) -> Reading:
        channel, tiles = self.channel, self.channel.tiles
        stego = tiles.photo.pixels.copy()
        for tile, residual in zip(self._tiles, self._residuals, strict=True):
            stego[tiles.window(tile)] = channel.apply(tile, residual, gain, pixels)
        # In a small photo the header's changes are dense enough to disturb the body.
        stand_in = keystream.random_bytes(channel.key, "survey header", header.SEALED_BYTES)
        tiles.places.write(stand_in, stego, tiles.photo.pixels)

        def agreements(index: int) -> NDArray[np.float32]:
            logits = channel.logits(self._tiles[index], stego, pixels)
            return logits * ldpc.signs(self._bits[index, :, :pixels])

        raw = np.stack(list(parallel.each(agreements, len(self._tiles))))
        scale = rates.best_scale(ldpc.quantise(raw))
        scaled = ldpc.quantise(raw * scale)
        return Reading(scaled, scale, rates.Information.of(scaled).rate)

    def sure_bytes(self, reading: Reading) -> int:
        """What all the photo's tiles carry at the reading's setting, with a margin for chance."""
        by_tile = np.array([rates.Information.of(tile).mean for tile in reading.agreements])
        slots = self.channel.tiles.count * reading.agreements[0].size
        return rates.sure_bytes(reading.agreements, slots, self._doubt(by_tile))

    def _doubt(self, by_tile: NDArray[np.float64]) -> float:
        """Three and a half standard errors of the sample's mean, as a share of that mean."""
        unseen = 1 - len(by_tile) / self.channel.tiles.count
        mean = float(by_tile.mean())
        return (
            3.5 * float(by_tile.std()) * math.sqrt(unseen / len(by_tile)) / mean if mean > 0 else 0
        )
