"""A frame as cells, each with a few coefficients of low frequency.

The transform is Malvar's modulated lapped transform: orthonormal like JPEG's, but its waves are
two cells long and fade out at both ends, so a change leaves no block edge. The waves are continuous
functions, so they can be read from a frame that has been trimmed without resampling it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Trim = tuple[float, float]
"""How many of the frame's pixels are missing at the start and the end of one axis."""

CELL = 8
WAVES = 4
"""Those that the networks see, each way."""
CARRIERS = [WAVES * down + across for down in range(3) for across in range(3)][1:]
"""The bands that carry a bit each. Brightness does not, and JPEG spares no finer ones."""
STEPS = np.array([20 + 2 * sum(divmod(band, WAVES)) for band in CARRIERS], np.float32)[
    :, None, None
]
"""The lattice's period in each carrier. A one is a quarter above a multiple, a zero below."""

_TAPS = 2 * CELL + 2
_SMOOTHING = 5


@dataclass(frozen=True)
class Placing:
    """Where a picture lies in the frame that it has been stretched over."""

    down: Trim = (0, 0)
    across: Trim = (0, 0)


WHOLE = Placing()


def side_of(cells: int) -> int:
    return CELL * (cells + 1)


def cells_in(side: int) -> int:
    return side // CELL - 1


def waves(offsets: NDArray[np.floating], count: int) -> Floats:
    """The first waves, along a new last axis, at so many pixels from their start."""
    offsets = offsets[..., None]
    window = np.sin(np.pi * offsets.clip(0, 2 * CELL) / (2 * CELL))
    turns = (offsets + CELL / 2) * (np.arange(count) + 0.5) / CELL
    return np.asarray(np.sqrt(2 / CELL) * window * np.cos(np.pi * turns), np.float32)


def starts_of(side: int, trim: tuple[Any, Any]) -> NDArray[np.float64]:
    """Where each cell's waves start in the stretched picture. A trim may be two columns."""
    starts: NDArray[np.float64] = (CELL * np.arange(cells_in(side)) - trim[0]) / _pitch(side, trim)
    return starts


def analysed(plane: Floats, placing: Placing = WHOLE, count: int = WAVES) -> Floats:
    """Of shape (count * count, rows, columns), with the wave across changing fastest."""
    return analysed_across(analysed_down(plane, placing.down, count), placing.across, count)


def analysed_down(plane: Floats, trim: Trim, count: int) -> Floats:
    """The first half of `analysed`, of shape (x, row and wave)."""
    return np.ascontiguousarray(_mixed(plane, *_taps(len(plane), trim, count)).T)


def analysed_across(half: Floats, trim: Trim, count: int) -> Floats:
    """The second half."""
    both = _mixed(half, *_taps(len(half), trim, count))
    rows, columns = both.shape[1] // count, len(both) // count
    return (
        both.reshape(columns, count, rows, count).transpose(3, 1, 2, 0).reshape(-1, rows, columns)
    )


def synthesised(carriers: Floats) -> Floats:
    """The plane that has these coefficients in its carriers, and nothing else."""
    _, rows, columns = carriers.shape
    bands = np.zeros((WAVES * WAVES, rows, columns), np.float32)
    bands[CARRIERS] = carriers
    ordered = bands.reshape(WAVES, WAVES, rows, columns).transpose(3, 1, 2, 0)
    plane: Floats = ordered.reshape(WAVES * columns, WAVES * rows)
    for cells in (columns, rows):
        pixels = np.arange(side_of(cells))
        under = np.stack([pixels // CELL - 1, pixels // CELL], axis=1)
        taps = waves(pixels[:, None] + 0.5 - CELL * under, WAVES)
        taps[(under < 0) | (under == cells)] = 0
        plane = _mixed(plane, WAVES * under[:, 0], taps.reshape(len(pixels), -1)).T
    return plane.T


def described(plane: Floats, placing: Placing = WHOLE) -> Floats:
    """What the networks see of each cell: its bands, and last how plain it is, from 0 to 1.

    Plainness is judged pixel by pixel, so a cell that reaches from an edge into the sky is plain.
    """
    activity = _smoothed(np.abs(plane - _smoothed(plane)))
    plainness = 1 / (1 + np.square(activity / np.float32(0.7)))
    for trim in (placing.down, placing.across):
        starts, offsets = _offsets(len(plainness), trim)
        weights = np.square(np.sin(np.pi * offsets.clip(0, 2 * CELL) / (2 * CELL)))
        plainness = _mixed(plainness, starts, weights / weights.sum(1, keepdims=True)).T
    return np.concatenate([analysed(plane, placing), plainness[None]])


def filtered(plane: Floats, taps: NDArray[np.floating], first: int) -> Floats:
    """Row r is the sum of taps[t] * plane[r + first + t]."""
    return _mixed(plane, np.arange(len(plane)) + first, np.tile(taps, (len(plane), 1)))


def _smoothed(plane: Floats) -> Floats:
    for _ in range(2):
        plane = filtered(plane, np.full(_SMOOTHING, 1 / _SMOOTHING), -(_SMOOTHING // 2)).T
    return plane


def _pitch(side: int, trim: tuple[Any, Any]) -> Any:
    """The frame's pixels in one of the stretched picture's."""
    return (side - trim[0] - trim[1]) / side


def _offsets(side: int, trim: Trim) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each cell's first pixel, and how far into its waves that pixel and the next ones lie."""
    exact = starts_of(side, trim)
    starts = np.floor(exact + 0.5).astype(np.int64)
    return starts, ((starts - exact)[:, None] + np.arange(_TAPS) + 0.5) * _pitch(side, trim)


def _taps(side: int, trim: Trim, count: int) -> tuple[NDArray[np.int64], Floats]:
    starts, offsets = _offsets(side, trim)
    taps = waves(offsets, count).transpose(0, 2, 1) * _pitch(side, trim)
    # Off the pixel grid a wave's samples do not sum to nothing, and brightness would leak in.
    taps[:, 1:] -= taps[:, :1] * (taps[:, 1:].sum(2) / taps[:, :1].sum(2))[..., None]
    return starts.repeat(count), taps.reshape(-1, _TAPS)


def _mixed(plane: Floats, starts: NDArray[np.int64], taps: NDArray[np.floating]) -> Floats:
    from underpaint.embedding.robust.kernels import mixed_rows  # It imports numba.

    return mixed_rows(
        np.ascontiguousarray(plane, np.float32),
        np.ascontiguousarray(starts),
        np.ascontiguousarray(taps, np.float32),
    )
