"""Costs as the top half of their floats: steps of under 1%, and few enough to tabulate."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Levels = NDArray[np.uint16]


def costs_of(levels: Levels) -> NDArray[np.float64]:
    return (levels.astype(np.uint32) << 16).view(np.float32).astype(np.float64)


def store(costs: NDArray[np.float32], target: NDArray[Any]) -> None:
    """As floats or as levels, whichever ``target`` holds."""
    target[...] = costs.view("<u2")[..., 1::2] if target.dtype == np.uint16 else costs
