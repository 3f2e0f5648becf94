"""SCRMQ1 (Goljan, Fridrich and Cogranne, WIFS 2014): histograms of a photo's noise residuals.

Its spatial part, SRMQ1, counts runs of four residuals within a colour. Its colour part, CRMQ1,
counts the three colours' residuals at one pixel. A submodel takes one residual ("spam"), or the
least and the greatest of several ("minmax").
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from underpaint.analysis import srm
from underpaint.compiled import kernel
from underpaint.photos.photo import Pixels

Features = NDArray[np.float32]

_RUN_LIMIT, _COLOUR_LIMIT = 2, 3


class _Family(NamedTuple):
    """Residuals of one kind, by their places in `srm.kernels`."""

    kernels: list[int]
    mirror: list[int]
    """Of each, the one that does down a column what it does along a row."""
    submodels: dict[str, list[list[int]]]
    """The sets scanned along rows. A name ending in h has a twin with the scans swapped."""


def _turned(members: list[int], count: int) -> list[list[int]]:
    return [[(m + turn * count // 4) % count for m in members] for turn in range(4)]


_N, _NE, _E, _SE, _S, _SW, _W, _NW = range(8)
_COMPASS = {
    "spam14h": [[_E]],
    "minmax22h": [[_E, _W]],
    "minmax34h": [[_W, _N, _E], [_W, _S, _E]],
    "minmax24": _turned([_E, _N], 8),
    "minmax41": [[_N, _E, _S, _W]],
    "minmax34": _turned([_E, _N, _NE], 8),
    "minmax48h": [[_E, _N, _NE, _NW], [_W, _N, _NW, _NE], [_E, _S, _SE, _SW], [_W, _S, _SW, _SE]],
    "minmax54": _turned([_E, _N, _NE, _NW, _SE], 8),
}
_COMPASS_MIRROR = [_E, _NE, _N, _NW, _W, _SW, _S, _SE]
_V, _M, _H, _D = range(4)
_LINES = {
    "spam12h": [[_H]],
    "minmax21": [[_H, _V]],
    "minmax41": [[_H, _V, _D, _M]],
    "minmax32": [[_H, _V, _D], [_H, _V, _M]],
    "minmax24h": [[_H, _D], [_H, _M]],
}
_UP, _LEFT, _DOWN, _RIGHT = range(4)
_EDGES = {
    "spam14h": [[_UP], [_DOWN]],
    "minmax22h": [[_UP, _DOWN]],
    "minmax24": _turned([_UP, _LEFT], 4),
    "minmax41": [[_UP, _LEFT, _DOWN, _RIGHT]],
}
_FAMILIES = {
    "s1": _Family([*range(8)], _COMPASS_MIRROR, _COMPASS),
    "s2": _Family([*range(8, 12)], [_H, _M, _V, _D], _LINES),
    "s3": _Family([*range(12, 20)], _COMPASS_MIRROR, _COMPASS),
    "s3x3": _Family([*range(21, 25)], [_LEFT, _UP, _RIGHT, _DOWN], _EDGES),
    "s5x5": _Family([*range(26, 30)], [_LEFT, _UP, _RIGHT, _DOWN], _EDGES),
    "kb": _Family([20], [0], {"spam11": [[0]]}),
    "kv": _Family([25], [0], {"spam11": [[0]]}),
}


def features(pixels: Pixels) -> Features:
    """18,157 for a colour photo, and for a grey one the 12,753 of SRMQ1."""
    return np.concatenate(list(submodels(pixels).values()), dtype=np.float32)


def submodels(pixels: Pixels) -> dict[str, NDArray[np.float64]]:
    """Each sums to 1. Those of the colour part have names that end in c."""
    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1), np.int16)
    found: dict[str, NDArray[np.float64]] = {}
    for name, family in _FAMILIES.items():
        found |= {
            f"{name}_{kind}": counts / counts.sum() for kind, counts in _counted(planes, family)
        }
    return dict(sorted(found.items(), key=lambda item: item[0].endswith("c")))


def _counted(
    planes: NDArray[np.int16], family: _Family
) -> Iterator[tuple[str, NDArray[np.number]]]:
    taps = srm.kernels()[family.kernels]
    taps = taps if taps[:, [0, -1]].any() else taps[:, 1:-1, 1:-1]
    residuals = np.stack([_residuals(planes, each.astype(np.int16)) for each in taps])

    @cache
    def scans(members: frozenset[int]) -> tuple[NDArray[np.float64], ...]:
        """Along rows, down columns, and across colours. A greatest counts as a negated least."""
        chosen, counts = residuals[sorted(members)], np.zeros((3, 625), np.uint32)
        for extreme in [chosen[0]] if len(chosen) == 1 else [chosen.min(0), -chosen.max(0)]:
            _count(extreme, counts)
        return tuple(counts / counts.sum(1, keepdims=True).clip(1))

    for kind, sets in family.submodels.items():
        own = [scans(frozenset(members)) for members in sets]
        mirrored = [scans(frozenset(family.mirror[m] for m in members)) for members in sets]
        signless, stem = kind.startswith("spam"), kind.removesuffix("h")
        for name, scan in {kind: 0, f"{stem}v": 1}.items() if stem != kind else [(kind, 0)]:
            runs = sum(a[scan] + b[1 - scan] for a, b in zip(own, mirrored, strict=True))
            yield name, np.bincount(_classes(_RUN_LIMIT, 4, signless), runs)
        if len(planes) == 3:
            triples = np.sum([each[2] for each in own + mirrored], axis=0)[:343]
            yield f"{kind}c", np.bincount(_classes(_COLOUR_LIMIT, 3, signless), triples)


@cache
def _classes(limit: int, length: int, signless: bool) -> NDArray[np.intp]:
    """Of each tuple. One is merged with its reversal and, if signs mean nothing, its negation."""
    tuples = np.array(list(product(range(2 * limit + 1), repeat=length)))
    alike = [tuples, tuples[:, ::-1]]
    alike += [2 * limit - each for each in alike] * signless
    numbers = np.array(alike) @ (2 * limit + 1) ** np.arange(length)
    return np.unique(numbers.min(0), return_inverse=True)[1]


@kernel
def _residuals(planes: NDArray[np.int16], taps: NDArray[np.int16]) -> NDArray[np.int8]:
    """Over the centre tap's size, rounded away from zero at a half, and clipped to ±3."""
    side, step = len(taps), -taps[len(taps) // 2, len(taps) // 2]
    colours, height, width = len(planes), planes.shape[1] - side + 1, planes.shape[2] - side + 1
    found, row = np.empty((colours, height, width), np.int8), np.empty(width, np.int16)
    one, two, three = (
        np.int16((step + 1) // 2),
        np.int16((3 * step + 1) // 2),
        np.int16((5 * step + 1) // 2),
    )
    for colour in range(colours):
        for y in range(height):
            row.fill(0)
            for down in range(side):
                for across in range(side):
                    tap, source = taps[down, across], planes[colour, y + down, across:]
                    for x in range(width if tap else 0):
                        row[x] += tap * source[x]
            for x in range(width):
                size = np.int16(abs(row[x]))
                level = np.int8((size >= one) + (size >= two) + (size >= three))
                found[colour, y, x] = level if row[x] > 0 else -level
    return found


@kernel
def _count(residuals: NDArray[np.int8], counts: NDArray[np.uint32]) -> None:
    """Bin numbers are worked out a row at a time, in vectors, and only then counted."""
    colours, height, width = residuals.shape
    digits = np.empty((height, width), np.uint16)
    along, down = np.empty(width, np.uint16), np.empty(width, np.uint16)
    rows, columns, triples = counts[0], counts[1], counts[2]
    for plane in residuals:
        for y in range(height):
            row = digits[y]
            for x in range(width):
                row[x] = (
                    min(max(plane[y, x], np.int8(-_RUN_LIMIT)), np.int8(_RUN_LIMIT)) + _RUN_LIMIT
                )
            _bins(along[: width - 3], row, row[1:], row[2:], row[3:])
            if y < 3:
                for x in range(width - 3):
                    rows[along[x]] += 1
                continue
            _bins(down, digits[y - 3], digits[y - 2], digits[y - 1], row)
            for x in range(width - 3):
                rows[along[x]] += 1
                columns[down[x]] += 1
            for x in range(width - 3, width):
                columns[down[x]] += 1
    for y in range(height if colours == 3 else 0):
        for x in range(width):
            along[x] = 49 * residuals[0, y, x] + 7 * residuals[1, y, x] + residuals[2, y, x] + 171
        for x in range(width):
            triples[along[x]] += 1


@kernel
def _bins(
    out: NDArray[np.uint16],
    a: NDArray[np.uint16],
    b: NDArray[np.uint16],
    c: NDArray[np.uint16],
    d: NDArray[np.uint16],
) -> None:
    for x in range(len(out)):
        out[x] = 125 * a[x] + 25 * b[x] + 5 * c[x] + d[x]
