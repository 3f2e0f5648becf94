"""Finding a message, whichever method hid it."""

from underpaint.embedding.network import receiver as networks
from underpaint.embedding.robust import receiver as frames
from underpaint.embedding.syndrome import receiver as syndromes
from underpaint.errors import NoMessageError
from underpaint.models.card import COST_METHOD, ROBUST_METHOD
from underpaint.models.model import Model
from underpaint.photos.photo import Photo
from underpaint.progress import Progress


def extract(stego: Photo, password: str | None, own: Model | None, progress: Progress) -> bytes:
    """The payload. With ``own``, a user's network, no shipped method takes part."""
    if own is not None and own.card.method == COST_METHOD:
        own = None
    robust = own is not None and own.card.method == ROBUST_METHOD
    # The most fragile first: where a photo was used twice, that one is the later message.
    payload = None if own else syndromes.extract(stego, password)
    if payload is None and stego.jpeg is None and not robust:
        payload = networks.extract(stego, password, own, progress)
    if payload is None and (robust or own is None):
        payload = frames.extract(stego, password, own)
    if payload is not None:
        return payload
    key = "it needs a password" if password is None else "the password is wrong"
    model = "another model" if own else "a model of one's own, which --model must name"
    raise NoMessageError(
        f"no message found: the photo holds none, or {key}, or it was resized, edited or saved "
        f"again as JPEG since (chat apps do this, and only --method robust survives it), or it was "
        f"made with {model}"
    )
