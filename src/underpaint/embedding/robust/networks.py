"""Running a robust model over a frame's cells."""

import math
from collections.abc import Callable

import numpy as np

from underpaint.embedding.robust.bands import Floats
from underpaint.embedding.robust.frame import TILE, Frame
from underpaint.models.model import Model
from underpaint.photos.services import Service

MOST_RATIO = 2.0
"""Of a photo's side to its frame's, in training."""


def scale_of(frame: Frame, size: tuple[int, int], longest: float, service: Service) -> float:
    """What the generator is told of a photo's size: finer JPEG blocks do less harm."""
    return 0.25 + math.log(min(frame.ratio(size) * service.scale(longest), MOST_RATIO))


def conditioned(cells: Floats, *conditions: float) -> Floats:
    """With a constant plane for each condition."""
    planes = np.array(conditions, np.float32)[:, None, None] + np.zeros_like(cells[0])
    return np.concatenate([cells, planes])


def changes(model: Model, cells: Floats, signs: Floats, strength: float, scale: float) -> Floats:
    """What to add to each carrier. ``strength`` is from 0 to 1."""
    return _by_tile(model.move, conditioned(cells, strength, scale), signs)


def llrs(model: Model, cells: Floats, strength: float) -> Floats:
    return _by_tile(model.extract, conditioned(cells, strength))


def _by_tile(network: Callable[..., Floats], *inputs: Floats) -> Floats:
    """A row of tiles at a time, whose features stay in the cache."""
    rows = []
    for top in range(0, inputs[0].shape[1], TILE):
        strips = [planes[:, top : top + TILE] for planes in inputs]
        tiles = [np.stack(np.split(strip, strip.shape[2] // TILE, axis=2)) for strip in strips]
        rows.append(np.concatenate(network(*tiles), axis=2))
    return np.concatenate(rows, axis=1)
