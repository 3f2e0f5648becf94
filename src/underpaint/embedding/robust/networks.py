"""Running a robust model over a frame's cells."""

import math

import numpy as np

from underpaint.embedding.robust.bands import Floats
from underpaint.embedding.robust.frame import TILE, Frame
from underpaint.models.model import Model
from underpaint.photos.services import HARSHEST


def scale_of(frame: Frame, size: tuple[int, int], longest: float) -> float:
    """What the generator is told of a photo's size: finer JPEG blocks do less harm."""
    return 0.25 + math.log(frame.ratio(size) * HARSHEST[0].scale(longest))


def conditioned(cells: Floats, *conditions: float) -> Floats:
    """With a constant plane for each condition."""
    planes = np.array(conditions, np.float32)[:, None, None] + np.zeros_like(cells[0])
    return np.concatenate([cells, planes])


def changes(model: Model, cells: Floats, signs: Floats, strength: float, scale: float) -> Floats:
    """What to add to each carrier. ``strength`` is from 0 to 1."""
    tiles = model.move(_tiled(conditioned(cells, strength, scale)), _tiled(signs))
    return _joined(tiles, cells.shape[1])


def llrs(model: Model, cells: Floats, strength: float) -> Floats:
    return _joined(model.extract(_tiled(conditioned(cells, strength))), cells.shape[1])


def _tiled(planes: Floats) -> Floats:
    count, rows, columns = planes.shape
    split = planes.reshape(count, rows // TILE, TILE, columns // TILE, TILE)
    return split.transpose(1, 3, 0, 2, 4).reshape(-1, count, TILE, TILE)


def _joined(tiles: Floats, rows: int) -> Floats:
    split = tiles.reshape(rows // TILE, -1, *tiles.shape[1:])
    return split.transpose(2, 0, 3, 1, 4).reshape(tiles.shape[1], rows, -1)
