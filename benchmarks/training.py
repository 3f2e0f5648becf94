"""Milliseconds per training step, on a GPU if there is one; there, also without recorded steps."""

import time

import torch

from benchmarks.common import folder, record, shown
from underpaint.lab.precision import best_device
from underpaint.lab.recipe import read_recipe
from underpaint.lab.training.data import Photos
from underpaint.lab.training.team import Team
from underpaint.lab.training.trainer import Trainer
from underpaint.progress import silent

SECONDS = 1.5
RECIPES = ("fast", "paper")


def milliseconds(trainer: Trainer) -> float:
    def run(steps: int) -> None:
        for _ in range(steps):
            trainer.step()
        trainer.history.latest()

    burst = 5 if trainer.team.device.type == "cuda" else 1
    run(burst)
    start, first = time.perf_counter(), trainer.steps_done
    while time.perf_counter() - start < SECONDS:
        run(burst)
    return 1000 * (time.perf_counter() - start) / (trainer.steps_done - first)


def main() -> None:
    device, rows = best_device(), []
    on_gpu = device.type == "cuda"
    processor = torch.cuda.get_device_name(device) if on_gpu else "CPU"
    for name in RECIPES:
        recipe = read_recipe(name)
        photos = Photos([folder("train/lossless")], recipe, silent)
        for recorded in (True, False) if on_gpu else (False,):
            trainer = Trainer(recipe, photos, Team(device))
            trainer.replayer.record = recorded
            row = {"processor": processor, "recipe": name, "recorded": recorded}
            rows.append(shown(row | {"milliseconds": milliseconds(trainer)}))
    record(f"training-{device.type}", rows)


if __name__ == "__main__":
    main()
