"""The weighted stego-image estimate of LSB replacement (Ker and Böhme, SPIE 6819, 2008)."""

import numpy as np

from underpaint.compiled import kernel
from underpaint.photos.photo import Pixels

_MODERATION = 5.0


def replaced_share(pixels: Pixels) -> float:
    """Of the samples, those whose lowest bit was replaced. It scatters about 0 for a cover."""
    sums = np.sum(
        [_sums(np.ascontiguousarray(plane)) for plane in pixels.transpose(2, 0, 1)], axis=0
    )
    return float(2 * sums[0] / sums[1]) if sums[1] else 0.0


@kernel
def _sums(plane: Pixels) -> tuple[float, float]:
    """Flipping a lowest bit moves a sample away from its neighbours' prediction, in a known way."""
    total = weights = 0.0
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
            total += float(weight * (centre - 2 * mean + corners / 4) * (2.0 * (centre & 1) - 1))
            weights += float(weight)
    return total, weights
