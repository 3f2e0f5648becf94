"""Training the ensemble of Fisher linear discriminants."""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from underpaint.analysis.ensemble import Ensemble

Features = NDArray[np.float32]

_SIZES = (50, 100, 200, 400, 800, 1600)
_TRIAL_LEARNERS, _FEWEST, _MOST = 25, 54, 500
_SETTLED = 0.005
_RIDGE = 1e-2
"""On features of unit variance. Many are almost copies of each other."""


class Fisher:
    """Pairs are drawn by source photo, so that no learner is tested on a photo that it has seen."""

    def __init__(
        self, covers: Features, stegos: Features, sources: NDArray[np.int64], seed: int
    ) -> None:
        roots = np.sqrt([covers.T, stegos.T])
        self._centre, self._spread = roots.mean((0, 2)), roots.std((0, 2))
        self._usable = np.flatnonzero(self._spread > 1e-7)
        self._values = (roots - self._centre[:, None]) / self._spread.clip(1e-7)[:, None]
        self._sources = np.unique(sources, return_inverse=True)[1]
        self._rng = np.random.default_rng(seed)

    def best_size(self) -> int:
        """How many features each learner should take: more, until the out-of-bag error rises."""
        errors: dict[int, float] = {}
        for size in _SIZES:
            errors[size] = self._grown(size, _TRIAL_LEARNERS)[1]
            if (
                errors[size] >= 1.02 * min(errors.values()) + 0.005
                or not errors[size]
                or size >= len(self._sources)
            ):
                break
        return min(errors, key=lambda size: errors[size])

    def ensemble(self, size: int) -> Ensemble:
        """Learners are added until the out-of-bag error settles."""
        return self._grown(size, _MOST)[0]

    def _grown(self, size: int, most: int) -> tuple[Ensemble, float]:
        votes, errors = np.zeros((2, len(self._sources))), []
        learners: list[tuple[NDArray[np.intp], Features, float]] = []
        while len(learners) < most:
            chosen = self._rng.permutation(self._usable)[:size]
            count = self._sources.max() + 1
            draws = np.bincount(self._rng.integers(count, size=count), minlength=count)[
                self._sources
            ]
            weights, offset, margins = _discriminant(self._values[:, chosen], draws)
            weights = weights / self._spread[chosen]
            learners.append((chosen, weights, offset + weights @ self._centre[chosen]))
            votes += np.sign(margins) * (draws == 0)
            errors.append(float(np.mean(1 + np.sign(votes) * [[1], [-1]])) / 2)
            recent = np.convolve(errors[-_FEWEST:], np.ones(5) / 5, "valid")
            if len(errors) >= _FEWEST and np.ptp(recent) < _SETTLED:
                break
        columns = zip(zip(*learners, strict=True), (np.uint16, np.float32, np.float32), strict=True)
        return Ensemble(*(np.array(column, kind) for column, kind in columns)), errors[-1]


def _discriminant(values: Features, draws: NDArray[np.intp]) -> tuple[Features, float, Features]:
    """From values of shape (2, features, pairs): the weights, the threshold and every margin."""
    drawn, shares = values[..., draws > 0], (draws[draws > 0] / draws.sum()).astype(np.float32)
    means = drawn @ shares
    scattered = np.concatenate((drawn - means[..., None]) * np.sqrt(shares), axis=1)
    scatter = scattered @ scattered.T
    scatter[np.diag_indices(len(scatter))] += _RIDGE
    weights = linalg.cho_solve(
        linalg.cho_factor(scatter, check_finite=False), means[1] - means[0], check_finite=False
    )
    weights /= (weights @ drawn).std() or 1
    projected = weights @ drawn
    order = np.argsort(projected, axis=None)
    # Raising the threshold past a cover removes an error, and past a stego photo makes one.
    errors = np.cumsum(np.concatenate([-shares, shares])[order])
    best = np.flatnonzero(errors <= errors.min() + 1e-6)
    threshold = float(projected.ravel()[order][best[len(best) // 2] :][:2].mean())
    return weights, threshold, weights @ values - threshold
