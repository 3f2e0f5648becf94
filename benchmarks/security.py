"""Detection errors of the cost-based methods, each over splits of the training photos by source.

    python -m benchmarks.security pixels | jpeg | switch | default | exposure

The last turns the first two's results into the curves from which `hide` estimates exposure.
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import RESULTS, photos, record, shown
from underpaint.embedding import exposure, registry
from underpaint.lab.evaluation import Steganalysis, Subject
from underpaint.lab.steganalysis.examiner import Examiner
from underpaint.progress import silent

NETWORK = {"network_splits": 1, "steps": 600}


def measured(
    covers: str, paths: list[Path], side: int, settings: Steganalysis, subjects: list[Subject]
) -> list[dict]:
    examiner, rows = Examiner([paths], [], side, settings, silent), []
    for subject in subjects:
        pairs = examiner.pairs(subject)
        [found] = examiner.detections(pairs, subject.chosen.format)
        made = pairs[0].made.values()
        for detector, detection in found.items():
            row = {
                "covers": covers,
                "side": side,
                "method": subject.method,
                "bpp": subject.bpp,
                "bytes": subject.size,
                "detector": detector,
            }
            if strains := [done.strain for done in made if done.strain is not None]:
                row |= {"strain": float(np.median(strains))}
            row |= {
                key: value
                for key, value in detection.items()
                if key not in ("errors", "found_by_false_alarms")
            }
            rows.append(shown(row | {"range": float(np.ptp(detection["errors"]))}))
    return rows


def at_quality_75(work: str) -> list[Path]:
    for path in photos("train/lossless"):
        Image.open(path).save(Path(work, f"{path.stem}.jpg"), quality=75)
    return sorted(Path(work).iterdir())


def pixels() -> list[dict]:
    paths, rates = photos("train/lossless"), (0.02, 0.1, 0.4, 1, 1.5)
    subjects = [Subject(method, bpp=bpp) for method in ("hill", "mipod", "ut-gan") for bpp in rates]
    return measured(
        "lossless", paths, 256, Steganalysis(splits=5), [*subjects, Subject("lsb", bpp=0.15)]
    )


def switch() -> list[dict]:
    """At the rate past which the default is a network."""
    settings = Steganalysis(("scrmq1", "wisernet"), splits=5, **NETWORK)
    subject = Subject(registry.FOR_LOSSLESS, bpp=round(3 * registry.MOST_HIDDEN_BITS, 3))
    return measured("lossless", photos("train/lossless"), 256, settings, [subject])


def jpeg() -> list[dict]:
    def rows(covers: str, paths: list[Path], rates: tuple[float, ...]) -> list[dict]:
        subjects = [Subject("j-uniward", min_psnr=25, bpp=bpp) for bpp in rates]
        subjects.append(Subject("f5", min_psnr=25, bpp=rates[2]))
        return measured(covers, paths, 256, Steganalysis(("dctr",), splits=5), subjects)

    with tempfile.TemporaryDirectory() as work:
        compressed = rows("quality 75", at_quality_75(work), (0.005, 0.015, 0.03, 0.06, 0.12, 0.25))
    return compressed + rows("coco", photos("train/coco")[::2], (0.06, 0.15, 0.3, 0.6, 1))


def default() -> list[dict]:
    def rows(covers: str, paths: list[Path], method: str, *detectors: str) -> list[dict]:
        settings = Steganalysis(detectors, crops_a_side=1, **NETWORK)
        return measured(covers, paths, 512, settings, [Subject(method, size=100)])

    found = rows("lossless", photos("train/lossless"), registry.FOR_LOSSLESS, "scrmq1", "wisernet")
    with tempfile.TemporaryDirectory() as work:
        found += rows("quality 75", at_quality_75(work), registry.FOR_JPEG, "dctr", "scrmq1")
    return found + rows("coco", photos("train/coco"), registry.FOR_JPEG, "dctr")


def write_curves() -> None:
    """At each strain, the lowest error of any set of covers, there or at a lower strain."""
    points = defaultdict(lambda: defaultdict(list))
    for part in ("pixels", "jpeg"):
        for row in json.loads((RESULTS / f"security-{part}.json").read_text())["results"]:
            trusted = row["detector"] in ("scrmq1", "dctr") and row["verdict"] != "not converged"
            if trusted and row["method"] not in ("lsb", "f5"):
                points[row["method"]][row["covers"]].append((row["strain"], row["error"]))
    curves = {}
    for method, sets in points.items():
        strains = sorted(strain for each in sets.values() for strain, _ in each)
        columns = [np.array(each).T for each in sets.values()]
        errors = np.min([np.interp(np.log(strains), np.log(x), y) for x, y in columns], axis=0)
        curves[method] = {
            "strain": strains,
            "error": np.minimum.accumulate(errors).round(3).tolist(),
        }
    exposure.CURVES.write_text(json.dumps(curves) + "\n")


if __name__ == "__main__":
    measuring = {"pixels": pixels, "jpeg": jpeg, "switch": switch, "default": default}
    for part in sys.argv[1:] or (*measuring, "exposure"):
        if part == "exposure":
            write_curves()
        else:
            record(f"security-{part}", measuring[part]())
