"""Measuring methods and models on folders of photos."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import numpy as np

from underpaint import parallel
from underpaint.batch.workers import Workers
from underpaint.errors import FileError, UsageError
from underpaint.files import StrPath
from underpaint.journal import Journal
from underpaint.lab.evaluation.bench import Bench, Sheet
from underpaint.lab.evaluation.remote import Order, sheets_from
from underpaint.lab.evaluation.statistics import inception_score, mean_of
from underpaint.lab.evaluation.subject import SAMPLE_SIDE, Subject
from underpaint.lab.records import Detection, Evaluation, Example, Result, Row
from underpaint.lab.steganalysis.settings import Steganalysis
from underpaint.photos.folders import digest_of, some_photos_in
from underpaint.progress import Notify, Progress, quiet, silent

__all__ = ["Evaluation", "Steganalysis", "Subject", "evaluate"]

TIMED_PHOTOS = 10
"""These are measured one at a time, and the others side by side."""
_LARGEST_SHARED = 512


def evaluate(
    subjects: Sequence[Subject],
    folders: Sequence[StrPath],
    *,
    crop: int = SAMPLE_SIDE,
    limit: int | None = None,
    vgg: bool = True,
    inception: bool = True,
    steganalysis: Steganalysis | None = None,
    training: Sequence[StrPath] = (),
    journal: StrPath | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    notify: Notify = quiet,
) -> Evaluation:
    """Measure each subject on the middle ``crop`` pixels a side of each photo, or all of it at 0.

    ``limit`` takes only the first photos, by name. With a ``journal`` file, the same call resumes
    after an interruption. ``notify`` is told of each skipped photo. With ``steganalysis``,
    detectors are trained against each subject: on the folders ``training``, or else on half of
    the photos. With the address of a Dask ``scheduler``, its workers measure all but the first few.
    """
    subjects = list({subject.identity: subject for subject in subjects}.values())
    roots = [Path(folder) for folder in folders]
    paths = some_photos_in(roots)[:limit]
    taught = some_photos_in(map(Path, training)) if training else []
    kept = Journal[Row](None if journal is None else Path(journal))
    if kept.rows:
        notify("Resuming an interrupted evaluation")
    bench = Bench(subjects, crop, vgg, inception, kept)
    # A large photo keeps every core busy by itself, and several at once would fill the memory.
    alone = (
        min(TIMED_PHOTOS, len(paths)) if scheduler or 0 < crop <= _LARGEST_SHARED else len(paths)
    )

    def measure(index: int) -> Sheet:
        return bench.measure(paths[index], _name(paths[index], roots), timed=index < alone)

    sheets: list[Sheet] = []
    with ExitStack() as stack:
        if scheduler:
            # A model of one's own is a key.
            secret = any(subject.own for subject in subjects)
            pool = stack.enter_context(Workers(scheduler=scheduler).pool(len(paths), secret=secret))
            names = {path: _name(path, roots) for path in paths[alone:]}
            rest = sheets_from(pool, Order(tuple(subjects), crop, vgg, inception), names, kept)
        else:
            rest = parallel.each(lambda index: measure(alone + index), len(paths) - alone)
        stack.enter_context(closing(rest))
        for sheet in chain(map(measure, range(alone)), rest):
            sheets.append(sheet)
            for cause in sheet.skipped:
                notify(f"Skipped: {cause}")
            progress("Evaluating", len(sheets), len(paths))
    skipped = [cause for sheet in sheets for cause in sheet.skipped]
    rows = [[s.rows[index] for s in sheets if index in s.rows] for index in range(len(subjects))]
    if not any(rows):
        raise FileError(f"no photo could be evaluated; {skipped[0]}")

    found: list[dict[str, Detection]] = [{} for _ in subjects]
    if steganalysis:
        from underpaint.lab.steganalysis.examiner import Examiner

        examiner = Examiner([paths], taught, crop, steganalysis, progress)
        stem = f"{digest_of(paths)} {digest_of(taught)} {crop} {steganalysis}"
        for index, subject in enumerate(subjects):
            key = f"{stem} {subject.identity}"
            try:
                if set(steganalysis.detectors) == {"dctr"} and subject.chosen.format != "jpg":
                    raise UsageError(
                        f"dctr reads only JPEG files, which {subject.label} does not make"
                    )
                if key not in kept.rows:
                    [detections] = examiner.detections(
                        examiner.pairs(subject), subject.chosen.format
                    )
                    kept.add(key, {"detection": detections})
                found[index] = kept.rows[key]["detection"]
            except UsageError as error:
                skipped.append(str(error))
                notify(f"Skipped: {error}")

    classes = [sheet.classes for sheet in sheets if sheet.classes]
    return {
        "folders": [root.resolve().name for root in roots],
        "photos": sum(sheet.classes is not None for sheet in sheets),
        "crop": crop,
        "skipped": skipped,
        "cover_inception": inception_score(classes) if classes else None,
        "results": list(map(_result, subjects, _labels(subjects), rows, bench.examples, found)),
    }


def _name(path: Path, roots: list[Path]) -> str:
    """Reports are passed on, so they name nothing above the folder."""
    root = next(root for root in roots if path.is_relative_to(root))
    return (root.resolve().name / path.relative_to(root)).as_posix()


def _labels(subjects: list[Subject]) -> list[str]:
    """Models of one name, from different folders, are numbered."""
    total, seen = Counter(subject.label for subject in subjects), Counter[str]()
    labels = []
    for label in (subject.label for subject in subjects):
        seen[label] += 1
        labels.append(label if total[label] == 1 else f"{label} ({seen[label]})")
    return labels


def _result(
    subject: Subject,
    label: str,
    rows: list[Row],
    example: Example | None,
    detection: dict[str, Detection],
) -> Result:
    names = dict.fromkeys(name for row in rows for name in row["measures"])
    measures = {
        name: mean_of([row["measures"][name] for row in rows if name in row["measures"]])
        for name in names
    }
    if classes := [found for row in rows if (found := row.pop("classes", None))]:
        measures["inception"] = inception_score(classes)
    spectra = [row.pop("spectrum") for row in rows if "spectrum" in row]
    return {
        "label": label,
        "method": subject.chosen.name,
        "min_psnr": subject.floor,
        "measures": measures,
        "detection": detection,
        "spectrum": np.mean(spectra, axis=0).round(6).tolist() if spectra else None,
        "card": asdict(subject.own.card) if subject.own else None,
        "photos": rows,
        "example": example,
    }
