"""`detect` on photos that its detectors never saw: false alarms, and what it finds."""

from collections import Counter

import numpy as np

import underpaint
from benchmarks.common import NETWORKS, photos, record, shown
from underpaint import parallel
from underpaint.photos.crops import crops
from underpaint.photos.reading import read_photo

SETS = ("coco", "kodak", "div2k", "bossbase", "clic", "large")
CASES = [
    *((method, 1) for method in (*NETWORKS, "lsb", "hill")),
    *(("f5", 0.1), ("j-uniward", 0.1)),
]


def tally(findings: list) -> dict:
    """By verdict, and by the detectors that raised an alarm."""
    alarms = Counter(
        f"by {n}" for found in findings for n, score in found.scores.items() if score >= 1
    )
    return {"photos": len(findings), **Counter(found.verdict for found in findings), **alarms}


def untouched(name: str) -> list[dict]:
    """Whole photos; and each JPEG again as its pixels, as if it were saved as PNG."""
    read = [read_photo(path) for path in photos(f"val/{name}") if path.suffix != ".heic"]
    kinds = {
        "lossless": [p.pixels for p in read if not p.jpeg],
        "jpeg": [p.jpeg for p in read if p.jpeg],
    }
    kinds["jpeg as png"] = [p.pixels for p in read if p.jpeg]
    return [
        shown({"untouched": name, "kind": kind, **tally([*map(underpaint.detect, sources)])})
        for kind, sources in kinds.items()
        if sources
    ]


def hidden(method: str, bpp: float) -> dict:
    """In the middle 256x256 pixels of every second photo."""
    paths = [path for name in SETS[:4] for path in photos(f"val/{name}")[::2]]

    def one(index: int):
        [cover] = crops(read_photo(paths[index]), 256, keep_jpeg=method in ("f5", "j-uniward"))
        # One bit a pixel does not quite fit the lowest bits of a grey photo.
        rate = 0.95 if (method, cover.channels) == ("lsb", 1) else bpp
        data = np.random.default_rng(index).bytes(round(rate * cover.pixels[..., 0].size / 8))
        try:
            stego = underpaint.hide(
                cover.jpeg or cover.image(), data, password="x", method=method, min_psnr=30
            )
        except underpaint.DoesNotFitError:
            return None
        return underpaint.detect(stego)

    found = [*filter(None, parallel.each(one, len(paths)))]
    return {"method": method, "bpp": bpp, "did_not_fit": len(paths) - len(found), **tally(found)}


if __name__ == "__main__":
    rows = [row for name in SETS for row in untouched(name)]
    record("detect", rows + [shown(hidden(*case)) for case in CASES])
