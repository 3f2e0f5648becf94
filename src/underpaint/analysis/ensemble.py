"""An ensemble of Fisher linear discriminants (Kodovsky, Fridrich and Holub, IEEE TIFS 7(2), 2012).

`lab.steganalysis.fisher` trains one. Its file is NumPy's, with no pickle.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Ensemble:
    """Each learner weighs the square roots of a few features, which evens out their noise."""

    chosen: NDArray[np.uint16]
    weights: NDArray[np.float32]
    """Both of shape (learners, features of each)."""
    offsets: NDArray[np.float32]

    def margins(self, features: ArrayLike) -> NDArray[np.float32]:
        """Shape (photos, learners): above 0 for a stego photo, in spreads of the training set."""
        roots = np.sqrt(np.asarray(features, np.float32))
        dense = np.zeros((roots.shape[1], len(self.offsets)), np.float32)
        np.put_along_axis(dense, self.chosen.T.astype(np.intp), self.weights.T, axis=0)
        return np.asarray(roots @ dense - self.offsets)

    def scores(self, features: ArrayLike, dissent: float = 0.5) -> NDArray[np.float32]:
        """The margin that all but this share of the learners give: by default, the majority's."""
        return np.asarray(np.quantile(self.margins(features), dissent, axis=1), np.float32)

    def save(self, file: BinaryIO) -> None:
        np.savez_compressed(file, chosen=self.chosen, weights=self.weights, offsets=self.offsets)

    @classmethod
    def load(cls, path: Path) -> "Ensemble":
        with np.load(path) as arrays:
            return cls(**arrays)
