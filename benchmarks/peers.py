"""Costs and features beside conseal's and sealwatch's, in one run, on one core. Linux."""

import os
import time
import warnings

import conseal
import numpy as np
from conseal.hill import _costmap as their_hill
from conseal.juniward import _costmap as their_uniward

from benchmarks.common import folder, record, shown
from benchmarks.references import sealwatch
from underpaint.analysis import dctr, rich_model
from underpaint.embedding.costs import hill, mipod, uniward
from underpaint.photos.jpeg.cover import read_coefficients
from underpaint.photos.reading import read_photo


def seconds(work, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def in_rust(plane):
    with conseal.tools.Backend.BACKEND_RUST:
        return their_hill.compute_cost(plane)


def jobs(side: int) -> dict:
    """Ours and theirs. conseal's HILL is its faster one, in Rust."""
    photo, seal = read_photo(folder("val/large") / "pixel6pro_park.jpg"), sealwatch()
    pixels = np.ascontiguousarray(photo.cropped(1024, 1024, side).pixels)
    plane, jpeg = pixels[..., 1].copy(), read_coefficients(photo).cropped(1024, 1024, side)
    samples, steps = jpeg.samples(0), jpeg.steps[0]

    def their_scrmq1():
        return [seal.srmq1.extract(pixels[..., n]) for n in range(3)], seal.crm.extract(
            pixels, Tc=3
        )

    costs = {
        "HILL": (lambda: hill.costs(plane), lambda: in_rust(plane)),
        "MiPOD": (lambda: mipod.information(plane), lambda: conseal.mipod.compute_cost(plane)),
        "J-UNIWARD": (
            lambda: uniward.costs(samples, steps),
            lambda: their_uniward.compute_cost(samples + 128.0, steps),
        ),
    }
    features = {
        "SCRMQ1": (lambda: rich_model.features(pixels), their_scrmq1),
        "DCTR": (lambda: dctr.histograms(samples, 4), lambda: seal.dctr.extract(samples, 4)),
    }
    return costs | (features if side <= 512 else {})


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    warnings.simplefilter("ignore")
    rows = []
    for side in (512, 1536):
        for job, (ours, theirs) in jobs(side).items():
            times = {
                "seconds": seconds(ours, 5),
                "peer_seconds": seconds(theirs, 1 if job == "SCRMQ1" else 3),
            }
            rows.append(
                shown(
                    {
                        "job": job,
                        "side": side,
                        **times,
                        "times": times["peer_seconds"] / times["seconds"],
                    }
                )
            )
    record("peers", rows)
