"""Filters over planes of floats, and the banding that keeps them in the cache and on every core."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint import parallel
from underpaint.compiled import kernel
from underpaint.embedding.costs.levels import Levels, store

Plane = NDArray[np.float32]
Target = Levels | None
"""Where a plane's costs go. With none they are returned as floats, which take twice the memory."""

_BAND = 128


@kernel
def across(plane: Plane, taps: NDArray[np.float32], out: Plane) -> Plane:
    """Correlate each row with ``taps``, as far as ``out`` is wide."""
    for y in range(len(out)):
        row = out[y]
        row.fill(0)
        for shift in range(len(taps)):
            add_scaled(row, plane[y, shift:], taps[shift])
    return out


@kernel
def down(plane: Plane, taps: NDArray[np.float32], out: Plane) -> Plane:
    """Correlate each column with ``taps``, as far as ``out`` is high."""
    for y in range(len(out)):
        row = out[y]
        row.fill(0)
        for shift in range(len(taps)):
            add_scaled(row, plane[y + shift], taps[shift])
    return out


@kernel
def add_scaled(total: NDArray[np.float32], row: NDArray[np.float32], weight: np.float32) -> None:
    for x in range(len(total)):
        total[x] += weight * row[x]


def filtered(
    plane: Plane, vertical: NDArray[np.floating], horizontal: NDArray[np.floating]
) -> Plane:
    """The valid part of the correlation with a separable kernel."""
    height, width = plane.shape[0] - len(vertical) + 1, plane.shape[1] - len(horizontal) + 1
    rows = down(plane, vertical.astype(np.float32), np.empty((height, plane.shape[1]), np.float32))
    return across(rows, horizontal.astype(np.float32), np.empty((height, width), np.float32))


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
