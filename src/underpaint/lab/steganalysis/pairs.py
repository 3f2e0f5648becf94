"""Covers, each with its stego photo and the number of the photo that it was cut from."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint import parallel
from underpaint.analysis import dctr, rich_model
from underpaint.embedding.method import Embedding
from underpaint.errors import FileError, UsageError
from underpaint.lab.evaluation.subject import Subject
from underpaint.photos.crops import crops
from underpaint.photos.jpeg.cover import read_coefficients
from underpaint.photos.photo import Photo
from underpaint.photos.reading import read_photo
from underpaint.progress import Progress

LEAST_SIDE = 64
View = NDArray[Any]
"""What a detector is shown of a photo: features, or pixels."""


def view(detector: str, photo: Photo, channels: int) -> View:
    if detector == "dctr":
        coefficients = read_coefficients(photo)
        assert coefficients is not None, "DCTR is only shown what a JPEG method wrote"
        return dctr.features(coefficients)
    pixels = (photo.in_colour() if channels == 3 else photo).pixels[..., :channels]
    return rich_model.features(pixels) if detector == "scrmq1" else pixels


class Covers:
    """Crops of some photos, as one kind of method takes them. Copies of a photo count as one."""

    def __init__(
        self,
        paths: Sequence[Path],
        side: int,
        a_side: int,
        like: Subject,
        channels: int | None,
        progress: Progress,
    ) -> None:
        def cut(index: int) -> list[tuple[int, Photo]]:
            try:
                photo = read_photo(paths[index])
                pieces = crops(photo, side, a_side, keep_jpeg=like.chosen.format == "jpg")
                wanted = [piece for piece in pieces if min(piece.pixels.shape[:2]) >= LEAST_SIDE]
                source = int.from_bytes(hashlib.sha256(photo.pixels.data).digest()[:7])
                return [(source, like.untouched(_alone(piece))) for piece in wanted]
            except (FileError, UsageError):
                return []

        found = [
            each
            for some in parallel.each(cut, len(paths), "Cutting covers", progress)
            for each in some
        ]
        kinds = Counter(photo.channels for _, photo in found)
        self.channels = channels or max(kinds, key=lambda kind: kinds[kind], default=3)
        """Covers of the rarer kind, grey or colour, are left out."""
        self.photos = [photo for _, photo in found if photo.channels == self.channels]
        self.sources = np.array(
            [n for n, photo in found if photo.channels == self.channels], np.int64
        )
        self._views: dict[str, list[View]] = {}

    def views(self, detector: str, progress: Progress) -> list[View]:
        if detector not in self._views:
            self._views[detector] = _views(detector, self.photos, self.channels, progress)
        return self._views[detector]


@dataclass(frozen=True)
class Pairs:
    """Covers that the message does not fit are left out."""

    covers: Covers
    made: dict[int, Embedding]

    @classmethod
    def of(cls, covers: Covers, subject: Subject, progress: Progress) -> "Pairs":
        def one(index: int) -> Embedding | None:
            return subject.stego(covers.photos[index], [index, int(covers.sources[index])])

        found = parallel.each(one, len(covers.photos), f"Hiding by {subject.label}", progress)
        return cls(covers, {index: done for index, done in enumerate(found) if done})

    @cached_property
    def sources(self) -> NDArray[np.int64]:
        return self.covers.sources[list(self.made)]

    def views(self, detector: str, progress: Progress) -> tuple[list[View], list[View]]:
        every, stegos = (
            self.covers.views(detector, progress),
            [done.photo for done in self.made.values()],
        )
        return [every[n] for n in self.made], _views(
            detector, stegos, self.covers.channels, progress
        )


def _alone(crop: Photo) -> Photo:
    """A view would keep its whole photo in memory."""
    return replace(
        crop, pixels=crop.pixels.copy(), alpha=None if crop.alpha is None else crop.alpha.copy()
    )


def _views(detector: str, photos: list[Photo], channels: int, progress: Progress) -> list[View]:
    return list(
        parallel.each(
            lambda n: view(detector, photos[n], channels),
            len(photos),
            f"Reading for {detector}",
            progress,
        )
    )
