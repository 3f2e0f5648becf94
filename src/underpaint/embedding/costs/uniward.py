"""J-UNIWARD (Holub, Fridrich and Denemark, EURASIP JIS, 2014).

A coefficient's cost is the change that it makes to three wavelet bands, relative to their size.
The bands and the DCT are both separable, so that sum is two small matrix products for each block.
The window is centred on the block; the authors' code has it one pixel off (Lorch, 2023).
"""

import numpy as np
from numpy.typing import NDArray

from underpaint.compiled import kernel
from underpaint.embedding.costs.filters import Plane, add_scaled, filtered, in_bands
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
_FILTERS = (_LOW, _HIGH)
_REACH = len(_LOW) - 1
_WINDOW = 8 + _REACH
_IMPACTS = np.array([[np.correlate(wave, f, "full") for wave in DCT] for f in _FILTERS])
"""For each filter, how each of a block's 8 frequencies moves the 23 outputs that it reaches."""
_IMPACTS = np.abs(_IMPACTS).astype(np.float32)


def costs(samples: Plane, steps: NDArray[np.int64]) -> Plane:
    """From a decoded component in whole blocks, as (rows, columns, 8, 8)."""
    found = in_bands(samples, _REACH, lambda band: _costs(band, steps.astype(np.float32)), None)
    return found.reshape(len(samples) // 8, -1, 8, 8)


def _costs(band: Plane, steps: Plane) -> Plane:
    """In the shape of the band, but block after block."""
    height, width = (size - 2 * _REACH for size in band.shape)
    total = np.zeros((height // 8, width // 8, 8, 8), np.float32)
    for vertical, horizontal in ((0, 1), (1, 0), (1, 1)):
        wavelet = filtered(band, _FILTERS[vertical], _FILTERS[horizontal])
        _add_changes(wavelet, _IMPACTS[vertical], _IMPACTS[horizontal], total)
    return (total * steps).reshape(height, width)


@kernel
def _add_changes(wavelet: Plane, down: Plane, across: Plane, total: Plane) -> None:
    for row in wavelet:
        for x in range(len(row)):
            row[x] = np.float32(1) / (abs(row[x]) + _SIGMA)
    rows, columns, _, _ = total.shape
    summed, sums = np.empty(wavelet.shape[1], np.float32), np.empty(columns, np.float32)
    # By its place in a block, so that the sums across run over blocks, which lie side by side.
    phases = np.zeros((8, columns + 3), np.float32)
    for block_row in range(rows):
        for u in range(8):
            summed.fill(0)
            for shift in range(_WINDOW):
                add_scaled(summed, wavelet[8 * block_row + shift], down[u, shift])
            for x in range(len(summed)):
                phases[x & 7, x >> 3] = summed[x]
            for v in range(8):
                sums.fill(0)
                for shift in range(_WINDOW):
                    add_scaled(sums, phases[shift & 7, shift >> 3 :], across[v, shift])
                for column in range(columns):
                    total[block_row, column, u, v] += sums[column]
