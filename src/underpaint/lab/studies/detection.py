"""A study's steganalysis. Detectors are trained once for a row, and tested on every folder."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from underpaint.lab.evaluation.statistics import mean_of
from underpaint.lab.records import Detection, Result
from underpaint.lab.steganalysis.examiner import Examiner
from underpaint.lab.steganalysis.pairs import Pairs
from underpaint.lab.steganalysis.settings import Steganalysis
from underpaint.lab.studies.plan import Folders, Test
from underpaint.photos.folders import photos_in
from underpaint.photos.quality import ssim
from underpaint.progress import Progress

_SIDE = 256


def examine(tests: Iterable[Test], work: Path, progress: Progress) -> None:
    """Their models must be trained already."""
    rows = defaultdict(list)
    for test in tests:
        rows[test.run, test.analyst, test.limit].append(test)

    @cache
    def examiner(
        training: Folders, settings: Steganalysis, sets: tuple[Folders, ...], limit: int | None
    ) -> Examiner:
        tested = [photos_in(each.paths)[:limit] for each in sets]
        return Examiner(tested, photos_in(training.paths), _SIDE, settings, progress)

    for (run, analyst, limit), row in rows.items():
        assert analyst
        chosen = examiner(
            analyst.photos, analyst.settings, tuple(test.photos for test in row), limit
        )
        subject = run.subject(work)
        pairs = chosen.pairs(subject, analyst.run.subject(work))
        for test, tested, found in zip(
            row, pairs[1:], chosen.detections(pairs, subject.chosen.format), strict=True
        ):
            test.write(work, _result(subject.chosen.name, tested, found))


def _result(method: str, pairs: Pairs, found: dict[str, Detection]) -> Result:
    made = list(pairs.made.items())
    similar = [ssim(pairs.covers.photos[n].pixels, done.photo.pixels) for n, done in made]
    measures = {
        "psnr": mean_of([done.psnr for _, done in made if np.isfinite(done.psnr)] or [0]),
        "ssim": mean_of([value or 0 for value in similar]),
    }
    for name, detection in found.items():
        if detection["verdict"] != "not converged":
            # Its splits share photos, so they give no interval.
            error, photos = detection["error"], len(set(pairs.sources))
            measures[f"{name}_error"] = {"mean": error, "low": None, "high": None, "photos": photos}
    return {
        "label": method,
        "method": method,
        "min_psnr": None,
        "measures": measures,
        "detection": found,
        "spectrum": None,
        "card": None,
        "photos": [{} for _ in set(pairs.sources)],
        "example": None,
    }
