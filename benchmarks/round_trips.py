"""1,000 varied round trips: covers, shapes, modes, methods, floors, sizes and passwords."""

from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

import underpaint
from benchmarks.common import NETWORKS, photos, record, round_trip, shown

TRIPS = 1000


def varied_cover(path: Path, rng: np.random.Generator) -> Image.Image:
    pixels = np.asarray(Image.open(path).convert("L" if rng.random() < 0.25 else "RGB"))
    height, width = rng.integers(48, 257, size=2)
    top, left = rng.integers(len(pixels) - height + 1), rng.integers(pixels.shape[1] - width + 1)
    pixels = pixels[top : top + height, left : left + width].astype(int)
    # As it is, mostly; else overexposed, underexposed, two-tone like text, or flat.
    looks = [pixels] * 6 + [
        3 * pixels,
        pixels - 120,
        255 * (pixels > 128),
        0 * pixels + rng.choice([0, 255]),
    ]
    return Image.fromarray(looks[rng.integers(len(looks))].clip(0, 255).astype(np.uint8))


def main() -> None:
    rng, outcomes = np.random.default_rng(0), Counter(lost_or_refused=0)
    paths = [path for name in ("coco", "kodak", "div2k") for path in photos(f"val/{name}")]
    while outcomes["exact"] + outcomes["lost_or_refused"] < TRIPS:
        cover = varied_cover(paths[rng.integers(len(paths))], rng)
        options = {"method": str(rng.choice(NETWORKS)), "min_psnr": rng.uniform(35, 54)}
        if not (room := underpaint.capacity(cover, **options).bytes):
            outcomes["covers_without_room"] += 1
            continue
        size = rng.choice([room, room, rng.integers(room), rng.integers(min(room, 50))])
        password = "correct horse" if rng.random() < 0.1 else None
        try:
            round_trip(cover, rng.bytes(size), password, **options)
        except underpaint.UnderpaintError as error:
            print(cover, options, size, room, repr(error))
            outcomes["lost_or_refused"] += 1
        else:
            outcomes["exact"] += 1
    record("round_trips", [shown(dict(outcomes))])


if __name__ == "__main__":
    main()
