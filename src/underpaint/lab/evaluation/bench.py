"""Measuring every subject on one photo after another, from the journal where it has the rows."""

import base64
import hashlib
import io
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from underpaint.errors import FileError, UsageError
from underpaint.journal import Journal
from underpaint.lab.evaluation.subject import SAMPLE_SIDE, Subject
from underpaint.lab.records import Example, Row
from underpaint.photos.crops import crops
from underpaint.photos.photo import Photo
from underpaint.photos.reading import read_photo

if TYPE_CHECKING:
    from underpaint.lab.evaluation.perception import Perception


@dataclass
class Sheet:
    """One photo's outcome."""

    skipped: list[str] = field(default_factory=list)
    classes: list[float] | None = None
    """Of the cover; None if it could not be read."""
    rows: dict[int, Row] = field(default_factory=dict)
    """By the subject's place."""


class Bench:
    """Several threads may measure at once."""

    def __init__(
        self, subjects: list[Subject], crop: int, vgg: bool, inception: bool, journal: Journal[Row]
    ) -> None:
        self._subjects, self._crop, self._journal = subjects, crop, journal
        self._extras = f"{vgg} {inception}"
        self._perception: Perception | None = None
        if vgg or inception:
            from underpaint.lab.evaluation import perception  # It imports torch.

            self._perception = perception.Perception(vgg, inception)
        self._torch = threading.Lock()
        self.examples: list[Example | None] = [None] * len(subjects)
        """Left empty on a worker, which needs none."""

    def measure(self, path: Path | bytes, name: str, timed: bool) -> Sheet:
        """``name`` stands for the photo in all that is reported."""
        try:
            whole = read_photo(path)
        except FileError as error:
            return Sheet(
                [str(error).replace(str(path) if isinstance(path, Path) else "the photo", name, 1)]
            )
        [cover] = crops(whole, self._crop)
        digest = hashlib.sha256(f"{cover.pixels.shape} {cover.stored_as_rgb}".encode())
        for samples in (cover.pixels, cover.visible):
            digest.update(b"" if samples is None else samples.tobytes())
        stem, seed = f"{digest.hexdigest()} {self._extras}", int.from_bytes(digest.digest())
        journal = self._journal
        if stem not in journal.rows and (classes := self._classes(cover)):
            journal.add(stem, {"classes": classes})
        sheet = Sheet(classes=journal.rows.get(stem, {}).get("classes", []))

        for index, subject in enumerate(self._subjects):
            key, kept = f"{stem} {subject.identity}", subject.chosen.format == "jpg"
            [cover] = crops(whole, self._crop, keep_jpeg=kept)
            key += hashlib.sha256(cover.jpeg).hexdigest() if cover.jpeg else ""
            try:
                if self.examples and self.examples[index] is None:
                    # This also loads the networks and the decoder, outside the timed runs.
                    self.examples[index] = _example(subject, name, cover, seed)
                if key not in journal.rows:
                    journal.add(key, self._row(subject, cover, seed, timed))
            except UsageError as error:
                sheet.skipped.append(f"{name}, for {subject.label}: {error}")
            else:
                sheet.rows[index] = {"photo": name, **journal.rows[key]}
        return sheet

    def _row(self, subject: Subject, cover: Photo, seed: int, timed: bool) -> Row:
        row, pair = subject.measured(cover, seed)
        if not timed:
            row["measures"] = {k: v for k, v in row["measures"].items() if "seconds" not in k}
        if pair and self._perception:
            with self._torch:
                distance = self._perception.distance(*pair)
            if distance is not None:
                row["measures"]["vgg"] = distance
            row["classes"] = self._classes(pair[1])
        return row

    def _classes(self, photo: Photo) -> list[float]:
        with self._torch:
            return self._perception.classes(photo) if self._perception else []


def _example(subject: Subject, photo: str, cover: Photo, seed: int) -> Example | None:
    [middle] = crops(cover, SAMPLE_SIDE, keep_jpeg=True)
    _, pair = subject.measured(cover if subject.chosen.least_side > SAMPLE_SIDE else middle, seed)
    return pair and {"photo": photo, "cover": _png(pair[0]), "stego": _png(pair[1])}


def _png(photo: Photo) -> str:
    """Black where it is transparent, since what lies there was not meant to be seen."""
    photo = photo.middle(SAMPLE_SIDE)
    shown = photo.pixels if photo.visible is None else photo.pixels * photo.visible[..., None]
    Photo(shown).image().save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()
