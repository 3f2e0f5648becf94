"""Random bytes recovered from a saved PNG, per pixel of 256x256 centre crops."""

import os
from itertools import product

import numpy as np
from PIL import Image

import underpaint
from benchmarks.common import METHODS, SIDE, centre, photos, record, round_trip, shown

DATA_SETS = ("coco", "kodak", "div2k", "bossbase")
FLOORS = (46.42, 36.93)


def filled(cover: Image.Image, **options) -> tuple[float, float, Image.Image]:
    """Bits per pixel, PSNR and the stego photo. A cover with no room counts as zero bits."""
    size = underpaint.capacity(cover, **options).bytes
    if size == 0:
        return 0.0, np.nan, cover
    stego, psnr = round_trip(cover, os.urandom(size), **options)
    return 8 * size / SIDE**2, psnr, stego


def measure(data_set: str, method: str, floor: float) -> dict:
    covers = map(centre, photos(f"val/{data_set}"))
    bpp, psnr = np.array([filled(cover, method=method, min_psnr=floor)[:2] for cover in covers]).T
    return {
        "data": data_set,
        "photos": len(bpp),
        "method": method,
        "floor": floor,
        "mean_bpp": bpp.mean(),
        "worst_bpp": bpp.min(),
        "mean_psnr": np.nanmean(psnr),
    }


if __name__ == "__main__":
    record("capacity", [shown(measure(*case)) for case in product(DATA_SETS, METHODS, FLOORS)])
