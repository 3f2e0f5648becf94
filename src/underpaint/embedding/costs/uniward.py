"""J-UNIWARD (Holub, Fridrich and Denemark, EURASIP JIS, 2014).

A coefficient's cost is the change that it makes to three wavelet bands, relative to their size.
The bands and the DCT are both separable, so that sum is two small matrix products for each block.
The window is centred on the block; the authors' code has it one pixel off (Lorch, 2023).
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from underpaint.embedding.costs.filters import Plane, filtered, in_bands
from underpaint.photos.jpeg.coefficients import DCT

# Daubechies' wavelet with 8 vanishing moments.
_LOW = np.array(
    [
        *(-0.0001174768, 0.0006754494, -0.0003917404, -0.0048703530, 0.0087460940, 0.0139810279),
        *(-0.0440882539, -0.0173693010, 0.1287474266, 0.0004724846, -0.2840155430, -0.0158291053),
        *(0.5853546837, 0.6756307363, 0.3128715909, 0.0544158422),
    ]
)
_HIGH = _LOW[::-1] * (-1) ** np.arange(1, 17)
_SIGMA = np.float32(2**-6)
_REACH = len(_LOW) - 1


def costs(samples: Plane, steps: NDArray[np.int64]) -> Plane:
    """From a decoded component in whole blocks, as (rows, columns, 8, 8)."""
    found = in_bands(samples, _REACH, lambda band: _costs(band, steps.astype(np.float32)))
    return found.reshape(len(samples) // 8, -1, 8, 8)


def _costs(band: Plane, steps: Plane) -> Plane:
    """In the shape of the band, but block after block."""
    height, width = (size - 2 * _REACH for size in band.shape)
    total = np.zeros((height // 8, width // 8, 8, 8), np.float32)
    for vertical, horizontal in ((_LOW, _HIGH), (_HIGH, _LOW), (_HIGH, _HIGH)):
        weights = filtered(band, vertical, horizontal)
        np.reciprocal(np.abs(weights, out=weights) + _SIGMA, out=weights)
        rows = _impacts(vertical) @ _windows(weights, 0).swapaxes(1, 2)
        total += _windows(rows, 2).swapaxes(1, 2) @ _impacts(horizontal).T
    return (total * steps).reshape(height, width)


def _impacts(taps: NDArray[np.float64]) -> Plane:
    """How much each of a block's 8 frequencies moves the 23 outputs that it reaches."""
    return np.abs([np.correlate(wave, taps, "full") for wave in DCT]).astype(np.float32)


def _windows(weights: Plane, axis: int) -> Plane:
    return sliding_window_view(weights, 8 + _REACH, axis)[(slice(None),) * axis + (np.s_[::8],)]
