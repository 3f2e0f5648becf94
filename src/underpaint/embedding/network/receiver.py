"""Finding a network's message in a photo."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from underpaint import keystream
from underpaint.embedding.network.body import Body, layout_key
from underpaint.embedding.network.header import PUBLIC, Header, Places
from underpaint.embedding.network.phase.channel import PhaseChannel
from underpaint.embedding.network.plain.channel import PlainChannel
from underpaint.embedding.network.tiles import Tiles
from underpaint.envelope.keys import SALT_BYTES, Key, Opener
from underpaint.errors import DamagedError, FileError, NoMessageError
from underpaint.models.model import Model, shipped_models
from underpaint.photos.photo import Photo, Pixels
from underpaint.progress import Progress


def find(stego: Photo, place_key: bytes = PUBLIC) -> tuple[Photo, bytes] | None:
    """The view of the photo in which there is a header, and that header. It takes no key."""
    return next(_headers(stego, place_key), None)


def erase_headers(photo: Photo, place_key: bytes = PUBLIC) -> None:
    """In place, so that a message left from before cannot be found instead of a newer one."""
    for view, sealed in _headers(photo, place_key):
        rows, columns = Places(view, place_key).pixels
        flips = keystream.random_bits(sealed[:SALT_BYTES], "", len(rows))
        view.pixels[rows, columns] ^= flips[:, None]


def extract(stego: Photo, opener: Opener, own: Model | None, progress: Progress) -> bytes | None:
    """The payload, or None if there is no header."""
    place_key = own.fingerprint if own else PUBLIC
    if (located := find(stego, place_key)) is None:
        return None
    view, sealed = located
    key = Key(opener, sealed[:SALT_BYTES])
    if (header := Header.opened(sealed, key)) is None:
        raise NoMessageError.for_key(opener)

    models = [own] if own else shipped_models()
    found = next((model for model in models if model.fingerprint.startswith(header.model)), None)
    if found is None:
        raise FileError("the message was hidden with a model that needs a newer Underpaint")
    kind = PhaseChannel if found.card.phase else PlainChannel
    tiles, layout = Tiles(view, place_key), layout_key(key, header.attempt)
    try:
        if found.card.channels != view.channels:
            raise ValueError("its model is for another kind of photo")
        channel = kind(tiles, found, layout, header.extent, header.tuning)
        body = Body(channel, header.tiles, header.size)
    except ValueError as error:
        raise DamagedError(f"a message is there, but its header is malformed: {error}") from error
    decoded = body.code.decode(body.read(view.pixels, "Reading", progress), progress=progress)
    if decoded is None or (payload := key.open("body", decoded)) is None:
        raise DamagedError(
            "a message is there and the key is right, but it is too damaged to recover: the photo "
            "was probably painted on, retouched or filtered; ask for the original file"
        )
    return payload


def _headers(stego: Photo, place_key: bytes) -> Iterator[tuple[Photo, bytes]]:
    for view in _views(stego):
        if sealed := Places(view, place_key).read(view.pixels):
            yield view, sealed


def _views(stego: Photo) -> Iterator[Photo]:
    """The photo turned and mirrored every way, in colour and as the grey photo it may have been."""
    kinds = [stego] if stego.channels == 1 else [stego, stego.with_pixels(stego.pixels[..., 1:2])]
    for turn in range(8):
        for kind in kinds:
            alpha = None if kind.alpha is None else _turned(kind.alpha, turn)
            yield replace(kind, pixels=_turned(kind.pixels, turn), alpha=alpha)


def _turned(samples: Pixels, turn: int) -> Pixels:
    return np.rot90(samples if turn < 4 else samples[:, ::-1], turn)
