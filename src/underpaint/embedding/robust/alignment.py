"""Finding, by its pilots alone, where a picture lies in its frame and what filters it has met."""

import mmap
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from underpaint.embedding.robust import bands
from underpaint.embedding.robust.bands import CARRIERS, CELL, STEPS, WAVES, WHOLE, Floats, Placing
from underpaint.embedding.robust.slots import Slots

MOST_TRIM = 0.024
_MOST_BORDER = 8
"""Pixels of the frame. JPEG's ringing hides where a border ends."""
_FINE_STEPS = (0.8, 0.6, 0.4, 0.2, 0.1, 0.05)
_DOWN, _ACROSS = np.divmod(CARRIERS, WAVES)
_USED = 3
"""Waves each way, among the carriers."""
_BLUR = 0.35
"""By how many pixels a search in whole pixels is out, on average."""

_GAIN_STEP = 0.005
_LOG_GAINS = _GAIN_STEP * np.arange(-90, 131)
_GAIN_SPREAD = 0.015


@dataclass(frozen=True)
class View:
    """A picture stretched over a frame, and a guess at its place in it."""

    slots: Slots
    plane: Floats
    placing: Placing = WHOLE

    def evidence(self) -> float:
        """That the pilots are here, in standard deviations of what a photo without them gives."""
        votes = np.sin(2 * np.pi * (self._carriers() / STEPS).flat[self.slots.pilots])
        return float((votes * self.slots.pilot_signs).sum() / np.sqrt(np.square(votes).sum() + 1))

    def findability(self) -> float:
        """An estimate of the evidence that `searched` would find, had this view been trimmed."""
        shifts = [(way * _BLUR, -way * _BLUR) for way in (-1, 1)]
        return sum(replace(self, placing=Placing(s, s)).evidence() for s in shifts) / 2

    def searched(self) -> "tuple[View, float]":
        """The best placing in whole pixels, and the evidence for it."""
        from underpaint.embedding.robust.kernels import best_placing  # It imports numba.

        taps = bands.waves(np.arange(2 * CELL) + 0.5, _USED).T
        halves = [np.ascontiguousarray(bands.filtered(self.plane, wave, 0).T) for wave in taps]
        # Mapped, because the C library keeps for each thread what that thread has freed.
        pages = mmap.mmap(-1, len(CARRIERS) * halves[0].nbytes, access=mmap.ACCESS_COPY)
        votes = np.frombuffer(pages, np.float32).reshape(len(CARRIERS), *halves[0].shape)
        for carrier, (down, across) in enumerate(zip(_DOWN, _ACROSS, strict=True)):
            turns = taps[across] * (2 * np.pi / STEPS[carrier].item())
            np.sin(bands.filtered(halves[down], turns, 0), out=votes[carrier])
        del halves

        signs = np.zeros(self.slots.frame.shape, np.float32)
        signs.flat[self.slots.pilots] = self.slots.pilot_signs
        (downs, ys), (acrosses, xs) = map(_placings, self.plane.shape)
        total, across, down = best_placing(votes, signs, xs, ys)
        spread = np.sqrt(np.square(votes[:, ::3, ::3]).mean() * len(self.slots.pilots) + 1)
        placing = Placing(tuple(downs[down]), tuple(acrosses[across]))
        return replace(self, placing=placing), float(total / spread)

    def refined(self) -> "View":
        """To a twentieth of a pixel, which is what strong texture needs."""
        view = self
        for step in _FINE_STEPS:
            steps = STEPS * view.gains()
            view = view._nudged(step, steps, transposed=False)._nudged(step, steps, transposed=True)
        return view

    def gains(self) -> Floats:
        """By what each carrier has been multiplied, as by brightening, sharpening or shrinking."""
        periods = (self._carriers() / STEPS).flat[self.slots.pilots]
        phases = np.outer(2 * np.pi * np.exp(-_LOG_GAINS).astype(np.float32), periods)
        area = self.slots.frame.rows * self.slots.frame.columns
        firsts = np.searchsorted(self.slots.pilots, area * np.arange(len(CARRIERS)))
        scores = np.add.reduceat(np.sin(phases) * self.slots.pilot_signs, firsts, axis=1)

        # One carrier alone has too few pilots. So first fit a gain that is smooth in frequency.
        slopes = np.arange(-40, 71, 2)
        level, down, across = np.ix_(np.arange(-40, 61), slopes, slopes)
        fitted = [
            (level + np.rint(down * _fineness(d) + across * _fineness(a)).astype(int) + 90).clip(
                0, len(_LOG_GAINS) - 1
            )
            for d, a in zip(_DOWN, _ACROSS, strict=True)
        ]
        totals = np.sum([scores[at, carrier] for carrier, at in enumerate(fitted)], axis=0)
        smooth = _LOG_GAINS[[at.flat[totals.argmax()] for at in fitted]]
        scores -= np.square((_LOG_GAINS[:, None] - smooth) / _GAIN_SPREAD) / 2
        return np.asarray(np.exp(_LOG_GAINS[scores.argmax(0), None, None]), np.float32)

    def present(self) -> NDArray[np.bool_]:
        """The cells that trimming has left whole, or nearly."""
        down, across = (
            np.abs(bands.starts_of(side, trim) + CELL - side / 2) <= side / 2 - CELL + 3
            for side, trim in zip(
                self.plane.shape, (self.placing.down, self.placing.across), strict=True
            )
        )
        return np.outer(down, across)

    def _carriers(self) -> Floats:
        return bands.analysed(self.plane, self.placing, _USED)[1:]

    def _nudged(self, step: float, steps: Floats, transposed: bool) -> "View":
        """The best of the nine placings around this one, along one axis."""
        fixed, moved = self.placing.down, self.placing.across
        if transposed:
            fixed, moved = moved, fixed
        half = bands.analysed_down(self.plane.T if transposed else self.plane, fixed, _USED)

        def score(trim: bands.Trim) -> float:
            found = bands.analysed_across(half, trim, _USED)
            if transposed:
                found = found.reshape(_USED, _USED, *found.shape[1:]).transpose(1, 0, 3, 2)
            periods = found.reshape(-1, *self.slots.frame.shape[1:])[1:] / steps
            phases = np.float32(2 * np.pi) * periods.flat[self.slots.pilots]
            return float((np.sin(phases) * self.slots.pilot_signs).sum())

        nudges = product((0, -step, step), repeat=2)
        best = max(((moved[0] + start, moved[1] + end) for start, end in nudges), key=score)
        return replace(self, placing=Placing(best, fixed) if transposed else Placing(fixed, best))


def _fineness(wave: int) -> float:
    return ((wave + 0.5) / (_USED - 0.5)) ** 2


def _placings(side: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Every trim of one axis, and the pixel at which each cell then starts, as (cells, trims)."""
    amounts = np.arange(-_MOST_BORDER, MOST_TRIM * side + 1)
    trims = np.stack(np.meshgrid(amounts, amounts), -1).reshape(-1, 2)
    starts = bands.starts_of(side, (trims[:, :1], trims[:, 1:])).T
    return trims, np.rint(starts).clip(0, side - 1).astype(np.int64, order="C")
