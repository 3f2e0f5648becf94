"""How many messages, of up to half the capacity, outlive paint on 1% of the photo."""

import numpy as np
from PIL import Image

import underpaint
from benchmarks.common import NETWORKS, centre, photos, record, saved, shown

TRIALS = 100


def painted(stego: Image.Image, rng: np.random.Generator) -> np.ndarray:
    """One square or bar at a random place: black, white, a colour, or noise."""
    pixels = np.array(stego)
    area = 0.01 * stego.width * stego.height
    height = round(np.sqrt(area / rng.choice([1, 1, 8])))
    width = int(np.ceil(area / height))
    top, left = rng.integers(stego.height - height + 1), rng.integers(stego.width - width + 1)
    blot = pixels[top : top + height, left : left + width]
    paints = [0, 255, rng.integers(256, size=blot.shape[2:]), rng.integers(256, size=blot.shape)]
    blot[...] = paints[rng.integers(4)]
    return pixels


def measure(method: str, label: str, covers: list[Image.Image], size_of) -> dict:
    rng, back = np.random.default_rng(0), 0
    for trial in range(TRIALS):
        cover = covers[trial % len(covers)]
        data = rng.bytes(size_of(cover, method))
        stego = saved(underpaint.hide(cover, data, password=None, method=method))
        try:
            revealed = underpaint.reveal(painted(stego, rng)).data
        except (underpaint.DamagedError, underpaint.NoMessageError):
            continue
        if revealed != data:
            raise SystemExit("A message came back altered.")
        back += 1
    return {"method": method, "case": label, "trials": TRIALS, "came_back": back}


def half(cover: Image.Image, method: str) -> int:
    return underpaint.capacity(cover, method=method).bytes // 2


if __name__ == "__main__":
    cases = [
        ("half of capacity, COCO crops", [centre(path) for path in photos("val/coco")], half),
        ("1 kB, CLIC photos", [Image.open(path) for path in photos("val/clic")], lambda *_: 1000),
    ]
    record("damage", [shown(measure(method, *case)) for case in cases for method in NETWORKS])
