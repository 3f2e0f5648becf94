"""What the page asks for, as calls of the library."""

import io
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import underpaint
from underpaint.analysis import BLIND_SPOTS
from underpaint.embedding import registry
from underpaint.envelope.identities import Identity, Recipient, key_text
from underpaint.envelope.names import file_name
from underpaint.errors import DoesNotFitError, UsageError
from underpaint.models.card import ROBUST_METHOD
from underpaint.photos import previews
from underpaint.photos.reading import read_photo
from underpaint.progress import Progress
from underpaint.results import SHARING

Fields = dict[str, Any]
Files = dict[str, bytes]
Job = Callable[[Fields, Files, Progress], tuple[Fields, Files]]

_MOST_TEXT_BYTES = 1 << 20
_THUMBNAIL, _PREVIEW = 320, 1600


def _thumbnail(fields: Fields, files: Files, progress: Progress) -> tuple[Fields, Files]:
    photo = read_photo(files["photo"])
    height, width, _ = photo.pixels.shape
    return {"width": width, "height": height}, {"picture": previews.shrunk(photo, _THUMBNAIL)}


def _capacity(fields: Fields, files: Files, progress: Progress) -> tuple[Fields, Files]:
    method = _method(fields["goal"], files["photo"])
    return asdict(underpaint.capacity(files["photo"], method=method, progress=progress)), {}


def _hide(fields: Fields, files: Files, progress: Progress) -> tuple[Fields, Files]:
    recipient = fields.get("recipient")
    try:
        stego = underpaint.hide(
            files["photo"],
            files["message"],
            password=fields.get("password", ...),
            # Never as a string, which could name a file on this machine.
            recipient=None if recipient is None else Recipient.parsed(recipient),
            name=fields.get("name"),
            method=_method(fields["goal"], files["photo"]),
            progress=progress,
        )
    except DoesNotFitError as error:
        # Its own remedies are options of the command.
        other = 'choose "Most room", or ' * (fields["goal"] != "room")
        raise DoesNotFitError(
            f"the message needs {error.size:,} bytes, and the photo holds {error.capacity:,} this "
            f"way; {other}use a larger photo or a smaller message"
        ) from error
    progress("Saving", 0, 1)
    stego.save(file := io.BytesIO())
    return stego.facts() | {
        "exposure": stego.exposure.sentence,
        "sharing": SHARING[stego.survives_sharing],
    }, {"stego": file.getvalue()}


def _compare(fields: Fields, files: Files, progress: Progress) -> tuple[Fields, Files]:
    before, after = read_photo(files["photo"]), read_photo(files["stego"])
    difference, magnification = previews.difference(before, after, _PREVIEW)
    return {"magnification": magnification}, {
        "before": previews.shrunk(before, _PREVIEW),
        "after": previews.shrunk(after, _PREVIEW),
        "difference": difference,
    }


def _reveal(fields: Fields, files: Files, progress: Progress) -> tuple[Fields, Files]:
    """Several photos are an album."""
    identity = Identity.parsed(key_text(files.pop("identity"))) if "identity" in files else None
    keys: Fields = {"password": fields.get("password"), "identity": identity, "progress": progress}
    photos = list(files.values())
    message = (
        underpaint.reveal(photos[0], **keys)
        if len(photos) == 1
        else underpaint.reveal_album(photos, **keys)
    )
    is_text = message.text is not None
    shown = is_text and len(message.data) <= _MOST_TEXT_BYTES
    return {"name": file_name(message.name, is_text), "is_text": shown}, {"message": message.data}


def _detect(fields: Fields, files: Files, progress: Progress) -> tuple[Fields, Files]:
    return asdict(underpaint.detect(files["photo"])) | {"blind_spots": BLIND_SPOTS}, {}


def _method(goal: str, photo: bytes) -> str:
    """Unlike the default, the first goal never gives up hiding for room."""
    hidden = registry.FOR_JPEG if photo.startswith(b"\xff\xd8") else registry.FOR_LOSSLESS
    methods = {"hidden": hidden, "room": registry.FOR_ROOM, "sharing": ROBUST_METHOD}
    if goal not in methods:
        raise UsageError(f"there is no goal {goal!r}")
    return methods[goal]


JOBS: dict[str, Job] = {
    job.__name__.lstrip("_"): job
    for job in (_thumbnail, _capacity, _hide, _compare, _reveal, _detect)
}
