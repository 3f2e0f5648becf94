"""Trying a channel on a sample of tiles, with random bits, to learn what it would give."""

import math
from collections.abc import Iterable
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
    patches: list[Pixels]
    known: ldpc.Llrs | None = None
    """The `agreements`, if the extractor need not be run for them."""

    @classmethod
    def of(cls, channel: Channel, count: int) -> "Survey":
        bits = sample_bits(channel, count)
        changes = channel.in_batches(lambda tiles, at: channel.changes(tiles, bits[at]), len(bits))
        return cls.changed(channel, bits, chain.from_iterable(changes))

    @classmethod
    def changed(cls, channel: Channel, bits: ldpc.Bits, changes: Iterable[Changes]) -> "Survey":
        return cls(channel, bits, list(map(channel.tiles.changed, channel.order, changes)))

    @cached_property
    def error(self) -> float:
        """The squared error that all the photo's tiles would have, with a margin for chance."""
        tiles, errors, changed = self.channel.tiles, [], 0
        for tile, patch in zip(self.channel.order, self.patches, strict=False):
            change = np.subtract(patch, tiles.patch(tile), dtype=np.float32)
            errors.append(np.vdot(change, change))
            changed += int(np.count_nonzero(patch != tiles.patch(tile)))
        margin = self._doubt(np.array(errors)) + 3 / math.sqrt(max(changed, 1))
        return tiles.count * float(np.mean(errors)) * (1 + margin)

    @cached_property
    def agreements(self) -> ldpc.Llrs:
        """Shape (tiles, slots)."""
        if self.known is not None:
            return self.known
        channel, tiles = self.channel, self.channel.tiles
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
