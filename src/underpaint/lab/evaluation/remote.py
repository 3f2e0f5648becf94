"""Measuring photos on a cluster's workers."""

import hashlib
from collections.abc import Callable, Generator, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from underpaint.batch.workers import Pool, outcomes
from underpaint.files import read_bytes
from underpaint.journal import Journal
from underpaint.lab.evaluation.bench import Bench, Sheet
from underpaint.lab.evaluation.subject import Subject
from underpaint.limits import MAX_PHOTO_BYTES
from underpaint.photos.folders import digest_of

_benches: dict[str, Bench] = {}
"""A worker keeps its last one, whose networks are slow to load."""


@dataclass(frozen=True)
class Order:
    subjects: tuple[Subject, ...]
    crop: int
    vgg: bool
    inception: bool

    def signature(self) -> str:
        parts = [each.identity for each in self.subjects], self.crop, self.vgg, self.inception
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def sheets_from(
    pool: Pool, order: Order, names: Mapping[Path, str], journal: Journal[Any]
) -> Generator[Sheet, None, None]:
    """In the order of ``names``."""
    signature = order.signature()
    keys = {path: f"{signature} {name} {digest_of([path])}" for path, name in names.items()}

    def work_for(path: Path) -> Callable[[], Sheet]:
        photo = read_bytes(path, MAX_PHOTO_BYTES, names[path])
        return partial(_measured, order, signature, names[path], photo)

    sheets = {
        path: _restored(journal.rows[key]) for path, key in keys.items() if key in journal.rows
    }
    coming = outcomes(pool, [path for path in names if path not in sheets], work_for)
    for path in names:
        while path not in sheets:
            done, outcome = next(coming)
            if isinstance(outcome, Sheet):
                journal.add(keys[done], {"sheet": asdict(outcome)})
            sheets[done] = (
                outcome if isinstance(outcome, Sheet) else Sheet([f"{names[done]}: {outcome}"])
            )
        yield sheets.pop(path)


def _restored(row: dict[str, Any]) -> Sheet:
    """JSON has made its numbers into strings."""
    sheet = Sheet(**row["sheet"])
    sheet.rows = {int(index): each for index, each in sheet.rows.items()}
    return sheet


def _measured(order: Order, signature: str, name: str, photo: bytes) -> Sheet:
    if (bench := _benches.get(signature)) is None:
        bench = Bench([*order.subjects], order.crop, order.vgg, order.inception, Journal(None))
        bench.examples = []
        _benches.clear()
        _benches[signature] = bench
    return bench.measure(photo, name, timed=False)
