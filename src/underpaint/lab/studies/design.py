"""The terms in which a study is written down, and the judging of its claims."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

from underpaint.lab.studies.records import Verdict

SEEDS = 3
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


@dataclass(frozen=True)
class Claim:
    """That in each pair the first is higher in ``measure``, or with ``alike`` that neither is.

    A side is a row's label or a number.
    """

    text: str
    measure: str
    pairs: Sequence[tuple[str | float, str | float]]
    alike: bool = False

    def judged(self, values: Mapping[str, float], seeds_range: float) -> Verdict:
        margin, signs = _RANGES * seeds_range, []
        for pair in self.pairs:
            first, second = (values.get(s) if isinstance(s, str) else s for s in pair)
            if first is not None and second is not None:
                sign = (first - second > margin) - (second - first > margin)
                signs.append(-abs(sign) if self.alike else sign)
        return {"text": self.text, "verdict": self._verdict(set(signs)), "signs": signs}

    def _verdict(self, signs: set[int]) -> str:
        if not signs:
            return "not measured"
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


def falling(*labels: str) -> list[tuple[str, str]]:
    return list(pairwise(labels))


def above(first: str | float, *others: str | float) -> list[tuple[str | float, str | float]]:
    return [(first, other) for other in others]


def below(first: str | float, *others: str | float) -> list[tuple[str | float, str | float]]:
    return [(other, first) for other in others]
