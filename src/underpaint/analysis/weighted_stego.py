"""The weighted stego-image estimate of LSB replacement (Ker and Böhme, SPIE 6819, 2008)."""

import numpy as np
from numpy.typing import NDArray

from underpaint.compiled import kernel
from underpaint.photos.photo import Pixels

_MODERATION = 5.0
_BAND = 8
_QUANTILE = 0.35


def replaced_share(pixels: Pixels) -> float:
    """Of the samples, those whose lowest bit was replaced. It scatters about 0 for a cover.

    A flat area that flickers between 2n and 2n + 1 looks replaced, but only at its own brightness.
    So there is an estimate for each colour and band of brightness, and this is one below their
    median. It runs a little low.
    """
    planes = (np.ascontiguousarray(plane) for plane in pixels.transpose(2, 0, 1))
    totals, weights = np.concatenate([*map(_sums, planes)]).T
    if not (used := weights > 0).any():
        return 0.0
    estimates, shares = 2 * totals[used] / weights[used], weights[used] ** 0.25
    return float(np.quantile(estimates, _QUANTILE, weights=shares, method="inverted_cdf"))


@kernel
def _sums(plane: Pixels) -> NDArray[np.float64]:
    """Flipping a lowest bit moves a sample away from its neighbours' prediction, in a known way."""
    sums = np.zeros((256 // _BAND, 2))
    for y in range(1, len(plane) - 1):
        above, row, below = plane[y - 1], plane[y], plane[y + 1]
        for x in range(len(row) - 2):
            north, south = np.float32(above[x + 1]), np.float32(below[x + 1])
            west, east, centre = np.float32(row[x]), np.float32(row[x + 2]), row[x + 1]
            corners = np.float32(above[x]) + above[x + 2] + below[x] + below[x + 2]
            mean = (north + south + west + east) / 4
            variance = (north**2 + south**2 + west**2 + east**2) / 4 - mean**2
            # Where the photo is clipped, its samples lie to one side of their prediction.
            weight = (2 < mean < 253) / (_MODERATION + variance)
            flipped = (centre - 2 * mean + corners / 4) * (2.0 * (centre & 1) - 1)
            sums[centre // _BAND, 0] += weight * flipped
            sums[centre // _BAND, 1] += weight
    return sums
