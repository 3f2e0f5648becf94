"""Putting a message into photos, and what they have room for."""

from collections.abc import Sequence
from types import EllipsisType

from underpaint import album
from underpaint.cover import Choices
from underpaint.embedding import registry
from underpaint.envelope.identities import Recipient
from underpaint.envelope.keys import lock_of
from underpaint.envelope.message import Message, pack
from underpaint.files import StrPath
from underpaint.limits import MIN_PSNR
from underpaint.models.model import ModelSource, own_model
from underpaint.photos.reading import PhotoSource
from underpaint.progress import Progress, silent
from underpaint.results import MethodInfo, Room, Stego


def hide(
    cover: PhotoSource,
    data: bytes | str,
    *,
    password: str | EllipsisType | None = ...,
    recipient: Recipient | StrPath | None = None,
    name: str | None = None,
    method: str | None = None,
    model: ModelSource | None = None,
    min_psnr: float = MIN_PSNR,
    format: str | None = None,
    keep_location: bool = False,
    progress: Progress = silent,
) -> Stego:
    """Hide ``data`` with the gentlest setting that fits, and read it back before returning.

    Give a ``password`` or a ``recipient``; ``password=None`` lets anyone read the message. A string
    is hidden as UTF-8. ``name`` is the file name that `reveal` gives back, and ``model`` the path
    of a model of one's own. With no ``format``, a JPEG cover gives a JPEG if the method and the
    message's size allow.
    """
    lock, message = lock_of(password, recipient), Message.of(data, name)
    prepared = Choices(method, model, min_psnr, format, keep_location).cover(cover)
    return prepared.holding(message, lock, progress)


def hide_album(
    covers: Sequence[PhotoSource],
    data: bytes | str,
    *,
    spares: int = 0,
    password: str | EllipsisType | None = ...,
    recipient: Recipient | StrPath | None = None,
    name: str | None = None,
    method: str | None = None,
    model: ModelSource | None = None,
    min_psnr: float = MIN_PSNR,
    format: str | None = None,
    keep_location: bool = False,
    progress: Progress = silent,
) -> list[Stego]:
    """Spread ``data`` over all the covers that are large enough; any ``spares`` may be lost.

    The other arguments are those of `hide`.
    """
    lock, packed = lock_of(password, recipient), pack(Message.of(data, name))
    album.check_shape(len(covers), spares)
    choices = Choices(method, own_model(model), min_psnr, format, keep_location)
    prepared = [choices.cover(cover) for cover in covers]
    rooms = [cover.largest_payload(progress)[0] for cover in prepared]
    return [
        prepared[place].holding_part(part, lock, progress, f"cover {place}")
        for place, part in album.split(packed, rooms, spares).items()
    ]


def capacity(
    cover: PhotoSource,
    *,
    password: str | None = None,
    recipient: Recipient | StrPath | None = None,
    name: str | None = None,
    method: str | None = None,
    model: ModelSource | None = None,
    min_psnr: float = MIN_PSNR,
    format: str | None = None,
    progress: Progress = silent,
) -> Room:
    """How many incompressible bytes `hide` takes with the same arguments.

    Room is left for a name of 64 bytes, or for ``name`` if that is longer. A key takes no room,
    and is accepted so that the two calls match.
    """
    lock_of(password, recipient)
    return Choices(method, model, min_psnr, format).cover(cover).room(name, progress)


def methods() -> list[MethodInfo]:
    return [
        MethodInfo(each.name, each.summary, each.formats, each.name in registry.DEFAULTS)
        for each in registry.all_methods().values()
    ]
