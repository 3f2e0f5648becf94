"""The library's calls. The command and the page are thin layers over them."""

from collections.abc import Iterable, Sequence
from types import EllipsisType

from underpaint import album
from underpaint.analysis.detection import Finding, examine
from underpaint.cover import Choices
from underpaint.embedding import extraction, registry
from underpaint.envelope.identities import Identities, Recipient
from underpaint.envelope.keys import Opener, lock_of, openers_of
from underpaint.envelope.message import Message, pack, unpack
from underpaint.errors import DamagedError, FileError, NoMessageError, UnderpaintError
from underpaint.files import StrPath
from underpaint.limits import MIN_PSNR
from underpaint.models.model import Model, ModelSource, own_model
from underpaint.photos.comparison import Comparison
from underpaint.photos.photo import Photo
from underpaint.photos.reading import PhotoSource, read_photo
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


def reveal(
    stego: PhotoSource | Stego,
    *,
    password: str | None = None,
    identity: Identities | None = None,
    model: ModelSource | None = None,
    progress: Progress = silent,
) -> Message:
    """The exact message, or an error: NoMessageError for a wrong key, DamagedError for damage.

    ``identity`` is the path of a key file, an `Identity`, or several of either.
    """
    return opened(stego, openers_of(password, identity), own_model(model), progress)


def opened(
    stego: PhotoSource | Stego, openers: list[Opener], own: Model | None, progress: Progress
) -> Message:
    photo = stego.photo if isinstance(stego, Stego) else read_photo(stego, for_coefficients=True)
    return unpack(album.whole([extraction.extract(photo, openers, own, progress)]))


def reveal_album(
    stegos: Iterable[PhotoSource | Stego],
    *,
    password: str | None = None,
    identity: Identities | None = None,
    model: ModelSource | None = None,
    progress: Progress = silent,
) -> Message:
    """From enough of an album's photos, in any order and among any others.

    With too few, IncompleteError tells how many are ``missing``.
    """
    openers, own = openers_of(password, identity), own_model(model)
    found: dict[str, bytes | UnderpaintError] = {}
    for place, stego in enumerate(stegos):
        try:
            found[str(place)] = extraction.extract(_photo(stego), openers, own, progress)
        except (DamagedError, FileError, NoMessageError) as error:
            found[str(place)] = error.with_traceback(None)
    return unpack(album.gathered(found))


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


def compare(cover: PhotoSource, stego: PhotoSource | Stego) -> Comparison:
    """PSNR, SSIM and a picture of the difference."""
    return Comparison.of(read_photo(cover), _photo(stego))


def detect(photo: PhotoSource | Stego) -> Finding:
    """Look for signs of a message, with no key. Finding none proves nothing."""
    return examine(_photo(photo))


def methods() -> list[MethodInfo]:
    return [
        MethodInfo(each.name, each.summary, each.formats, each.name in registry.DEFAULTS)
        for each in registry.all_methods().values()
    ]


def _photo(source: PhotoSource | Stego) -> Photo:
    return source.photo if isinstance(source, Stego) else read_photo(source)
