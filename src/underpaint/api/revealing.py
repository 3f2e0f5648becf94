"""Getting a message back."""

from collections.abc import Iterable

from underpaint import album
from underpaint.embedding import extraction
from underpaint.envelope.identities import Identities
from underpaint.envelope.keys import Opener, openers_of
from underpaint.envelope.message import Message, unpack
from underpaint.errors import DamagedError, FileError, NoMessageError, UnderpaintError
from underpaint.models.model import Model, ModelSource, own_model
from underpaint.photos.reading import PhotoSource
from underpaint.progress import Progress, silent
from underpaint.results import Stego, photo_of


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
    photo = photo_of(stego, start_numba=True)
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
            found[str(place)] = extraction.extract(photo_of(stego), openers, own, progress)
        except (DamagedError, FileError, NoMessageError) as error:
            found[str(place)] = error.with_traceback(None)
    return unpack(album.gathered(found))
