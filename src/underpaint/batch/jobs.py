"""What a worker does with one photo's bytes."""

import io
from dataclasses import asdict, dataclass, field
from typing import Any

from underpaint import album
from underpaint.api import inspecting
from underpaint.cover import Choices
from underpaint.embedding import extraction
from underpaint.envelope.keys import Lock, Opener
from underpaint.models.model import Model
from underpaint.photos.reading import read_photo
from underpaint.progress import silent
from underpaint.results import Stego


@dataclass(frozen=True)
class Done:
    facts: dict[str, Any] = field(default_factory=dict)
    content: bytes = field(default=b"", repr=False)


def room(choices: Choices, photo: bytes) -> Done:
    return Done({"room": choices.cover(photo).largest_payload(silent)[0]})


def hide(
    choices: Choices, lock: Lock, payload: bytes, raw: int, name: str | None, photo: bytes
) -> Done:
    """``raw`` and ``name`` are the message's size and name, for a refusal."""
    cover = choices.cover(photo)
    if part := album.Part.of(payload):
        return _saved(cover.holding_part(part, lock, silent))
    if stego := cover.hidden(payload, lock, silent):
        return _saved(stego)
    raise cover.refusal(raw, len(payload), name, silent)


def _saved(stego: Stego) -> Done:
    stego.save(file := io.BytesIO())
    return Done(stego.facts(), file.getvalue())


def extract(openers: list[Opener], own: Model | None, photo: bytes) -> Done:
    return Done(content=extraction.extract(read_photo(photo), openers, own, silent))


def detect(photo: bytes) -> Done:
    return Done(asdict(inspecting.detect(photo)))
