"""Finding a message, whichever method hid it. The later readers are imported only if needed."""

from collections.abc import Sequence
from contextlib import suppress

from underpaint.embedding.syndrome import receiver as syndromes
from underpaint.envelope.keys import Opener
from underpaint.errors import NoMessageError
from underpaint.models.card import COST_METHOD, ROBUST_METHOD
from underpaint.models.model import Model
from underpaint.photos.photo import Photo
from underpaint.progress import Progress


def extract(
    stego: Photo, openers: Sequence[Opener], own: Model | None, progress: Progress
) -> bytes:
    """The payload. With ``own``, a user's network, no shipped method takes part."""
    own = None if own is None or own.card.method == COST_METHOD else own
    for opener in openers[:-1]:
        with suppress(NoMessageError):
            return _extract(stego, opener, own, progress)
    return _extract(stego, openers[-1], own, progress)


def _extract(stego: Photo, opener: Opener, own: Model | None, progress: Progress) -> bytes:
    robust = own is not None and own.card.method == ROBUST_METHOD
    # The most fragile first: where a photo was used twice, that one is the later message.
    payload = None if own else syndromes.extract(stego, opener)
    if payload is None and stego.jpeg is None and not robust:
        from underpaint.embedding.network import receiver as networks

        payload = networks.extract(stego, opener, own, progress)
    if payload is None and (robust or own is None):
        from underpaint.embedding.robust import receiver as frames

        payload = frames.extract(stego, opener, own)
    if payload is not None:
        return payload
    key = "it needs a password or a key file" if opener is None else "the password or key is wrong"
    model = "another model" if own else "a model of one's own, which --model must name"
    raise NoMessageError(
        f"no message found: the photo holds none, or {key}, or it was resized, edited or saved "
        "again as JPEG since (chat apps do this, and only --method robust survives it), or it was "
        f"made with {model}"
    )
