"""An estimate of how well a steganalyser would tell a stego photo from an untouched one."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from underpaint.embedding.method import Embedding
from underpaint.photos.jpeg.history import finest_quality, was_jpeg
from underpaint.photos.photo import Photo

CURVES = Path(__file__).with_name("exposure.json")
"""Each method's measured detection error by strain, from `benchmarks/security.py`."""

_LOW_FROM, _EXPOSED_UNDER = 0.4, 0.2
_MOST_CROWDING = 0.25
_HEADLINES = {
    "low": "Hard to detect, by our estimate",
    "moderate": "It may be detected, by our estimate",
    "exposed": "The message is secret, but that it is there is not",
}


@dataclass(frozen=True)
class Exposure:
    level: Literal["low", "moderate", "exposed"]
    detection_error: float | None
    """Estimated for our best detector; a guess has 0.5. None if it is exposed in any case."""
    reason: str

    @property
    def sentence(self) -> str:
        return f"{_HEADLINES[self.level]}: {self.reason}."


def estimate(method: str, cover: Photo, done: Embedding, keyed: bool) -> Exposure:
    """``keyed`` is whether there is a password."""
    if reason := _giveaway(method, cover, done, keyed):
        return Exposure("exposed", None, reason)
    assert done.strain is not None
    curve = _curves()[method]
    # Past the last measured point, the error is taken to fall to 0 by ten times its strain.
    strains, errors = np.log([*curve["strain"], 10 * curve["strain"][-1]]), [*curve["error"], 0]
    error = round(float(np.interp(math.log(done.strain + 1e-30), strains, errors)), 2)
    reason = f"our best detector would err about {error:.0%} of the time, and a guess 50%"
    if error < _EXPOSED_UNDER:
        return Exposure("exposed", error, reason)
    return Exposure("low" if error >= _LOW_FROM else "moderate", error, reason)


def _giveaway(method: str, cover: Photo, done: Embedding, keyed: bool) -> str | None:
    """What exposes it, whatever our detectors would say."""
    if done.strain is None:
        return "anyone can find a network's changes, as `underpaint detect` does"
    if method not in _curves():
        return f"{method} leaves traces that standard detectors find"
    if not keyed:
        return "with no password, anyone who tries `underpaint reveal` finds it"
    if done.photo.jpeg is not None and finest_quality(done.photo.jpeg):
        return "at JPEG quality 99 or 100, rounding errors show any change"
    if done.crowding > _MOST_CROWDING:
        return "the cover has too little detail to hide so many changes among"
    if not done.in_own_coefficients and was_jpeg(cover):
        if done.photo.jpeg is not None:
            return "the cover was a JPEG and had to be compressed again, which shows the changes"
        return "the cover was a JPEG, so an analyst can work out its pixels and see each change"
    if done.photo.jpeg is None and _has_few_colours(cover):
        return "the cover has so few colours that each change makes a new one"
    return None


def _has_few_colours(photo: Photo) -> bool:
    """As one from a palette has, or a tinted grey one."""
    pixels = photo.pixels.reshape(-1, photo.channels)
    sample = pixels[:: len(pixels) // 50_000 + 1] @ 256 ** np.arange(photo.channels)
    return len(np.unique(sample)) <= (256 if photo.channels == 3 else 32)


@cache
def _curves() -> dict[str, dict[str, list[float]]]:
    curves: dict[str, dict[str, list[float]]] = json.loads(CURVES.read_text())
    return curves
