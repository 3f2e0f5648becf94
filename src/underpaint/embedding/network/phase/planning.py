"""Settings for `chat-gan-phase`: the most care that the floor allows, and then the fewest slots."""

import math
from bisect import bisect_left
from functools import cache

from underpaint.codes import ldpc
from underpaint.codes.lattice import LATTICES
from underpaint.embedding.network import planning
from underpaint.embedding.network.phase.channel import PhaseChannel
from underpaint.embedding.network.planning import LARGEST_SURVEY, SURVEY_KEY, Option, Setting
from underpaint.embedding.network.survey import Survey
from underpaint.photos.quality import ssim

CARES = (11, 7, 4)
"""In sixteenths. At 0 the squared error is least, and at 16 the loss of SSIM would be."""

_WIDEST = 7
"""The most idle slots that a pixel needs, as in a photo that is all sky."""
_STEPS = 128


class PhaseOption(Option):
    SHORTFALL = 0.02

    def gentlest(self, key: bytes, size: int, min_psnr: float, caution: float) -> Setting | None:
        tiles, budget = self.tiles, self.budget(min_psnr)
        needed = self.demand(size, tiles.count) * caution
        if budget <= 0 or needed > self.all_slots:
            return None
        first, count = LATTICES[tiles.photo.channels].first, planning.survey_size(size)
        faint = Survey.of(self._channel(first * tiles.area, 0, key), count)
        if patches := self.patches(size, faint.rate / caution, first):
            used, pixels = patches
            if faint.error * used * pixels / (tiles.count * tiles.area) > budget:
                return None
            return self.setting(self._channel(first * pixels, 0, key), used, size)

        slots = max(needed / max(faint.rate, 1e-9), ldpc.MIN_SLOTS)
        if slots > self.all_slots:
            return None
        even = Survey.of(self._channel(math.ceil(slots / tiles.count), 0, key), count)
        if even.error > budget:
            return None
        careful = (self._careful(even, care, needed, budget) for care in CARES)
        # Where all is alike, as in a sky, care only wastes slots.
        best = max(even, next(filter(None, careful), even), key=_similarity)
        return self.setting(best.channel, tiles.count, size)

    def demand(self, size: int, used: int) -> float:
        """Paint costs a lattice its own pixels, and a rim where it misleads the extractor."""
        usual = super().demand(size, used)
        samples = self.tiles.visible_pixels * self.tiles.photo.channels
        spread = (planning.coded_bits(size) + 0.025 * samples) / 0.935
        return min(usual, spread) if used == self.tiles.count else usual

    def fullest(self, min_psnr: float, to_beat: float) -> Survey | None:
        area, budget = self.tiles.area, self.budget(min_psnr)
        lattice = LATTICES[self.tiles.photo.channels]

        @cache
        def error(level: int) -> float:
            return Survey.of(self._channel(level * area, 0), LARGEST_SURVEY).error if level else 0

        # The error is linear between whole levels.
        levels = [0, *range(lattice.first, lattice.depth + 1)]
        above = min(bisect_left(levels, budget, key=error), len(levels) - 1)
        low, high = levels[above - 1], levels[above]
        share = min((budget - error(low)) / max(error(high) - error(low), 1), 1)
        extent = int(area * (low + share * (high - low)))
        while extent * self.tiles.count >= to_beat:
            survey = Survey.of(self._channel(extent, 0), LARGEST_SURVEY)
            if survey.error <= budget:
                return survey
            extent = int(extent * (budget / survey.error) ** (1 / max(low / 2, 1)))
        return None

    def unscaled(self) -> Survey:
        return Survey.of(self.own_channel(), LARGEST_SURVEY)

    def own_channel(self) -> PhaseChannel:
        return self._channel(self.model.card.depth * self.tiles.area // 2, CARES[0])

    def _channel(self, extent: int, care: int, key: bytes = SURVEY_KEY) -> PhaseChannel:
        return PhaseChannel(self.tiles, self.model, key, extent, care)

    def _careful(self, even: Survey, care: int, needed: float, budget: float) -> Survey | None:
        """The fewest slots that carry what is needed at this care, if they keep to the budget."""
        least, area = even.channel.extent, self.tiles.area
        most = min(least + _WIDEST * area, self.model.card.depth * area)
        extents = range(most, least, -math.ceil((most - least + 1) / _STEPS))[::-1]
        low, high, found = 0, len(extents), None
        while low < high:
            middle = (low + high) // 2
            channel = self._channel(extents[middle], care, even.channel.key)
            survey = Survey.of(channel, len(even.sent))
            # Tiles differ so much in their loads that a sample's mean is some way off.
            if survey.bits * (1 - survey.doubt / 2) >= needed:
                high, found = middle, survey
            elif survey.error > budget:
                return None
            else:
                low = middle + 1
        return found if found and found.error <= budget else None


def _similarity(survey: Survey) -> float:
    covers = map(survey.channel.tiles.patch, survey.channel.order)
    return sum(ssim(*pair) or 0 for pair in zip(covers, survey.patches, strict=False))
