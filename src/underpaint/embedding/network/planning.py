"""Choosing a model, a strength and how much of the photo to use: what all networks share.

Only changes of about one grey level may lie in patches, since only they cannot show an edge, and
they do so only for a small message. Otherwise the changes spread over every tile.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from underpaint import keystream
from underpaint.codes import ldpc
from underpaint.embedding.network import header
from underpaint.embedding.network.channel import Channel
from underpaint.embedding.network.survey import Survey
from underpaint.embedding.network.tiles import Tiles
from underpaint.models.model import Model
from underpaint.photos.quality import mse_of
from underpaint.progress import Progress

MIN_TILES = 32
LARGEST_SURVEY = 256
SURVEY_KEY = keystream.derive(b"", "capacity")

_PATCHY_SHARE = 1 / 3


@dataclass(frozen=True)
class Setting:
    channel: Channel
    """The sender gives it the message's key."""
    tiles: int
    min_rate: float = 0
    """What a slot must prove to carry, for the reserve against damage to be there."""


@dataclass(frozen=True)
class Option(ABC):
    """A model, on the view of the cover that it takes."""

    tiles: Tiles
    model: Model

    SHORTFALL: ClassVar[float] = 0.07
    """The share of the demand that may turn out to be missing: about half the reserve."""

    @abstractmethod
    def gentlest(self, key: bytes, size: int, min_psnr: float, caution: float) -> Setting | None:
        """The lightest setting for ``size`` bytes and a reserve, if there is one.

        ``caution`` multiplies what is asked of the photo, after an attempt has fallen short.
        """

    @abstractmethod
    def fullest(self, min_psnr: float, to_beat: float) -> Survey | None:
        """The channel that carries most at the floor. None if it has under ``to_beat`` slots."""

    @abstractmethod
    def unscaled(self) -> Survey:
        """The channel at the strength on the model's card."""

    @abstractmethod
    def own_channel(self) -> Channel:
        """That of `unscaled`, for writing only, which takes no survey."""

    @property
    def all_slots(self) -> int:
        return self.tiles.count * self.tiles.area * self.model.card.depth

    def budget(self, min_psnr: float) -> float:
        """The squared error that the body may spend."""
        samples = self.tiles.visible_pixels * self.tiles.photo.channels
        return mse_of(min_psnr) * samples - header.MOST_SQUARED_ERROR

    def patches(self, size: int, rate: float, depth: int, least: int = 1) -> tuple[int, int] | None:
        """For a small message: the fewest tiles, then the fewest pixels of each from ``least``."""
        count, area = self.tiles.count, self.tiles.area
        for used in range(min(MIN_TILES, count), count + 1):
            if (needed := self.demand(size, used)) <= rate * used * area * depth:
                break
        else:
            return None
        slots = max(needed / rate, ldpc.MIN_SLOTS)
        pixels = max(math.ceil(slots / (used * depth)), min(least, area))
        if pixels > area or used * pixels > _PATCHY_SHARE * count * area:
            return None
        return (used, pixels) if size <= ldpc.most_bytes(used * pixels * depth) else None

    def demand(self, size: int, used: int) -> float:
        """The bits to find room for in so many tiles, to outlive paint on 1% of the photo.

        The fewer the tiles in use, the larger the share of them that one blot can hit.
        """
        return coded_bits(size) / (0.85 - 8 / max(used, MIN_TILES) * (1 - used / self.tiles.count))

    def setting(self, channel: Channel, used: int, size: int) -> Setting:
        least = (1 - self.SHORTFALL) * self.demand(size, used)
        return Setting(channel, used, least / (used * channel.slots))


def coded_bits(size: int) -> float:
    """Short codes need more room than their bits."""
    return 8 * size + 24 * math.sqrt(size)


def survey_size(size: int) -> int:
    """The tiles to try before hiding so many bytes."""
    return min(max(MIN_TILES, size // 2000), LARGEST_SURVEY // 2)


def fullest(options: list[Option], min_psnr: float, progress: Progress) -> Survey | None:
    """Nothing here depends on the message or its key, so `hide` finds what `capacity` named."""
    best = None
    for done, option in enumerate(sorted(options, key=lambda option: -option.all_slots)):
        progress("Measuring the photo", done, len(options))
        to_beat = best.bits if best else 0
        if option.all_slots > to_beat and option.budget(min_psnr) > 0:
            survey = option.fullest(min_psnr, max(to_beat, ldpc.MIN_SLOTS))
            best = survey if survey and survey.bits > to_beat else best
    return best
