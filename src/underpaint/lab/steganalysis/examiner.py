"""Detection error: (false alarms + misses) / 2 on photos that the detector has not seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint.errors import UsageError
from underpaint.lab.evaluation.subject import Subject
from underpaint.lab.records import Detection
from underpaint.lab.steganalysis.fisher import Fisher
from underpaint.lab.steganalysis.pairs import Covers, Pairs, View
from underpaint.lab.steganalysis.settings import FEATURE_SETS, Steganalysis
from underpaint.progress import Progress

Scores = NDArray[np.float32]
"""Shape (2, pairs): covers, then their stego photos. Above 0 means stego."""

LEAST_PHOTOS = 8
CAUGHT = 0.1
"""A method counts as caught at this error or less."""
FALSE_ALARMS = np.linspace(0, 1, 51)
CONTROLS = {"png": Subject("lsb", min_psnr=50), "jpg": Subject("f5", min_psnr=20)}
"""Covers filled by the classics. A detector that misses these says nothing by missing others."""

_CONTROL_CAUGHT = 0.15
_TRAINING_SHARE = 0.8


class Examiner:
    """With no ``training`` photos, each split trains on half of the one set of test photos."""

    def __init__(
        self,
        tests: Sequence[Sequence[Path]],
        training: Sequence[Path],
        side: int,
        settings: Steganalysis,
        progress: Progress,
    ) -> None:
        self._paths, self._apart = [training, *tests] if training else tests, bool(training)
        self._side, self._settings, self._progress = side, settings, progress
        self._covers: dict[tuple[str, float | None], list[Covers]] = {}
        self._controls: dict[tuple[str, int], list[float]] = {}

    def pairs(
        self, subject: Subject, analysts: Subject | None = None, covers: list[Covers] | None = None
    ) -> list[Pairs]:
        """The first are for training. The analyst may have to make those in another way."""
        covers = covers or self._covers_for(subject)
        makers = [analysts or subject, *[subject] * (len(covers) - 1)]
        found = [Pairs.of(*both, self._progress) for both in zip(covers, makers, strict=True)]
        for pairs, least in zip(found, [LEAST_PHOTOS, *[1] * len(found)], strict=False):
            if (count := len(set(pairs.sources))) < least:
                raise UsageError(
                    f"detection needs {least} photos that {subject.label} fits, not {count}"
                )
        return found

    def detections(self, pairs: list[Pairs], format: str) -> list[dict[str, Detection]]:
        """For each set of test photos, by detector. DCTR is only for JPEG files."""
        tested = pairs[self._apart :]
        found: list[dict[str, Detection]] = [{} for _ in tested]
        for name in self._settings.detectors:
            if name == "dctr" and format != "jpg":
                continue
            scores, converged = self._scores(name, pairs, self._settings)
            for place, splits in enumerate(scores):
                errors = [_least_error(split) for split in splits]
                caught = np.mean(errors) <= CAUGHT
                control = None if caught else self._control(name, pairs, format)[place]
                trusted = converged and control is not None and control <= _CONTROL_CAUGHT
                found[place][name] = {
                    "verdict": "caught" if caught else "measured" if trusted else "not converged",
                    "error": float(np.mean(errors)),
                    "errors": errors,
                    "untuned_error": float(np.mean([*map(_untuned_error, splits)])),
                    "control_error": control,
                    "found_by_false_alarms": np.mean([*map(_curve, splits)], axis=0)
                    .round(4)
                    .tolist(),
                    "training_pairs": len(pairs[0].made)
                    if self._apart
                    else len(pairs[0].made) // 2,
                    "test_pairs": splits[0].shape[1],
                }
        return found

    def _covers_for(self, subject: Subject) -> list[Covers]:
        format = subject.chosen.format
        kind = (format, subject.floor if format == "jpg" else None)
        if kind not in self._covers:
            sets: list[Covers] = []
            for paths in self._paths:
                channels = sets[0].channels if sets else None
                sets.append(
                    Covers(
                        paths,
                        self._side,
                        self._settings.crops_a_side,
                        subject,
                        channels,
                        self._progress,
                    )
                )
            if any(np.isin(other.sources, sets[0].sources).any() for other in sets[1:]):
                raise UsageError("a photo is among both the training and the test photos")
            self._covers[kind] = sets
        return self._covers[kind]

    def _control(self, name: str, pairs: list[Pairs], format: str) -> list[float]:
        """On the same covers, with the same budget, in one split."""
        key = (name, id(pairs[0].covers))
        if key not in self._controls:
            controls = self.pairs(CONTROLS[format], covers=[each.covers for each in pairs])
            scores, _ = self._scores(name, controls, replace(self._settings, splits=1))
            self._controls[key] = [_least_error(first) for first, *_ in scores]
        return self._controls[key]

    def _scores(
        self, name: str, pairs: list[Pairs], settings: Steganalysis
    ) -> tuple[list[list[Scores]], bool]:
        """By test set and split; and whether every split's detector converged."""
        views = [each.views(name, self._progress) for each in pairs]
        count = (
            settings.splits
            if name in FEATURE_SETS
            else min(settings.splits, settings.network_splits)
        )
        found: list[list[Scores]] = [[] for _ in pairs[self._apart :]]
        converged, size = True, 0
        for seed, trains in enumerate(self._splits(pairs[0].sources, count)):
            covers, stegos = (_chosen(side, trains) for side in views[0])
            score: Callable[[Any], NDArray[np.float32]]
            if name in FEATURE_SETS:
                self._progress("Training ensembles", seed, count)
                fisher = Fisher(np.array(covers), np.array(stegos), pairs[0].sources[trains], seed)
                score = fisher.ensemble(size := size or fisher.best_size()).scores
            else:
                from underpaint.lab.steganalysis.convolutional import Detector  # It imports torch.

                network = Detector(name, covers, stegos, settings.steps, seed, self._progress)
                score, converged = network.scores, converged and network.converged
            tests = (
                views[1:] if self._apart else [tuple(_chosen(side, ~trains) for side in views[0])]
            )
            for splits, sides in zip(found, tests, strict=True):
                scores = np.array([score(side) for side in sides])
                converged &= bool(np.isfinite(scores).all())
                splits.append(np.nan_to_num(scores))
        return found, converged

    def _splits(self, sources: NDArray[np.int64], count: int) -> Iterator[NDArray[np.bool_]]:
        """Whether each pair is trained on. All the crops of a photo fall on one side."""
        photos = np.unique(sources)
        kept = round(len(photos) * (_TRAINING_SHARE if self._apart else 0.5))
        for seed in range(count):
            yield np.isin(sources, np.random.default_rng(seed).permutation(photos)[:kept])


def _chosen(views: list[View], wanted: NDArray[np.bool_]) -> list[View]:
    return [views[index] for index in np.flatnonzero(wanted)]


def _least_error(scores: Scores) -> float:
    """At the best threshold, so that a detector which tells them apart always gets the credit."""
    covers, stegos = np.sort(scores)
    passed = np.searchsorted(covers, covers, "right") - np.searchsorted(stegos, covers, "right")
    return float(1 - passed.max(initial=0) / len(covers)) / 2


def _untuned_error(scores: Scores) -> float:
    return float((scores[0] > 0).mean() + (scores[1] <= 0).mean()) / 2


def _curve(scores: Scores) -> NDArray[np.float64]:
    """The ROC: the share of stego photos found, at each rate of false alarms."""
    thresholds = np.append(np.sort(scores[0])[::-1], -np.inf)
    allowed = (FALSE_ALARMS * scores.shape[1] + 1e-9).astype(int)
    return np.asarray((scores[1] > thresholds[allowed, None]).mean(1))
