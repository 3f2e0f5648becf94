"""The shipped detectors, and their verdict on one photo."""

import json
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from underpaint.analysis.ensemble import Ensemble
from underpaint.embedding.network import receiver as networks
from underpaint.embedding.robust import receiver as frames
from underpaint.embedding.syndrome import receiver as syndromes
from underpaint.photos.jpeg.cover import read_coefficients
from underpaint.photos.jpeg.history import compressed_twice
from underpaint.photos.photo import Photo

SHIPPED = Path(__file__).parent / "shipped"
LEAST_SIDE = 128
WINDOW = 256
DISSENT = 0.05
"""On a photo unlike any that they learned from, the learners scatter. An alarm needs 95%."""

_CERTAIN = 10.0
_WINDOWS_A_SIDE = 3
_MOST_JPEG_SIDE = 1536
_SIGNS = {
    "header": "the header of Underpaint's networks",
    "pilots": "the pilots of Underpaint's robust method",
    "open": "a message that needs no password",
    "lsb": "replaced lowest bits",
    "colour": "added noise",
    "grey": "added noise",
    "jpeg": "unusual JPEG coefficients",
}
_SPECIFIC = {"header", "pilots", "open", "lsb"}
"""The others are learned, and what they learned does not hold for every source of photos."""


@dataclass(frozen=True)
class Finding:
    verdict: Literal["stego", "suspicious", "nothing found", "cannot tell"]
    score: float | None
    """The highest of the scores."""
    scores: dict[str, float]
    """By detector: 0 for a typical untouched photo, and 1 at the alarm."""
    reason: str


def examine(photo: Photo) -> Finding:
    from underpaint.analysis.weighted_stego import replaced_share

    statistics, described = {}, features(photo)
    if not isinstance(described, str):
        kind, values = described
        statistics = {} if kind == "jpeg" else {"lsb": replaced_share(photo.pixels)}
        statistics[kind] = float(_ensemble(kind).scores([values], DISSENT)[0])
    scores = {name: round(_scaled(name, value), 3) for name, value in statistics.items()}
    # No photo has a header, or pilots, by chance.
    certain = max([_CERTAIN, *scores.values()])
    if photo.jpeg is None and networks.find(photo):
        scores = {"header": certain, **scores}
    elif syndromes.is_open(photo):
        scores = {"open": certain, **scores}
    elif frames.is_marked(photo):
        scores = {"pilots": certain, **scores}
    if not scores:
        return Finding("cannot tell", None, scores, str(described))
    alarms = [name for name, score in scores.items() if score >= 1]
    score, reason = max(scores.values()), "; ".join(_SIGNS[name] for name in alarms)
    if set(alarms) & _SPECIFIC:
        return Finding("stego", score, scores, reason)
    return Finding("suspicious" if alarms else "nothing found", score, scores, reason)


def features(photo: Photo) -> tuple[str, NDArray[np.float32]] | str:
    """The kind of photo and what its ensemble reads, or why none can. A large one is sampled."""
    from underpaint.analysis import dctr, rich_model

    if min(photo.pixels.shape[:2]) < LEAST_SIDE:
        return f"it is under {LEAST_SIDE} pixels a side"
    if photo.jpeg is not None:
        if (jpeg := read_coefficients(photo)) is None:
            return "it is an unusual kind of JPEG"
        if compressed_twice(jpeg):
            return "it was compressed twice, which these detectors would take for a message"
        sizes = jpeg.frame.height, jpeg.frame.width
        top, left = (max(0, size - _MOST_JPEG_SIDE) // 2 for size in sizes)
        return "jpeg", dctr.of_component(jpeg.cropped(top, left, _MOST_JPEG_SIDE), 0)
    corners = product(_starts(photo.pixels.shape[0]), _starts(photo.pixels.shape[1]))
    found = [rich_model.features(photo.cropped(*corner, WINDOW).pixels) for corner in corners]
    return "colour" if photo.channels == 3 else "grey", np.mean(found, axis=0)


def _starts(size: int) -> list[int]:
    count = max(1, min(_WINDOWS_A_SIDE, size // WINDOW))
    return [max(0, (2 * n + 1) * size // (2 * count) - WINDOW // 2) for n in range(count)]


def _scaled(name: str, statistic: float) -> float:
    typical, alarm = _calibration()[name]
    return (statistic - typical) / (alarm - typical)


@cache
def _calibration() -> dict[str, tuple[float, float]]:
    levels = json.loads((SHIPPED / "calibration.json").read_text())["detectors"]
    return {name: (each["typical"], each["alarm"]) for name, each in levels.items()}


@cache
def _ensemble(kind: str) -> Ensemble:
    return Ensemble.load(SHIPPED / f"{kind}.npz")
