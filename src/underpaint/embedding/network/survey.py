"""Trying a channel on a sample of tiles, with random bits, to learn what it would give."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream
from underpaint.codes import ldpc, rates
from underpaint.embedding.network import header
from underpaint.embedding.network.channel import Channel
from underpaint.embedding.network.tiles import Changes
from underpaint.photos.photo import Pixels


def sample_bits(channel: Channel, count: int) -> ldpc.Bits:
    """For about ``count`` tiles. Transparent ones cost nothing and tell little, so do not count."""
    tiles = channel.tiles
    count = math.ceil(count * tiles.photo.pixels[..., 0].size / tiles.visible_pixels)
    shape = (min(count, tiles.count), channel.slots)
    return keystream.random_bits(channel.key, "survey", math.prod(shape)).reshape(shape)


@dataclass(frozen=True)
class Survey:
    """The channel's first tiles, with bits in them. Each figure is worked out when first asked."""

    channel: Channel
    sent: ldpc.Bits
    changes: list[Changes]
    known: ldpc.Llrs | None = None
    """The `agreements`, if the extractor need not be run for them."""

    @classmethod
    def of(cls, channel: Channel, count: int) -> "Survey":
        bits = sample_bits(channel, count)
        changes = channel.in_batches(lambda tiles, at: channel.changes(tiles, bits[at]), len(bits))
        return cls(channel, bits, [*chain.from_iterable(changes)])

    @cached_property
    def patches(self) -> list[Pixels]:
        return [*map(self.channel.tiles.changed, self.channel.order, self.changes)]

    @cached_property
    def error(self) -> float:
        """The squared error that all the photo's tiles would have, with a margin for chance."""
        tiles = self.channel.tiles
        made = np.stack([*map(tiles.made, self.channel.order, self.changes)])
        errors = np.square(made).view(np.uint16).sum((1, 2, 3), dtype=np.uint32).astype(float)
        margin = self._doubt(errors) + 3 / math.sqrt(1 + np.count_nonzero(made != 0))
        return tiles.count * float(errors.mean()) * (1 + margin)

    @cached_property
    def agreements(self) -> ldpc.Llrs:
        """Shape (tiles, slots)."""
        if self.known is not None:
            return self.known
        channel, tiles = self.channel, self.channel.tiles
        if channel.exact:  # Every slot that is not erased reads right.
            return np.abs(channel.read(tiles.photo.pixels, len(self.sent)))
        stego = tiles.photo.pixels.copy()
        for tile, patch in zip(channel.order, self.patches, strict=False):
            stego[tiles.window(tile)] = patch
        # In a small photo the header's changes are dense enough to disturb the body.
        stand_in = keystream.random_bytes(channel.key, "survey header", header.SEALED_BYTES)
        tiles.places.write(stand_in, stego, tiles.photo.pixels)
        return channel.read(stego, len(self.sent)) * ldpc.signs(self.sent)

    @cached_property
    def rate(self) -> float:
        """An estimate of the data bits that a slot carries."""
        return rates.Information.of(self.agreements).rate

    @property
    def bits(self) -> float:
        """An estimate of those that all the photo's tiles carry."""
        return self.rate * self.channel.tiles.count * self.channel.slots

    @cached_property
    def doubt(self) -> float:
        """How far, as a share, the whole photo's information may lie below the sample's."""
        if len(self.sent) == self.channel.tiles.count:
            return 0
        return self._doubt(np.array([rates.Information.of(tile).mean for tile in self.agreements]))

    def sure_bytes(self) -> int:
        """What all the photo's tiles carry, by the real code and with a margin for chance."""
        slots = self.channel.tiles.count * self.channel.slots
        return rates.sure_bytes(self.agreements, slots, self.doubt)

    def _doubt(self, by_tile: NDArray[np.float64]) -> float:
        """Three and a half standard errors of the sample's mean, as a share of that mean."""
        unseen = 1 - len(by_tile) / self.channel.tiles.count
        mean = float(by_tile.mean())
        return (
            3.5 * float(by_tile.std()) * math.sqrt(unseen / len(by_tile)) / mean if mean > 0 else 0
        )
