"""Costs and features beside conseal's and sealwatch's, in one run, on one core. Linux."""

import os
import warnings
from contextlib import contextmanager
from pathlib import Path

import conseal
import numpy as np
from conseal.hill import _costmap as their_hill
from conseal.juniward import _costmap as their_uniward

from benchmarks.common import best_seconds, phone_photo, shown
from benchmarks.references import sealwatch
from underpaint.analysis import dctr, rich_model
from underpaint.embedding.costs import hill, mipod, uniward
from underpaint.photos.jpeg.cover import read_coefficients
from underpaint.photos.reading import read_photo


def in_rust(plane):
    with conseal.tools.Backend.BACKEND_RUST:
        return their_hill.compute_cost(plane)


def jobs(side: int) -> dict:
    """Ours and theirs. conseal's HILL is its faster one, in Rust."""
    photo, seal = read_photo(phone_photo()), sealwatch()
    pixels = np.ascontiguousarray(photo.cropped(1024, 1024, side).pixels)
    plane, jpeg = pixels[..., 1].copy(), read_coefficients(photo).cropped(1024, 1024, side)
    samples, steps = jpeg.samples(0), jpeg.steps[0]

    def their_scrmq1():
        return [seal.srmq1.extract(pixels[..., n]) for n in range(3)], seal.crm.extract(
            pixels, Tc=3
        )

    prices = {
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
    return prices | (features if side <= 512 else {})


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def costs(work: Path) -> list[dict]:
    rows = []
    with one_core(), warnings.catch_warnings(action="ignore"):
        for side in (512, 1536):
            for job, (ours, theirs) in jobs(side).items():
                row = {"job": job, "side": side, "seconds": best_seconds(ours, 5)}
                row["peer_seconds"] = best_seconds(theirs, 1 if job == "SCRMQ1" else 3)
                rows.append(shown(row | {"times": row["peer_seconds"] / row["seconds"]}))
    return rows
