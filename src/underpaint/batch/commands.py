"""Hiding, revealing and detecting over many photos. Each gives a row for every photo."""

import hashlib
import pickle
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from underpaint import album
from underpaint.batch import jobs
from underpaint.batch.jobs import Done
from underpaint.batch.run import Job, Output, Row, Run
from underpaint.cover import Choices
from underpaint.envelope.keys import Lock, Opener
from underpaint.envelope.message import Message, pack, unpack
from underpaint.envelope.names import file_name
from underpaint.errors import DoesNotFitError, FileError, IncompleteError
from underpaint.models.model import Model, own_model
from underpaint.photos.folders import listed, photos_in
from underpaint.photos.formats import suffix_for


def hide(
    run: Run,
    covers: Path,
    folder: Path,
    message: Message,
    lock: Lock,
    choices: Choices,
    spares: int | None,
) -> list[Row]:
    """The message in every cover; or, given ``spares``, spread over them as an album."""
    choices = replace(choices, model=own_model(choices.model))
    choices.checked()
    names, packed = listed([covers], folder), pack(message)
    payloads, rows = dict.fromkeys(names, packed), {}
    if spares is not None:
        album.check_shape(len(names), spares)
        measuring = dict.fromkeys(names, partial(jobs.room, choices))
        measured = run.rows("Measuring", measuring, _settings(choices))
        for row in measured:
            skipped = row.get("error", "it is too small for a part")
            rows[row["photo"]] = {"photo": row["photo"], "skipped": skipped}
        parts = _parts(run, packed, measured, spares)
        payloads = {photo: parts[n].payload() for n, photo in enumerate(names) if n in parts}

    earlier = {path.absolute() for path in photos_in([folder] * folder.is_dir())}
    earlier -= {cover.absolute() for cover in names}
    stems = {(folder / names[cover]).absolute() for cover in payloads}
    alike = {path for path in earlier if path.with_suffix("") in stems}

    def check(ours: set[Path]) -> None:
        if spares is not None and (others := earlier - (alike if run.force else ours)):
            run.abandon()
            raise FileError(
                f"{folder} already has {min(others).name}; an album needs a folder of its own, so "
                "that two are never mixed"
            )

    def output(cover: Path, done: Done) -> tuple[Row, Output]:
        path = folder / f"{names[cover]}{suffix_for(done.facts['format'], cover)}"
        return done.facts, (path, done.content, 0o666)

    hiding: dict[Path, Job] = {
        cover: partial(jobs.hide, choices, lock, payload, len(message.data), message.name)
        for cover, payload in payloads.items()
    }
    digests = sorted(hashlib.sha256(payload).digest() for payload in set(payloads.values()))
    settings = _settings(choices, lock, digests, str(folder.resolve()))
    done = run.rows("Hiding", hiding, settings, output, check)
    rows |= {row["photo"]: row for row in done}
    written = {Path(row["output"]).absolute() for row in done if "output" in row}
    renewed = stems if run.force else {path.with_suffix("") for path in written}
    for path in sorted(path for path in alike - written if path.with_suffix("") in renewed):
        error = "it is left from before, and may hold an older message; remove it"
        rows[str(path)] = {
            "photo": str(path),
            "left": True,
            "error": error,
            "exit_status": FileError.exit_status,
        }
    return list(rows.values())


def _parts(run: Run, packed: bytes, measured: list[Row], spares: int) -> dict[int, album.Part]:
    try:
        return album.split(packed, [row.get("room", 0) for row in measured], spares)
    except DoesNotFitError as error:
        run.abandon()
        unread = [row for row in measured if "error" in row]
        for row in unread:
            run.notify(f"Skipped {row['photo']}: {row['error']}")
        if len(unread) == len(measured):
            raise FileError("none of the covers can be used") from error
        raise


def reveal(
    run: Run, sources: Sequence[Path], folder: Path, openers: list[Opener], own: Model | None
) -> list[Row]:
    """Each message goes into a folder that is named after its photo."""
    names = listed(sources, folder)

    def output(photo: Path, done: Done) -> tuple[Row, Output]:
        try:
            message = unpack(album.whole([done.content]))
        except IncompleteError as error:
            raise IncompleteError("it holds a part of an album; use --album") from error
        path = folder / names[photo] / file_name(message.name, message.text is not None)
        return {"name": message.name, "bytes": len(message.data)}, (path, message.data, 0o600)

    revealing = dict.fromkeys(names, partial(jobs.extract, openers, own))
    return run.rows("Revealing", revealing, _settings(openers, own, str(folder.resolve())), output)


def reveal_album(
    run: Run, photos: Iterable[Path], openers: list[Opener], own: Model | None
) -> Message:
    revealing = dict.fromkeys(photos, partial(jobs.extract, openers, own))
    found = {
        str(photo): outcome.content if isinstance(outcome, Done) else outcome
        for photo, outcome in run.outcomes("Revealing", revealing, secret=True)
    }
    return unpack(album.gathered(found, run.notify))


def detect(run: Run, sources: Sequence[Path]) -> list[Row]:
    return run.rows("Examining", dict.fromkeys(listed(sources), jobs.detect), None)


def _settings(*values: object) -> bytes:
    """Only ever hashed."""
    return b"".join(pickle.dumps(value) for value in values)
