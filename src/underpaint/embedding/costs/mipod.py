"""MiPOD (Sedighi, Cogranne and Fridrich, IEEE TIFS 11(2), 2016): the least power for a detector.

Each sample is modelled as Gaussian, with a variance that is estimated from its neighbours.
"""

import numpy as np
from numpy.typing import NDArray

from underpaint.compiled import loop
from underpaint.embedding.costs.filters import Plane, Target, across, in_bands, mean
from underpaint.photos.photo import Pixels

_SIDE = 9
_BASIS = np.cos(np.outer(np.arange(_SIDE), np.arange(_SIDE) + 0.5) * np.pi / _SIDE)
_BASIS = (_BASIS / np.linalg.norm(_BASIS, axis=1, keepdims=True)).astype(np.float32)
_LEFT_OVER = _SIDE * (_SIDE - 1) // 2
_LEAST_VARIANCE = 0.01


def information(plane: Pixels, out: Target = None) -> Plane:
    """Fisher's, about a change: 1 / variance², smoothed."""
    return in_bands(_wiener_residual(plane), _SIDE // 2 + 3, _information, out)


def _information(residual: Plane) -> Plane:
    height, width = (size - _SIDE + 1 for size in residual.shape)
    energy = np.zeros((height, width), np.float32)
    # The model is the DCT's frequencies with u + v <= 8, so the others hold what it leaves.
    for frequency in range(1, _SIDE):
        _add_energy(across(residual, _BASIS[frequency]), _BASIS[-frequency:], energy)
    variance = (energy / np.float32(_LEFT_OVER)).clip(_LEAST_VARIANCE)
    return mean(1 / np.square(variance), 7)


@loop
def _add_energy(rows: Plane, bases: Plane, energy: Plane) -> None:
    for y in range(len(energy)):
        for taps in bases:
            for x in range(energy.shape[1]):
                total = np.float32(0)
                for shift in range(_SIDE):
                    total += taps[shift] * rows[y + shift, x]
                energy[y, x] += total * total


def _wiener_residual(plane: Pixels) -> Plane:
    """What a 2x2 Wiener filter removes. As in the authors' code, zeros lie beyond the border."""
    padded, residual = np.pad(plane, (0, 1)), np.empty(plane.shape, np.float32)
    noise = _wiener(padded, np.float32(1), residual)
    _wiener(padded, np.float32(max(noise, 1e-8)), residual)
    return residual


@loop
def _wiener(padded: NDArray[np.uint8], noise: np.float32, residual: Plane) -> float:
    """Returns the mean of the local variances."""
    total, quarter = 0.0, np.float32(0.25)
    for y in range(len(residual)):
        above, below, line = padded[y], padded[y + 1], np.float32(0)
        for x in range(residual.shape[1]):
            a, b = np.float32(above[x]), np.float32(above[x + 1])
            c, d = np.float32(below[x]), np.float32(below[x + 1])
            centre = quarter * (a + b + c + d)
            variance = quarter * (a * a + b * b + c * c + d * d) - centre * centre
            residual[y, x] = (a - centre) * noise / max(variance, noise)
            line += variance
        total += float(line)
    return total / residual.size
