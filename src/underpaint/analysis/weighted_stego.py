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
    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1))
    totals, weights = np.concatenate([_sums(planes, n) for n in range(len(planes))]).T
    if not (used := weights > 0).any():
        return 0.0
    estimates, shares = 2 * totals[used] / weights[used], weights[used] ** 0.25
    return float(np.quantile(estimates, _QUANTILE, weights=shares, method="inverted_cdf"))


@kernel
def _sums(planes: Pixels, colour: int) -> NDArray[np.float64]:
    """Flipping a lowest bit moves a sample away from its neighbours' prediction, in a known way.

    The other colours share most of its detail and none of its flips, so they are taken off first.
    """
    colours, height, width = planes.shape
    sums, rows = np.zeros((256 // _BAND, 2)), np.zeros((3, width), np.float32)
    for y in range(height):
        above, row, below = rows[(y + 1) % 3], rows[(y + 2) % 3], rows[y % 3]
        for x in range(width):
            below[x] = planes[colour, y, x]
            if colours == 3:
                below[x] -= 0.5 * planes[colour - 1, y, x] + 0.5 * planes[colour - 2, y, x]
        for x in range(width - 2 if y > 1 else 0):
            north, south, west, east = above[x + 1], below[x + 1], row[x], row[x + 2]
            corners = above[x] + above[x + 2] + below[x] + below[x + 2]
            mean = (north + south + west + east) / 4
            variance = (north**2 + south**2 + west**2 + east**2) / 4 - mean**2
            sample = planes[colour, y - 1, x + 1]
            # Where the photo is clipped, its samples lie to one side of their prediction.
            weight = (1 < sample < 254) / (_MODERATION + variance)
            flipped = (row[x + 1] - 2 * mean + corners / 4) * (2.0 * (sample & 1) - 1)
            sums[sample // _BAND, 0] += weight * flipped
            sums[sample // _BAND, 1] += weight
    return sums
