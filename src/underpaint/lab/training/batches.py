"""Everything random in a step, drawn on the CPU from the seed and the step's number alone.

So a resumed run equals a whole one, and a run sees the same crops on any number of processors.
"""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from underpaint.lab.recipe import Recipe, mistake
from underpaint.lab.training.data import DRAWS, Photos
from underpaint.lab.training.team import Team

Batch = dict[str, NDArray[Any]]

_THREADS = 8


def planes(samples: Tensor) -> Tensor:
    """From bytes with their planes last, to floats with their planes before height and width."""
    return samples.movedim(-1, -3).float()


class Batches:
    """A step takes ``rounds`` batches: one for each turn of the discriminator, then the coders'."""

    def __init__(self, recipe: Recipe, photos: Photos, rounds: int, team: Team) -> None:
        if recipe.batch % team.size:
            raise mistake("batch", recipe.batch, f"a multiple of the {team.size} processes")
        self._recipe, self._photos, self._rounds = recipe, photos, rounds
        self._share = slice(team.rank, None, team.size)
        # Beside a GPU, threads decode and scale the coming batches. A CPU has no cores to spare.
        self._pool = ThreadPoolExecutor(_THREADS) if team.device.type == "cuda" else None
        self._coming: dict[int, Future[Batch]] = {}

    def at(self, step: int) -> Batch:
        if self._pool is None:
            return self._drawn(step)
        for ahead in range(step, step + _THREADS):
            if ahead not in self._coming:
                self._coming[ahead] = self._pool.submit(self._drawn, ahead)
        return self._coming.pop(step).result()

    def _drawn(self, step: int) -> Batch:
        recipe, share = self._recipe, self._share
        rng = np.random.default_rng([recipe.seed, step + 1])
        shape = (self._rounds, recipe.batch, recipe.crop, recipe.crop, recipe.depth)
        draws = rng.random((*shape[:2], DRAWS))[:, share]
        packed = np.frombuffer(rng.bytes(math.prod(shape) // 8 + 1), np.uint8)
        decibels = rng.uniform(-recipe.gain_jitter, recipe.gain_jitter, (recipe.batch, 1, 1, 1))
        batch: Batch = {
            "covers": np.stack([self._photos.crops(rows) for rows in draws]),
            "bits": np.unpackbits(packed, count=math.prod(shape)).reshape(shape)[:, share],
            "gain": np.asarray(10 ** (decibels[share] / 20), np.float32),
        }
        if recipe.noise or recipe.learns_costs:
            batch["chance"] = rng.random((recipe.batch, 1, *shape[2:4]), np.float32)[share]
        if recipe.robust or recipe.phase:
            batch["seeds"] = rng.integers(2**63, size=recipe.batch)[share]
        return batch
