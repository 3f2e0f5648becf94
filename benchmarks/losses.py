"""Do the discriminator and the VGG loss help? Short runs with each, filled to the same PSNR.

This decides the shipped recipes, so it measures on photos held out of train/, and never on val/.
Models are kept in the folder given as the argument, and reused.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

import underpaint
from benchmarks.common import SIDE, centre, folder, photos, record, round_trip, shown
from underpaint.lab.pretrained.vgg import VggLoss
from underpaint.lab.recipe import read_recipe
from underpaint.lab.training import train
from underpaint.lab.training.data import HOLD_OUT_EVERY
from underpaint.lab.training.measure import centre_tiles

FLOOR = 46.42
VARIANTS = {
    "neither": {},
    "reseeded": {"seed": 1},
    "discriminator": {"adversarial_weight": 100},
    "vgg": {"vgg_weight": 0.5},
}


def measure(model: Path, vgg: VggLoss) -> dict:
    rows = []
    for path in photos("train/coco")[::HOLD_OUT_EVERY]:
        cover = centre(path).convert("RGB")
        size = underpaint.capacity(cover, model=model, min_psnr=FLOOR).bytes
        stego, _ = round_trip(cover, os.urandom(size), model=model, min_psnr=FLOOR)
        distance = vgg(*(centre_tiles(np.asarray(image))[::4] for image in (cover, stego)))
        rows.append((8 * size / SIDE**2, underpaint.compare(cover, stego).ssim, distance.item()))
    return dict(zip(("bpp", "ssim", "vgg_loss"), np.mean(rows, axis=0), strict=True))


def main(work: Path) -> None:
    rows, vgg = [], VggLoss()
    work.mkdir(exist_ok=True)
    for variant, keys in VARIANTS.items():
        model = work / f"{variant}.model"
        if not model.exists():
            recipe = replace(read_recipe("fast"), steps=1000, **keys)
            train(recipe, [folder("train/coco"), folder("train/lossless")], model)
        with torch.no_grad():
            rows.append(shown({"recipe": "fast", "variant": variant, **measure(model, vgg)}))
    record("losses", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
