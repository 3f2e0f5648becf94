"""A run over many photos. It goes on past a bad one, and resumes from its journal."""

import hashlib
import json
import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from underpaint.batch.jobs import Done
from underpaint.batch.workers import Workers, outcomes
from underpaint.envelope.keys import SALT_BYTES, Key
from underpaint.errors import FileError, UnderpaintError, UsageError
from underpaint.files import check_writable, explained, read_bytes, writing
from underpaint.journal import Journal
from underpaint.limits import MAX_PHOTO_BYTES
from underpaint.photos.folders import some_photos_in
from underpaint.progress import Notify, Progress

Row = dict[str, Any]
Job = Callable[[bytes], Done]
Output = tuple[Path, bytes, int]
"""A file's path, content and mode."""


def listed(sources: Sequence[Path], output: Path | None = None) -> dict[Path, Path]:
    """Each photo, with a name of its own for what is made of it: its place, less its suffix."""
    places: dict[Path, Path] = {}
    for source in sources:
        if not source.is_dir():
            places[source] = Path(source.name)
            continue
        if output and source.resolve().is_relative_to(output.resolve()):
            if source.resolve() == output.resolve():
                raise UsageError(f"{output} holds the photos; name another folder for the results")
            output = None
        for photo in some_photos_in([source]):
            if not (output and photo.absolute().parent.resolve().is_relative_to(output.resolve())):
                places[photo] = photo.relative_to(source)
    stems = {photo: place.parent / place.stem for photo, place in places.items()}
    shared, taken = Counter(str(stem).casefold() for stem in stems.values()), set()
    for photo, stem in stems.items():
        name = str(places[photo] if shared[str(stem).casefold()] > 1 else stem)
        numbered = chain([name], (f"{name}-{number}" for number in count(2)))
        stems[photo] = Path(next(each for each in numbered if each.casefold() not in taken))
        taken.add(str(stems[photo]).casefold())
    return stems


class Run:
    """With no ``report`` it keeps no journal either."""

    def __init__(
        self, workers: Workers, report: Path | None, force: bool, progress: Progress, notify: Notify
    ) -> None:
        self._workers, self._report, self._force = workers, report, force
        self._progress, self._notify = progress, notify
        self._journal_path = report and report.with_name(f"{report.name}.journal")
        self._journal = Journal[Row](self._journal_path)
        if report:
            check_writable(report, force=force or bool(self._journal.rows))

    def outcomes(
        self, stage: str, jobs: Mapping[Path, Job], *, secret: bool
    ) -> Iterator[tuple[Path, Done | UnderpaintError]]:
        def work_for(photo: Path) -> Callable[[], Done]:
            return partial(jobs[photo], read_bytes(photo, MAX_PHOTO_BYTES))

        if jobs:
            with self._workers.pool(len(jobs), secret=secret) as pool:
                for done, outcome in enumerate(outcomes(pool, jobs, work_for), 1):
                    self._progress(stage, done, len(jobs))
                    yield outcome

    def rows(
        self,
        stage: str,
        jobs: Mapping[Path, Job],
        settings: bytes | None,
        output: Callable[[Path, Done], tuple[Row, Output | None]] = lambda _, done: (
            done.facts,
            None,
        ),
    ) -> list[Row]:
        """A row for each photo, in order. ``settings`` are all that decides the jobs, if secret."""
        signature = self._signature(stage, settings)
        keys = {photo: f"{signature} {_stamp(photo)}" for photo in jobs}
        rows = {photo: row for photo in jobs if (row := self._finished(keys[photo]))}
        if rows:
            self._notify(f"Resuming: {len(rows):,} of {len(jobs):,} photos are done")
        left = {photo: job for photo, job in jobs.items() if photo not in rows}
        for photo, outcome in self.outcomes(stage, left, secret=settings is not None):
            try:
                if isinstance(outcome, UnderpaintError):
                    raise outcome
                rows[photo] = self._kept(keys[photo], photo, *output(photo, outcome))
            except UnderpaintError as error:
                rows[photo] = {"error": str(error), "exit_status": error.exit_status}
        return [{"photo": str(photo), **rows[photo]} for photo in jobs]

    def finish(self, result: dict[str, Any]) -> None:
        """Write the report. If any photo failed the journal stays, to try only those again."""
        if self._report and self._journal_path:
            with writing(self._report, force=True, mode=0o600) as file:
                file.write(json.dumps(result, indent=2).encode() + b"\n")
            if not any("error" in row for row in result["photos"]):
                self._journal_path.unlink(missing_ok=True)

    def _kept(self, key: str, photo: Path, row: Row, output: Output | None) -> Row:
        if output is None:
            self._journal.add(key, {"row": row})
            return row
        path, content, mode = output
        row = row | {"output": str(path)}
        with explained("write", path):
            path.parent.mkdir(mode | (mode & 0o444) >> 2, parents=True, exist_ok=True)
        with writing(path, force=self._force, keep=[photo], mode=mode) as file:
            file.write(content)
            # Before the file appears, so that an interruption never leaves one that is unknown.
            digest = hashlib.sha256(content).hexdigest()
            self._journal.add(key, {"row": row, "file": str(path.absolute()), "sha256": digest})
        return row

    def _finished(self, key: str) -> Row | None:
        entry = self._journal.rows.get(key, {})
        with suppress(FileError):
            if "file" not in entry or entry["sha256"] == _digest(Path(entry["file"])):
                return entry.get("row")
        return None

    def _signature(self, stage: str, settings: bytes | None) -> str:
        """Through Argon2id, so that the journal makes no guess at a password any cheaper."""
        if settings is None or self._journal_path is None:
            return stage
        if "salt" not in self._journal.rows:
            self._journal.add("salt", {"hex": secrets.token_hex(SALT_BYTES)})
        salt = bytes.fromhex(self._journal.rows["salt"]["hex"])
        return Key(hashlib.sha256(settings).hexdigest(), salt).derive(stage).hex()


def _stamp(photo: Path) -> str:
    with suppress(OSError):
        return f"{photo.absolute()} {photo.stat().st_size} {photo.stat().st_mtime_ns}"
    return str(photo)


def _digest(path: Path) -> str:
    with explained("read", path), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
