"""Measuring methods and models on folders of photos."""

import base64
import hashlib
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from underpaint.errors import FileError, UsageError
from underpaint.files import StrPath
from underpaint.lab.evaluation.journal import Journal
from underpaint.lab.evaluation.statistics import inception_score, mean_of
from underpaint.lab.evaluation.subject import SAMPLE_SIDE, Subject
from underpaint.lab.records import Evaluation, Example, Result, Row
from underpaint.photos.folders import photos_in
from underpaint.photos.photo import Photo
from underpaint.photos.reading import read_photo
from underpaint.progress import Notify, Progress, quiet, silent

if TYPE_CHECKING:
    from underpaint.lab.evaluation.perception import Perception

__all__ = ["Evaluation", "Subject", "evaluate"]


def evaluate(
    subjects: Sequence[Subject],
    folders: Sequence[StrPath],
    *,
    crop: int = SAMPLE_SIDE,
    limit: int | None = None,
    vgg: bool = True,
    inception: bool = True,
    journal: StrPath | None = None,
    progress: Progress = silent,
    notify: Notify = quiet,
) -> Evaluation:
    """Measure each subject on the middle ``crop`` pixels a side of each photo, or all of it at 0.

    ``limit`` takes only the first photos, by name. With a ``journal`` file, the same call resumes
    after an interruption. ``notify`` is told of each skipped photo.
    """
    subjects = list({subject.identity: subject for subject in subjects}.values())
    roots = [Path(folder) for folder in folders]
    paths = photos_in(roots)[:limit]
    if not paths:
        raise FileError(f"there are no photos in {' or '.join(map(str, folders))}")
    bench = _Bench(subjects, vgg, inception, journal, notify)
    for done, path in enumerate(paths):
        progress("Evaluating", done, len(paths))
        # Reports are passed on, so they name nothing above the folder.
        root = next(root for root in roots if path.is_relative_to(root))
        name = (root.resolve().name / path.relative_to(root)).as_posix()
        try:
            cover = read_photo(path)
        except FileError as error:
            bench.skip(str(error).replace(str(path), name))
        else:
            bench.add(name, cover.middle(crop) if crop else cover)
    if not any(bench.rows):
        raise FileError(f"no photo could be evaluated; {bench.skipped[0]}")

    classes = [row["classes"] for row in bench.covers if row["classes"]]
    return {
        "folders": [root.resolve().name for root in roots],
        "photos": len(bench.covers),
        "crop": crop,
        "skipped": bench.skipped,
        "cover_inception": inception_score(classes) if classes else None,
        "results": list(map(_result, subjects, _labels(subjects), bench.rows, bench.examples)),
    }


class _Bench:
    """Gathers the rows, from the journal where it has them."""

    def __init__(
        self,
        subjects: list[Subject],
        vgg: bool,
        inception: bool,
        journal: StrPath | None,
        notify: Notify,
    ) -> None:
        self._subjects, self._notify, self._extras = subjects, notify, f"{vgg} {inception}"
        self._perception: Perception | None = None
        if vgg or inception:
            from underpaint.lab.evaluation import perception  # It imports torch.

            self._perception = perception.Perception(vgg, inception)
        self._journal = Journal(None if journal is None else Path(journal))
        if self._journal.rows:
            notify("Resuming an interrupted evaluation")
        self.covers: list[Row] = []
        self.rows: list[list[Row]] = [[] for _ in subjects]
        self.examples: list[Example | None] = [None] * len(subjects)
        self.skipped: list[str] = []

    def skip(self, cause: str) -> None:
        self.skipped.append(cause)
        self._notify(f"Skipped: {cause}")

    def add(self, photo: str, cover: Photo) -> None:
        digest = hashlib.sha256(f"{cover.pixels.shape} {cover.stored_as_rgb}".encode())
        for samples in (cover.pixels, cover.visible):
            digest.update(b"" if samples is None else samples.tobytes())
        name, seed = f"{digest.hexdigest()} {self._extras}", int.from_bytes(digest.digest())
        if name not in self._journal.rows and (classes := self._classes(cover)):
            self._journal.add(name, {"classes": classes})
        self.covers.append(self._journal.rows.get(name, {"classes": []}))

        for index, subject in enumerate(self._subjects):
            key = f"{name} {subject.identity}"
            try:
                if self.examples[index] is None:
                    # This also loads the networks and the decoder, outside the timed runs.
                    self.examples[index] = _example(subject, photo, cover, seed)
                if key not in self._journal.rows:
                    self._journal.add(key, self._row(subject, cover, seed))
            except UsageError as error:
                self.skip(f"{photo}, for {subject.label}: {error}")
            else:
                self.rows[index].append({"photo": photo, **self._journal.rows[key]})

    def _row(self, subject: Subject, cover: Photo, seed: int) -> Row:
        row, trial = subject.measured(cover, seed)
        if trial and self._perception:
            if (distance := self._perception.distance(trial.cover, trial.stego)) is not None:
                row["measures"]["vgg"] = distance
            row["classes"] = self._classes(trial.stego)
        return row

    def _classes(self, photo: Photo) -> list[float]:
        return self._perception.classes(photo) if self._perception else []


def _example(subject: Subject, photo: str, cover: Photo, seed: int) -> Example | None:
    _, trial = subject.measured(cover.middle(SAMPLE_SIDE), seed)
    if trial is None:
        return None
    return {"photo": photo, "cover": _png(trial.cover), "stego": _png(trial.stego)}


def _png(photo: Photo) -> str:
    """Black where it is transparent, since what lies there was not meant to be seen."""
    shown = photo.pixels if photo.visible is None else photo.pixels * photo.visible[..., None]
    Photo(shown).image().save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()


def _labels(subjects: list[Subject]) -> list[str]:
    """Models of one name, from different folders, are numbered."""
    total, seen = Counter(subject.label for subject in subjects), Counter[str]()
    labels = []
    for label in (subject.label for subject in subjects):
        seen[label] += 1
        labels.append(label if total[label] == 1 else f"{label} ({seen[label]})")
    return labels


def _result(subject: Subject, label: str, rows: list[Row], example: Example | None) -> Result:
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
        "spectrum": np.mean(spectra, axis=0).round(6).tolist() if spectra else None,
        "card": asdict(subject.own.card) if subject.own else None,
        "photos": rows,
        "example": example,
    }
