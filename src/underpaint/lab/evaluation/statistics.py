"""Means and scores over photos, with 95% confidence intervals."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from underpaint.lab.records import Estimate


def mean_of(values: Sequence[float]) -> Estimate:
    """With Student's interval."""
    count = len(values)
    error = float(np.std(values, ddof=1)) / math.sqrt(count) if count > 1 else 0
    return _estimate(float(np.mean(values)), error, count)


def inception_score(classes: Sequence[Sequence[float]]) -> Estimate:
    """exp(mean KL(p(y|x) || p(y))) over all the photos as one split, with a jackknife interval."""
    p, count = np.array(classes, np.float64), len(classes)
    entropies = special.entr(p).sum(1)
    score = math.exp(special.entr(p.mean(0)).sum() - entropies.mean())
    if count == 1:
        return _estimate(score, 0, count)
    marginals = ((p.sum(0) - p) / (count - 1)).clip(0)
    without = np.exp(special.entr(marginals).sum(1) - (entropies.sum() - entropies) / (count - 1))
    return _estimate(score, math.sqrt((count - 1) * without.var()), count)


def _estimate(mean: float, error: float, count: int) -> Estimate:
    if count == 1:
        return {"mean": mean, "low": None, "high": None, "photos": count}
    reach = error * float(special.stdtrit(count - 1, 0.975))
    return {"mean": mean, "low": mean - reach, "high": mean + reach, "photos": count}
