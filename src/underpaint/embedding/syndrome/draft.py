"""A cover's samples with changes to them, in memory that follows the changes and not the cover."""

import mmap

import numpy as np
from numpy.typing import NDArray

from underpaint.embedding.syndrome.canvas import Values
from underpaint.embedding.syndrome.layout import Places


class Draft:
    """Several threads may write to different places."""

    def __init__(self, values: Values, size: int) -> None:
        """``size`` is the message's, in bytes, which is about the number of changes."""
        self._values = values
        self.steps: NDArray[np.int8] = np.zeros(len(values), np.int8)
        # Pages that are never written take no memory. NumPy asks for huge ones, which are faster.
        if size < len(values) // mmap.PAGESIZE:
            self.steps = np.frombuffer(mmap.mmap(-1, len(values), access=mmap.ACCESS_COPY), np.int8)

    def __getitem__(self, places: Places) -> NDArray[np.int16]:
        return self._values[places].astype(np.int16) + self.steps[places]

    def __setitem__(self, places: Places, new: NDArray[np.integer]) -> None:
        steps = new - self._values[places].astype(np.int16)
        moved = steps != self.steps[places]
        self.steps[places[moved]] = steps[moved]
