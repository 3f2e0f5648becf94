"""A run over many photos. It goes on past a bad one, and resumes from its journal."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from underpaint.batch.jobs import Done
from underpaint.batch.workers import Workers, outcomes
from underpaint.envelope.keys import SALT_BYTES, Key
from underpaint.errors import NoMessageError, UnderpaintError
from underpaint.files import check_writable, explained, read_bytes, writing
from underpaint.journal import Journal
from underpaint.limits import MAX_PHOTO_BYTES
from underpaint.progress import Notify, Progress

Row = dict[str, Any]
Job = Callable[[bytes], Done]
Output = tuple[Path, bytes, int]
"""A file's path, content and mode."""


class Run:
    """With no ``report`` it keeps no journal either."""

    def __init__(
        self,
        workers: Workers,
        report: Path | None,
        inputs: Iterable[Path | None],
        force: bool,
        progress: Progress,
        notify: Notify,
    ) -> None:
        """Neither ``inputs`` nor any photo is ever replaced."""
        self._workers, self._report, self.force = workers, report, force
        self._progress, self.notify = progress, notify
        self._inputs = {_identity(path) for path in inputs if path}
        self._journal_path = report and report.with_name(f"{report.name}.journal")
        self._journal = Journal[Row](self._journal_path)
        self._fresh = not self._journal.rows
        if report:
            self._check(report, force or not self._fresh)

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
        check: Callable[[set[Path]], None] = lambda _: None,
    ) -> list[Row]:
        """A row for each photo, in order. ``settings`` are all that decides the jobs, if secret.

        Before any work, ``check`` is given the files that this very run has written so far.
        """
        self._inputs |= set(map(_identity, jobs))
        salt = self._journal.rows.get("salt", {"hex": secrets.token_hex(SALT_BYTES)})
        signature = self._signature(stage, settings, bytes.fromhex(salt["hex"]))
        if self._report:
            self._check(self._report, self.force or signature in self._journal.rows)
        keys = {photo: f"{signature} {photo.absolute()} {_stamp(photo)}" for photo in jobs}
        rows = {photo: row for photo in jobs if (row := self._finished(keys[photo]))}
        check({Path(row["output"]).absolute() for row in rows.values() if "output" in row})
        self._journal.add("salt", salt)
        self._journal.add(signature, {})
        if rows:
            self.notify(
                f"Resuming: {stage.lower()} is done for {len(rows):,} of {len(jobs):,} photos"
            )

        left = {photo: job for photo, job in jobs.items() if photo not in rows}
        for photo, outcome in self.outcomes(stage, left, secret=settings is not None):
            try:
                if isinstance(outcome, UnderpaintError):
                    raise outcome
                rows[photo] = self._kept(keys[photo], *output(photo, outcome))
            except UnderpaintError as error:
                rows[photo] = {"error": str(error), "exit_status": error.exit_status}
                if isinstance(error, NoMessageError):
                    self._kept(keys[photo], rows[photo], None)
        return [{"photo": str(photo), **rows[photo]} for photo in jobs]

    def finish(self, result: dict[str, Any]) -> None:
        """Write the report. The journal stays if any photo is worth trying again."""
        if self._report and self._journal_path:
            with writing(self._report, force=True, mode=0o600) as file:
                file.write(json.dumps(result, indent=2).encode() + b"\n")
            final = (None, NoMessageError.exit_status)
            if all(row.get("exit_status") in final for row in result["photos"]):
                self._journal_path.unlink(missing_ok=True)

    def abandon(self) -> None:
        """For a run that has written nothing else."""
        if self._fresh and self._journal_path:
            self._journal_path.unlink(missing_ok=True)

    def _check(self, path: Path, force: bool) -> None:
        is_input = path.exists() and _identity(path) in self._inputs
        check_writable(path, force=force, keep=[path] * is_input)

    def _kept(self, key: str, row: Row, output: Output | None) -> Row:
        if output is None:
            self._journal.add(key, {"row": row})
            return row
        path, content, mode = output
        row = row | {"output": str(path)}
        with explained("write", path):
            path.parent.mkdir(mode | (mode & 0o444) >> 2, parents=True, exist_ok=True)
            self._check(path, self.force)
        with writing(path, force=self.force, mode=mode) as file:
            file.write(content)
            file.flush()
            # Before the file appears, so that an interruption never leaves one that is unknown.
            # Not by its digest, from which a short message could be guessed.
            stamp = _stamp(file.fileno())
            self._journal.add(key, {"row": row, "file": str(path.absolute()), "stamp": stamp})
        return row

    def _finished(self, key: str) -> Row | None:
        entry = self._journal.rows.get(key, {})
        intact = "file" not in entry or entry["stamp"] == _stamp(Path(entry["file"]))
        return entry.get("row") if intact else None

    def _signature(self, stage: str, settings: bytes | None, salt: bytes) -> str:
        """Through Argon2id, so that the journal makes no guess at a password any cheaper."""
        if settings is None or self._journal_path is None:
            return stage
        return Key(hashlib.sha256(settings).hexdigest(), salt).derive(stage).hex()


def _stamp(file: Path | int) -> str | None:
    with suppress(OSError):
        return f"{os.stat(file).st_size} {os.stat(file).st_mtime_ns}"
    return None


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return path.stat().st_dev, path.stat().st_ino
    return None
