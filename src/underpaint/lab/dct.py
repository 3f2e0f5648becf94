"""The orthonormal DCT-II, as matrices."""

import math

from torch import Tensor


def basis(frequencies: Tensor, positions: Tensor) -> Tensor:
    """Shape (frequencies, positions), where ``positions`` is all of 0, 1, 2 and so on."""
    size = positions[-1] + 1
    waves = (math.pi / size * frequencies[:, None] * (positions + 0.5)).cos()
    return waves * ((1 + frequencies[:, None].sign()) / size).sqrt()
