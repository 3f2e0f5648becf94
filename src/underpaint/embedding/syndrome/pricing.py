"""From a method's costs to the prices that the trellis minimises, at a given rate."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from underpaint.codes import simulator, trellis
from underpaint.codes.simulator import Floats
from underpaint.embedding.costs.levels import Levels, costs_of
from underpaint.embedding.syndrome.canvas import Canvas, Costs
from underpaint.embedding.syndrome.layout import Layout, Places

Law = Callable[[Floats], Floats]
"""From λ·cost to ln(1/β - 2), where β is the chance of +1, and of -1."""

MOST_BITS = math.log2(3)
_SURVEYED = 1 << 15
_AMPLIFICATION, _MOST_AMPLIFIED = 1.25, 0.25
_MOST_NATS = 200.0
_MOST_BITS_A_CHANGE = 8
"""The search weighs only so many samples for each row, however low the rate."""


def gibbs(scaled: Floats) -> Floats:
    """For costs that add up."""
    return scaled


_NATS = np.geomspace(1e-6, _MOST_NATS, 2000)


def least_power(scaled: Floats) -> Floats:
    """For MiPOD's information, where β solves ln(1/β - 2) / β = λ·information."""
    return np.interp(np.log(scaled + 1e-300), np.log(_NATS * (np.exp(_NATS) + 2)), _NATS)


@dataclass(frozen=True)
class Tariff:
    """For one rate, ln(1/β - 2) by a sample's level: as it is, and amplified."""

    pricing: "Pricing"
    rate: float
    nats: Floats
    chances: NDArray[np.float32]
    mean_chance: float

    def index(self, places: Places) -> NDArray[np.intp]:
        """Into ``nats``.

        It stands in for ACMP (Liao et al., IEEE TCSVT 30(3), 2020), whose formula was not at hand:
        in a pixel that is likelier than most to change, all three colours become likelier still.
        """
        levels = self.pricing.levels
        own = levels.take(places).astype(np.intp)
        if not self.pricing.amplified:
            return own
        red, green, blue = self.chances.take(levels.reshape(-1, 3).take(places // 3, axis=0).T)
        return np.asarray(own + len(self.chances) * (red + green + blue > 3 * self.mean_chance))

    def prices(self) -> tuple[NDArray[np.uint16], Floats]:
        """By index; and each surveyed sample's chance of a change, under an ideal code."""
        found, back, counts = _tally(self.index(self.pricing.surveyed))
        nats = _solved(gibbs, self.nats[found], counts, self.rate)(self.nats[found])
        changed = 2 * _chance(nats)
        typical = np.average(self.nats[found], weights=counts * changed + 1e-300)
        return trellis.priced(self.nats, float(typical)), changed[back]


class Pricing:
    def __init__(
        self, canvas: Canvas, costs: Costs, law: Law = gibbs, amplified: bool = False
    ) -> None:
        self.canvas, self._priced, self._law = canvas, costs, law
        levels = self.levels
        self.amplified = amplified and canvas.colours == 3
        self.surveyed = Layout(len(levels)).ranked(np.arange(min(len(levels), _SURVEYED)))
        self._found, _, self._counts = _tally(levels[self.surveyed])
        self._costs = costs_of(np.arange(int(levels.max()) + 1, dtype=np.uint16)) + 1e-30

    @cached_property
    def levels(self) -> Levels:
        return self.canvas.levels(self._priced)

    def release(self) -> None:
        """The levels are twice as large as the samples, and a second attempt is rare."""
        self.__dict__.pop("levels", None)

    def tariff(self, rate: float) -> Tariff:
        """``rate`` is in bits per sample."""
        nats = _solved(self._law, self._costs[self._found], self._counts, rate)(self._costs)
        chances = _chance(nats)
        mean = float(np.average(chances[self._found], weights=self._counts))
        gain = np.clip(_MOST_AMPLIFIED / chances, 1, _AMPLIFICATION)
        lowered = np.where(gain > 1, np.log(1 / (gain * chances) - 2), nats)
        return Tariff(self, rate, np.concatenate([nats, lowered]), chances.astype(np.float32), mean)

    def squared_error(self, bits: int, samples: int) -> float:
        """About the most that the trellis makes, for so many bits in so many samples."""
        # It trails an ideal code by more at low rates, and most where all costs are equal.
        rate = bits / samples * (1.05 + 0.05 * math.log(MOST_BITS * samples / bits))
        _, changed = self.tariff(rate).prices()
        clipped = np.isin(self.canvas.values[self.surveyed], self.canvas.limits)
        # Not as a dot product, after which BLAS would keep every other core spinning for a while.
        if (share := float(changed[clipped].sum() / changed.sum())) > 0.01:
            # A sample at a limit can move only one way, so it takes more changes to say as much.
            _, changed = self.tariff(rate * (1 + share / 2)).prices()
        changed = changed * max(1, bits / _MOST_BITS_A_CHANGE / samples / changed.mean())
        weights = self.canvas.weights(self.surveyed)
        mean, square = (float((changed * weights**power).mean()) for power in (1, 2))
        return samples * mean + 3 * math.sqrt(samples * square * (1 + samples / _SURVEYED))


def _solved(law: Law, costs: Floats, counts: NDArray[np.intp], rate: float) -> Law:
    """From costs to nats, such that samples with these costs carry ``rate`` bits each."""

    def nats(scale: float, costs: Floats) -> Floats:
        return law(scale * costs).clip(1e-12, _MOST_NATS)

    def carried(scale: float) -> float:
        return float(counts @ simulator.entropy(_chance(nats(scale, costs))[:, None].repeat(2, 1)))

    scale = simulator.multiplier(carried, min(rate, 0.999 * MOST_BITS) * counts.sum())
    return lambda costs: nats(scale, costs)


def _chance(nats: Floats) -> Floats:
    return np.asarray(1 / (np.exp(nats) + 2))


def _tally(
    numbers: NDArray[np.integer],
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """As np.unique with its inverse and counts, without sorting."""
    counts = np.bincount(numbers)
    found = np.flatnonzero(counts)
    return found, (np.cumsum(counts > 0) - 1)[numbers], counts[found]
