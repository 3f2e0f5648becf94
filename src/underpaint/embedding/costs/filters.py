"""Filters over planes of floats, and the banding that keeps them in the cache and on every core."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint import parallel
from underpaint.compiled import loop
from underpaint.embedding.costs.levels import Levels, store

Plane = NDArray[np.float32]
Target = Levels | None
"""Where a plane's costs go. With none they are returned as floats, which take twice the memory."""

_BAND = 128


def weighted_sums(
    plane: Plane, stride: int, offsets: NDArray[np.integer], taps: NDArray[np.floating], out: Plane
) -> Plane:
    """out[y, x] = Σ taps[k]·plane.flat[y·stride + offsets[k] + x]"""
    # In fours, so that a sum is stored a quarter as often. Those that fill up weigh nothing.
    count = -(-len(taps) // 4) * 4
    starts, weights = np.zeros(count, np.uint64), np.zeros(count, np.float32)
    starts[: len(taps)], weights[: len(taps)] = offsets, taps
    _weighted_sums(plane.ravel(), np.uint64(stride), starts, weights, out)
    return out


@loop
def _weighted_sums(
    flat: Plane, stride: np.uint64, starts: NDArray[np.uint64], weights: Plane, out: Plane
) -> None:
    """Its indices are unsigned, or numba would check each for a negative one."""
    for y in range(np.uint64(out.shape[0])):
        for k in range(0, len(weights), 4):
            a, b = y * stride + starts[k], y * stride + starts[k + 1]
            c, d = y * stride + starts[k + 2], y * stride + starts[k + 3]
            p, q, r, s = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
            for x in range(np.uint64(out.shape[1])):
                total = p * flat[a + x] + q * flat[b + x] + r * flat[c + x] + s * flat[d + x]
                out[y, x] = out[y, x] + total if k else total


def across(plane: Plane, taps: NDArray[np.floating]) -> Plane:
    """The valid part of each row's correlation with ``taps``."""
    height, width = plane.shape
    out = np.empty((height, width - len(taps) + 1), np.float32)
    return weighted_sums(plane, width, np.arange(len(taps)), taps, out)


def down(plane: Plane, taps: NDArray[np.floating]) -> Plane:
    """The valid part of each column's correlation with ``taps``."""
    height, width = plane.shape
    out = np.empty((height - len(taps) + 1, width), np.float32)
    return weighted_sums(plane, width, width * np.arange(len(taps)), taps, out)


def filtered(
    plane: Plane, vertical: NDArray[np.floating], horizontal: NDArray[np.floating]
) -> Plane:
    """The valid part of the correlation with a separable kernel."""
    return across(down(plane, vertical), horizontal)


def mean(plane: Plane, side: int) -> Plane:
    """Of each window that fits. Not by running sums, which a huge cost would leave its error in."""
    return filtered(plane, *[np.full(side, 1 / side)] * 2)


def in_bands(
    plane: NDArray[np.generic], reach: int, work: Callable[[Plane], Plane], out: Target
) -> NDArray[Any]:
    """``work`` on the plane mirrored outward by ``reach``, which it must take off again."""
    out, band = np.empty(plane.shape, np.float32) if out is None else out, _BAND

    def one(index: int) -> None:
        top, bottom = index * band - reach, min((index + 1) * band, len(plane)) + reach
        beyond = (max(0, -top), max(0, bottom - len(plane)))
        rows = np.pad(plane[max(0, top) : bottom], (beyond, (reach, reach)), "symmetric")
        store(work(np.ascontiguousarray(rows, np.float32)), out[index * band :][:band])

    list(parallel.each(one, -(-len(plane) // band)))
    return out
