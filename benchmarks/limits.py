"""The most that can come back, by information theory."""

import numpy as np
from scipy.optimize import brentq
from scipy.stats import entropy

_CHANGES = np.arange(-255, 256)


def physical_limit(psnr: float) -> float:
    """Bits per colour pixel: thrice the largest entropy of an integer change of that mean square.

    The discrete Gaussian has it (Cover and Thomas, Elements of Information Theory, section 12.1).
    """

    def weights(sharpness: float) -> np.ndarray:
        return np.exp(-sharpness * _CHANGES**2)

    error = 255**2 / 10 ** (psnr / 10)
    sharpness = brentq(lambda x: np.average(_CHANGES**2, weights=weights(x)) - error, 0, 100)
    return 3 * float(entropy(weights(sharpness), base=2))


def at_best(depth: int, accuracy: float) -> float:
    """Bits per pixel: Shannon's limit for ``depth`` planes of bits read with that accuracy."""
    return depth * (1 - float(entropy([accuracy, 1 - accuracy], base=2)))
