"""J-UNIWARD (Holub, Fridrich and Denemark, EURASIP JIS, 2014).

A coefficient's cost is the change that it makes to three wavelet bands, relative to their size.
The bands and the DCT are both separable, so that sum is two small matrix products for each block.
The window is centred on the block; the authors' code has it one pixel off (Lorch, 2023).
"""

import numpy as np
from numpy.typing import NDArray

from underpaint.embedding.costs.filters import Plane, across, down, in_bands, weighted_sums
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
_WINDOW = np.arange(8 + _REACH)
_LOW_IMPACTS, _HIGH_IMPACTS = np.abs(
    [[np.correlate(wave, taps, "full") for wave in DCT] for taps in _FILTERS], dtype=np.float32
)
"""For each filter, how each of a block's 8 frequencies moves the 23 outputs that it reaches."""


def costs(samples: Plane, steps: NDArray[np.int64]) -> Plane:
    """From a decoded component in whole blocks, as (rows, columns, 8, 8)."""
    found = in_bands(samples, _REACH, lambda band: _costs(band, steps.astype(np.float32)), None)
    return found.reshape(len(samples) // 8, -1, 8, 8)


def _costs(band: Plane, steps: Plane) -> Plane:
    """In the shape of the band, but block after block."""
    height, width = (size - 2 * _REACH for size in band.shape)
    low, high = (down(band, taps) for taps in _FILTERS)
    # Two of the bands have the same filter across, so they are added before that sum.
    sums = _sums_down(across(low, _HIGH), _LOW_IMPACTS)
    sums += _sums_down(across(high, _HIGH), _HIGH_IMPACTS)
    total = _sums_across(sums, _HIGH_IMPACTS)
    total += _sums_across(_sums_down(across(high, _LOW), _HIGH_IMPACTS), _LOW_IMPACTS)
    total *= steps.T[:, :, None, None]
    return total.transpose(2, 3, 1, 0).reshape(height, width)


def _sums_down(wavelet: Plane, impacts: Plane) -> Plane:
    """Of the inverse sizes, as (u, row of blocks, x). It overwrites ``wavelet``."""
    np.abs(wavelet, out=wavelet)
    wavelet += _SIGMA
    np.divide(1, wavelet, out=wavelet)
    height, width = wavelet.shape
    sums = np.empty((8, (height - _REACH) // 8, width), np.float32)
    for taps, out in zip(impacts, sums, strict=True):
        weighted_sums(wavelet, 8 * width, width * _WINDOW, taps, out)
    return sums


def _sums_across(sums: Plane, impacts: Plane) -> Plane:
    """As (v, u, row of blocks, column of blocks)."""
    lines = sums.reshape(-1, sums.shape[2])
    columns = (lines.shape[1] - _REACH) // 8
    # By its place in a block, so that the sums run over blocks, which then lie side by side.
    phases = np.empty((len(lines), 8, columns + 2), np.float32)
    for phase in range(8):
        part = lines[:, phase::8]
        phases[:, phase, : part.shape[1]] = part
    offsets = _WINDOW % 8 * (columns + 2) + _WINDOW // 8
    total = np.empty((8, len(lines), columns), np.float32)
    for taps, out in zip(impacts, total, strict=True):
        weighted_sums(phases, phases[0].size, offsets, taps, out)
    return total.reshape(8, 8, -1, columns)
