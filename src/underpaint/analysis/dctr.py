"""DCTR (Holub and Fridrich, IEEE TIFS 10(2), 2015): histograms of a JPEG's undecimated DCT.

There is one for each of the 64 modes at each of the 25 places in a block that symmetry leaves.
"""

import numpy as np
from numpy.typing import NDArray

from underpaint.compiled import kernel
from underpaint.embedding.costs.filters import Plane, across
from underpaint.photos.jpeg.coefficients import DCT, Coefficients

_BINS = 5
_FIELD = 12
"""The five counts of a column share one integer, which so holds this many bits of each."""
_STRIP = 8 * ((1 << _FIELD) - 1)
_FOLDED = np.eye(5)[[0, 1, 2, 3, 4, 3, 2, 1]]
_STEP_AT_QUALITY_50 = 8 / 57.625
"""The paper's step, over the mean of the standard table of that quality."""


def features(jpeg: Coefficients) -> NDArray[np.float32]:
    """The paper's 8,000 of the brightness, then their mean over any other components."""
    first, *others = (of_component(jpeg, component) for component in range(len(jpeg.steps)))
    return np.concatenate([first, np.mean(others, axis=0) if others else 0 * first])


def of_component(jpeg: Coefficients, component: int) -> NDArray[np.float32]:
    step = float(np.clip(_STEP_AT_QUALITY_50 * jpeg.steps[component].mean(), 0.2, 100))
    return histograms(jpeg.samples(component), step).ravel().astype(np.float32)


def histograms(samples: Plane, step: float) -> NDArray[np.float64]:
    """Shape (8, 8, 5, 5, 5): the mode, the place, and the size in steps. Each sums to 1."""
    height = len(samples) - 7
    counts, basis = np.zeros((8, 8, 8, 8, _BINS)), DCT.astype(np.float32)
    for frequency, taps in enumerate(basis):
        rows = across(samples, taps / np.float32(step))
        for top in range(0, height, _STRIP):
            _count(rows[top : top + _STRIP + 7], basis, counts[:, frequency])
    folded = np.einsum("uvyxn,ya,xb->uvabn", counts, _FOLDED, _FOLDED, optimize=True)
    return np.asarray(folded / folded.sum(-1, keepdims=True).clip(1))


@kernel
def _count(rows: Plane, basis: Plane, counts: NDArray[np.float64]) -> None:
    width = rows.shape[1]
    packed = np.empty(width, np.int64)
    for frequency in range(8):
        for phase in range(8):
            packed.fill(0)
            for y in range(phase, len(rows) - 7, 8):
                for x in range(width):
                    total = np.float32(0)
                    for shift in range(8):
                        total += basis[frequency, shift] * rows[y + shift, x]
                    size = np.int32(min(abs(total) + np.float32(0.5), np.float32(_BINS - 1)))
                    packed[x] += 1 << _FIELD * size
            for x in range(width):
                for level in range(_BINS):
                    count = packed[x] >> _FIELD * level & (1 << _FIELD) - 1
                    counts[frequency, phase, x & 7, level] += count
