"""The optimal simulator: the changes that an ideal code would make. They carry no message.

At the least distortion for a payload, change e of a sample has a chance proportional to
exp(-λ·cost(e)), and the entropies of all the samples add up to the payload. No code does better,
so this is also the bound by which the trellis codes are judged.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def chances(nats: Floats) -> Floats:
    """Of each change, from λ·cost with shape (..., changes). An infinite cost is a wet sample."""
    odds = np.exp(-nats)
    return np.asarray(odds / (1 + odds.sum(-1, keepdims=True)))


def entropy(changed: Floats) -> Floats:
    """In bits, of each sample, from its chances of each change."""
    every = np.concatenate([changed, 1 - changed.sum(-1, keepdims=True)], axis=-1)
    return np.asarray(-(every * np.log2(every.clip(1e-300))).sum(-1))


def multiplier(carried: Callable[[float], float], bits: float) -> float:
    """The λ at which ``carried``, which falls as λ rises, is ``bits``."""
    low, high = -60.0, 60.0
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if carried(math.exp(middle)) > bits else (low, middle)
    return math.exp(low)


def optimal_chances(costs: Floats, bits: float) -> Floats:
    """``costs`` has shape (..., changes): one for a binary code; +1 and -1 for a ternary one."""
    return chances(costs * multiplier(lambda x: entropy(chances(x * costs)).sum(), bits))


def simulate(costs: Floats, bits: float, rng: "np.random.Generator") -> NDArray[np.int8]:
    """A change of 0, +1 or -1 for each sample, as if ``bits`` were hidden."""
    bounds = optimal_chances(costs, bits).cumsum(-1)
    draws = rng.random(bounds.shape[:-1])
    return np.select([draws < bounds[..., 0], draws < bounds[..., -1]], [1, -1]).astype(np.int8)


def most_bits(costs: Floats, distortion: float) -> float:
    """The rate-distortion bound: the most that changes of this total cost can carry."""
    finite = np.where(np.isfinite(costs), costs, 0)
    scale = multiplier(lambda x: (chances(x * costs) * finite).sum(), distortion)
    return float(entropy(chances(scale * costs)).sum())
