"""A run's figures, kept on its device so that recording them never waits for the step."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from underpaint.errors import UsageError
from underpaint.photos.quality import psnr_of

POINTS = 50


class Figures(NamedTuple):
    """Of training batches."""

    psnr: float
    accuracy: float
    loss: float
    image_weight: float


class History:
    def __init__(self, steps: int, device: torch.device) -> None:
        self._steps = steps
        self._latest = torch.ones(len(Figures._fields) + 1, device=device)
        self.sums = torch.zeros(min(POINTS, steps), len(self._latest), device=device)
        """For each point of the curve, its steps' summed figures and their number."""

    def point(self, step: int) -> int:
        return step * len(self.sums) // self._steps

    def add(self, point: Tensor, figures: Tensor) -> None:
        """``figures`` has the MSE in the PSNR's place."""
        self._latest[:-1] = figures
        self.sums.index_add_(0, point.long()[None], self._latest[None])

    def latest(self) -> Figures:
        mse, *others = self._latest[:-1].tolist()
        if not all(map(math.isfinite, (mse, *others))):
            raise UsageError("training diverged; lower the recipe's 'learning_rate'")
        return Figures(psnr_of(mse), *others)

    def curve(self) -> dict[str, list[float]]:
        """Means over equal stretches of the run, each marked with its last step."""
        counts = self.sums[:, -1]
        mse, accuracy, *_ = (self.sums.T / counts).tolist()
        return {
            "step": counts.cumsum(0).long().tolist(),
            "psnr": [round(psnr_of(value), 2) for value in mse],
            "accuracy": [round(value, 4) for value in accuracy],
        }
