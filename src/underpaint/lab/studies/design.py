"""The terms in which a study is written down, and the judging of its claims."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

from underpaint.lab.studies.records import Verdict

SEEDS = 3
_MATCHED_DECIBELS = 0.3
_RANGES = 2
"""With three seeds, twice their range is close to Student's test at the 90% level."""


@dataclass(frozen=True)
class Variant:
    """A row: one of `recipes/studies` with some keys changed, and what the paper printed for it."""

    label: str
    recipe: str
    keys: Mapping[str, Any] = field(default_factory=dict)
    paper: Sequence[float | None] = ()
    """In the order of the study's measures, and in the units that tables show."""
    baseline: bool = False
    ones: float | Literal["varied"] = 0.5
    bpp: float | None = None
    """With this, ``recipe`` names a shipped method instead, which hides a message of this size."""
    analyst: Mapping[str, Any] = field(default_factory=dict)
    """The keys that the analyst gets wrong, in training a model to train the detectors on."""


Side = str | float | tuple[str, ...]
"""A row's label, a number, or several labels that stand for the highest of their rows."""

Rows = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Claim:
    """That in each pair the first is higher in ``measure``, or with ``alike`` that neither is."""

    text: str
    measure: str
    pairs: Sequence[tuple[Side, Side]]
    alike: bool = False
    matched: bool = False
    """Whether the rows should have one PSNR. A lead won with more distortion is then void."""

    def judged(self, rows: Rows, seeds_range: float) -> Verdict:
        margin, signs, whole = _RANGES * seeds_range, [], True
        for pair in self.pairs:
            lead = _lead(rows, pair, self.measure)
            if math.isnan(lead):
                whole = False
                continue
            sign = (lead > margin) - (lead < -margin)
            if not (self.matched and sign * _lead(rows, pair, "psnr") < -_MATCHED_DECIBELS):
                signs.append(-abs(sign) if self.alike else sign)
        verdict = self._verdict(set(signs))
        verdict += " in part" * (verdict == "held" and not whole)
        return {"text": self.text, "verdict": verdict, "signs": signs}

    def _verdict(self, signs: set[int]) -> str:
        if not signs:
            return "not comparable"
        if -1 in signs:
            return "did not hold"
        if signs == {1} or self.alike:
            return "held"
        return "held in part" if 1 in signs else "within the spread"


@dataclass(frozen=True)
class Study:
    title: str
    source: str
    measures: Sequence[str]
    rows: Sequence[Variant]
    claims: Sequence[Claim] = ()
    figures: Sequence[Literal["curve", "depths", "spectrum", "frequency_weights", "example"]] = ()
    elsewhere: bool = False
    """Whether it is run on each of the other folders, instead of the main test photos."""
    slow_measures: tuple[Literal["vgg", "inception"], ...] = ("vgg",)
    """Those that its tests take. Studies that agree in this share their tests."""
    detectors: tuple[str, ...] = ()
    """With these, its tests are steganalysis. Its ranges are then over splits, not seeds."""


def _lead(rows: Rows, pair: tuple[Side, Side], measure: str) -> float:
    def value(side: Side) -> float:
        if isinstance(side, tuple):
            return max(map(value, side))
        return rows[side].get(measure, math.nan) if isinstance(side, str) else side

    return value(pair[0]) - value(pair[1])


def falling(*labels: str) -> list[tuple[str, str]]:
    return list(pairwise(labels))


def above(first: Side, *others: Side) -> list[tuple[Side, Side]]:
    return [(first, other) for other in others]


def below(first: Side, *others: Side) -> list[tuple[Side, Side]]:
    return [(other, first) for other in others]
