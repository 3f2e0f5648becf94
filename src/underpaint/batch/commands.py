"""Hiding, revealing and detecting over many photos. Each gives a row for every photo."""

import hashlib
import pickle
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from underpaint import album
from underpaint.batch import jobs
from underpaint.batch.jobs import Done
from underpaint.batch.run import Job, Output, Row, Run, listed
from underpaint.cover import Choices
from underpaint.envelope.keys import Lock, Opener
from underpaint.envelope.message import Message, pack, unpack
from underpaint.envelope.names import file_name
from underpaint.models.model import Model, own_model
from underpaint.photos.formats import suffix_for
from underpaint.progress import Notify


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
        parts = album.split(packed, [row.get("room", 0) for row in measured], spares)
        payloads = {photo: parts[n].payload() for n, photo in enumerate(names) if n in parts}
        for row in measured:
            skipped = row.get("error", "it is too small for a part")
            rows[row["photo"]] = {"photo": row["photo"], "skipped": skipped}

    def output(cover: Path, done: Done) -> tuple[Row, Output]:
        path = folder / f"{names[cover]}{suffix_for(done.facts['format'], cover)}"
        return done.facts, (path, done.content, 0o666)

    hiding: dict[Path, Job] = {
        cover: partial(jobs.hide, choices, lock, payload, len(message.data), message.name)
        for cover, payload in payloads.items()
    }
    digests = sorted(hashlib.sha256(payload).digest() for payload in set(payloads.values()))
    done = run.rows(
        "Hiding", hiding, _settings(choices, lock, digests, str(folder.resolve())), output
    )
    return list((rows | {row["photo"]: row for row in done}).values())


def reveal(
    run: Run, sources: Sequence[Path], folder: Path, openers: list[Opener], own: Model | None
) -> list[Row]:
    """Each message goes into a folder that is named after its photo."""
    names = listed(sources, folder)

    def output(photo: Path, done: Done) -> tuple[Row, Output]:
        message = unpack(album.whole([done.content]))
        path = folder / names[photo] / file_name(message.name, message.text is not None)
        return {"name": message.name, "bytes": len(message.data)}, (path, message.data, 0o600)

    revealing = dict.fromkeys(names, partial(jobs.extract, openers, own))
    return run.rows("Revealing", revealing, _settings(openers, own, str(folder.resolve())), output)


def reveal_album(
    run: Run, sources: Sequence[Path], openers: list[Opener], own: Model | None, notify: Notify
) -> Message:
    payloads, revealing = [], dict.fromkeys(listed(sources), partial(jobs.extract, openers, own))
    for photo, outcome in run.outcomes("Revealing", revealing, secret=True):
        if isinstance(outcome, Done):
            payloads.append(outcome.content)
        else:
            notify(f"Skipped {photo}: {str(outcome).partition(': the photo holds none')[0]}")
    return unpack(album.whole(payloads))


def detect(run: Run, sources: Sequence[Path]) -> list[Row]:
    return run.rows("Examining", dict.fromkeys(listed(sources), jobs.detect), None)


def _settings(*values: object) -> bytes:
    """Only ever hashed."""
    return b"".join(pickle.dumps(value) for value in values)
