"""HILL (Li, Wang, Huang and Li, ICIP 2014): one high-pass filter, then two low-pass ones."""

import numpy as np

from underpaint.embedding.costs.filters import Plane, Target, filtered, in_bands, mean
from underpaint.photos.photo import Pixels

_SECOND_DIFFERENCE = np.array([0.5, -1, 0.5])
"""Down and across, it makes the KB kernel over 4."""
_FLAT = np.finfo(np.float32).eps


def costs(plane: Pixels, out: Target = None) -> Plane:
    return in_bands(plane, 1 + 1 + 7, _costs, out)


def _costs(band: Plane) -> Plane:
    residual = filtered(band, _SECOND_DIFFERENCE, _SECOND_DIFFERENCE)
    texture = mean(np.abs(residual, out=residual), 3)
    return mean(np.reciprocal(texture.clip(_FLAT, out=texture), out=texture), 15)
