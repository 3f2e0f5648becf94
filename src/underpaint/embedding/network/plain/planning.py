"""Settings for the papers' networks, which grow gentler or stronger by a gain on the residual."""

from dataclasses import dataclass, replace

import numpy as np

from underpaint.codes import ldpc, rates
from underpaint.embedding.network import planning
from underpaint.embedding.network.plain.channel import PlainChannel
from underpaint.embedding.network.planning import LARGEST_SURVEY, SURVEY_KEY, Option, Setting
from underpaint.embedding.network.survey import Survey, sample_bits

GAINS = (0.7, 0.85, 1.0, 1.2, 1.45)

_LOWEST_GAIN = 0.2
_PEAK_GAIN = 1.1
"""A model with several bits in a sample carries most here, and misreads a stronger residual."""
_FAINT_PSNR = 50
_MIN_SQUARE = 256


@dataclass(frozen=True)
class PlainOption(Option):
    alone: bool
    """Whether there is no gentler model to fall back on."""

    def gentlest(self, key: bytes, size: int, min_psnr: float, caution: float) -> Setting | None:
        tiles, budget = self.tiles, self.budget(min_psnr)
        needed = self.demand(size, tiles.count) * caution
        if budget <= 0 or needed > self.all_slots:
            return None
        probe = _Probe(replace(self.own_channel(), key=key), planning.survey_size(size))
        if self._faint:
            survey = probe.calibrated(1.0, tiles.area)
            patches = self.patches(size, survey.rate / caution, self.model.card.depth, _MIN_SQUARE)
            if patches and survey.error * np.prod(patches) / (tiles.count * tiles.area) <= budget:
                used, pixels = patches
                return self.setting(replace(survey.channel, extent=pixels), used, size)
        for gain in GAINS:
            if probe.at(gain, tiles.area).error > budget:
                break
            survey = probe.calibrated(gain, tiles.area)
            if survey.bits >= needed and size <= ldpc.most_bytes(self.all_slots):
                return self.setting(survey.channel, tiles.count, size)
        return None

    def fullest(self, min_psnr: float, to_beat: float) -> Survey | None:
        probe = _Probe(self.own_channel(), LARGEST_SURVEY)
        gain, pixels = self._at_floor(probe, self.budget(min_psnr))
        if self.all_slots * pixels / self.tiles.area < to_beat:
            return None
        gains = (gain, _PEAK_GAIN) if gain > GAINS[-2] else (gain,)
        return max((probe.calibrated(each, pixels) for each in gains), key=lambda s: s.rate)

    def unscaled(self) -> Survey:
        return _Probe(self.own_channel(), LARGEST_SURVEY).calibrated(1, self.tiles.area)

    def own_channel(self) -> PlainChannel:
        return PlainChannel(self.tiles, self.model, SURVEY_KEY, self.tiles.area, 16)

    @property
    def _faint(self) -> bool:
        """Whether its changes are about one grey level, so that a patch of them has no edge."""
        return self.model.card.psnr >= _FAINT_PSNR

    def _at_floor(self, probe: "_Probe", budget: float) -> tuple[float, int]:
        """The gain, and the pixels of every tile, that spend the budget; perhaps 0 pixels."""
        pixels = self.tiles.area
        low = _LOWEST_GAIN if self.alone and not self._faint else GAINS[0]
        if probe.at(low, pixels).error <= budget:
            high = GAINS[-1]
            for _ in range(8):
                middle = (low + high) / 2
                fits = probe.at(middle, pixels).error <= budget
                low, high = (middle, high) if fits else (low, middle)
            return low, pixels
        if not self._faint:
            return 1, 0
        while pixels and (error := probe.at(1, pixels).error) > budget:
            pixels = int(pixels * budget / error)
        return 1, pixels


class _Probe:
    """Surveys of a model at any gain, from one run of its generator."""

    def __init__(self, channel: PlainChannel, count: int) -> None:
        self._channel = channel
        self._bits = bits = sample_bits(channel, count)
        batches = channel.in_batches(
            lambda tiles, at: channel.residuals(tiles, bits[at]), len(bits)
        )
        self._residuals = np.concatenate(list(batches))
        self._calibrated: dict[tuple[float, int], Survey] = {}

    def at(self, gain: float, pixels: int) -> Survey:
        channel, count = replace(self._channel, gain=gain, extent=pixels), len(self._bits)
        bits = self._bits.reshape(count, -1, channel.tiles.area)[..., :pixels].reshape(count, -1)
        return Survey(channel, bits, [each * channel.gains for each in self._residuals])

    def calibrated(self, gain: float, pixels: int) -> Survey:
        """With the scale on its logits that makes them most informative."""
        if (gain, pixels) not in self._calibrated:
            raw = self.at(gain, pixels)
            scale = rates.best_scale(raw.agreements)
            channel = replace(raw.channel, tuning=round(16 * scale))
            scaled = ldpc.quantise(raw.agreements * np.float32(scale / ldpc.STEPS_PER_NAT))
            self._calibrated[gain, pixels] = Survey(channel, raw.sent, raw.changes, scaled)
        return self._calibrated[gain, pixels]
