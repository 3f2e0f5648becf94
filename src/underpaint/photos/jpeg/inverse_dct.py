"""From quantised blocks to samples."""

import numpy as np
from numpy.typing import NDArray

from underpaint.compiled import kernel


@kernel
def samples(blocks: NDArray[np.int16], waves: NDArray[np.float32]) -> NDArray[np.float32]:
    """``waves`` has a block of samples for each coefficient. Most coefficients are zero."""
    rows, columns, _ = blocks.shape
    found, block = np.empty((8 * rows, 8 * columns), np.float32), np.empty(64, np.float32)
    for row in range(rows):
        for column in range(columns):
            block.fill(0)
            for mode in range(64):
                size = np.float32(blocks[row, column, mode])
                if size:
                    for place in range(64):
                        block[place] += size * waves[mode, place]
            for y in range(8):
                for x in range(8):
                    found[8 * row + y, 8 * column + x] = block[8 * y + x]
    return found
