"""UT-GAN's costs, from the chances of a change that its generator gives."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint import parallel
from underpaint.embedding.costs.filters import Plane, Target
from underpaint.embedding.costs.levels import store
from underpaint.models.model import COST_MULTIPLE, Model
from underpaint.photos.photo import Pixels

_WINDOW = 2 * COST_MULTIPLE
_MARGIN = 32
_LEAST_CHANCE = 1e-6


def costs(model: Model, plane: Pixels, out: Target = None) -> Plane:
    found: NDArray[Any] = np.empty(plane.shape, np.float32) if out is None else out
    pieces = list(product(*map(_spans, plane.shape)))

    def one(index: int) -> None:
        seen, kept, placed = zip(*pieces[index], strict=True)
        window = plane[seen]
        padded = np.pad(window, [(0, -size % COST_MULTIPLE) for size in window.shape], "symmetric")
        chance = model.chances(padded[None, None].astype(np.float32))[0, 0][kept]
        store(np.log(2 / chance.clip(_LEAST_CHANCE, 0.5) - 2), found[placed])

    list(parallel.each(one, len(pieces)))
    return found


def _spans(size: int) -> list[tuple[slice, slice, slice]]:
    """Along one axis: what each window sees, what is kept of that, and where it goes."""
    spans, done = [], 0
    while done < size:
        start = max(0, done - _MARGIN)
        stop = size if start + _WINDOW >= size else start + _WINDOW - _MARGIN
        spans.append(
            (np.s_[start : start + _WINDOW], np.s_[done - start : stop - start], np.s_[done:stop])
        )
        done = stop
    return spans
