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


@dataclass(frozen=True)
class Exposure:
    level: Literal["low", "moderate", "exposed"]
    detection_error: float | None
    """Estimated for our best detector; a guess has 0.5. None if it is exposed in any case."""
    reason: str


def estimate(method: str, cover: Photo, done: Embedding, own_model: bool) -> Exposure:
    if done.strain is None:
        how = "by their statistics" if own_model else "with `underpaint detect`"
        return Exposure("exposed", None, f"anyone can find a network's changes {how}")
    if method not in _curves():
        return Exposure("exposed", None, f"{method} leaves traces that standard detectors find")
    if done.photo.jpeg is None and was_jpeg(cover):
        reason = "the cover was a JPEG, so an analyst can work out its pixels and see each change"
        return Exposure("exposed", None, reason)
    if done.photo.jpeg is not None and finest_quality(done.photo.jpeg):
        return Exposure(
            "exposed", None, "at JPEG quality 99 or 100, rounding errors show any change"
        )
    curve = _curves()[method]
    # Past the last measured point, the error is taken to fall to 0 by ten times its strain.
    strains, errors = np.log([*curve["strain"], 10 * curve["strain"][-1]]), [*curve["error"], 0]
    error = round(float(np.interp(math.log(done.strain + 1e-30), strains, errors)), 2)
    reason = f"our best detector would err about {error:.0%} of the time, and a guess 50%"
    if error < _EXPOSED_UNDER:
        return Exposure("exposed", error, reason)
    return Exposure("low" if error >= _LOW_FROM else "moderate", error, reason)


@cache
def _curves() -> dict[str, dict[str, list[float]]]:
    curves: dict[str, dict[str, list[float]]] = json.loads(CURVES.read_text())
    return curves
