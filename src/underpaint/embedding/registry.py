"""The methods by name, and those that are tried when none is named."""

from dataclasses import replace
from functools import cache, partial

from underpaint.embedding.above_lsb import AboveLsb
from underpaint.embedding.method import Method
from underpaint.embedding.network.sender import NetworkMethod
from underpaint.embedding.robust.sender import RobustMethod
from underpaint.embedding.syndrome import methods
from underpaint.embedding.syndrome.canvas import JpegCanvas, PixelCanvas
from underpaint.embedding.syndrome.lsb import LsbBody
from underpaint.embedding.syndrome.sender import SyndromeMethod
from underpaint.errors import UsageError
from underpaint.models.card import COST_METHOD, ROBUST_METHOD
from underpaint.models.model import Model, shipped_models
from underpaint.photos.formats import Format
from underpaint.photos.photo import Photo

FOR_JPEG, FOR_LOSSLESS, FOR_ROOM = "j-uniward", "hill", "chat-gan-phase"
DEFAULTS = (FOR_JPEG, FOR_LOSSLESS, FOR_ROOM)
MOST_HIDDEN_BITS = 0.4
"""In a sample. There our best detector's error falls to 0.1: see docs/security.md."""

_PIXELS = {
    method.name: method
    for method in (
        SyndromeMethod(
            "hill", "changes of ±1 in texture: hard to detect, in a PNG", PixelCanvas, methods.hill
        ),
        SyndromeMethod(
            "mipod", "changes of ±1 by a model of each pixel's noise", PixelCanvas, methods.mipod
        ),
        SyndromeMethod(
            COST_METHOD,
            "changes of ±1 by costs that UT-6HPF-GAN learned",
            PixelCanvas,
            methods.ut_gan,
        ),
        SyndromeMethod(
            "lsb", "the lowest one to three bits: a baseline, easy to detect", PixelCanvas, LsbBody
        ),
    )
}
_JPEGS = (
    SyndromeMethod(
        "j-uniward",
        "changes to JPEG coefficients: hard to detect, in a JPEG",
        JpegCanvas,
        methods.j_uniward,
    ),
    SyndromeMethod("f5", "F5, in a JPEG: a baseline, easy to detect", JpegCanvas, methods.f5),
)
_NETWORKS = {
    "chat-gan": "CHAT-GAN layer for layer as published, made error-free",
    "chat-gan-phase": "a lattice code, placed by CHAT-GAN: the most bytes, in any photo",
    "afhs-gan": "AFHS-GAN, with frequency attention and a deeper decoder, made error-free",
}


@cache
def all_methods() -> dict[str, Method]:
    networks = [
        NetworkMethod(name, summary, tuple(m for m in shipped_models() if m.card.method == name))
        for name, summary in _NETWORKS.items()
    ]
    every: list[Method] = [*networks, *_PIXELS.values(), *_JPEGS, RobustMethod()]
    return {method.name: method for method in every}


def choose(name: str | None, own: Model | None) -> Method:
    """A shipped method, or the one that a user's own model makes."""
    if own is None:
        if name not in all_methods():
            raise UsageError(f"there is no method {name!r}; choose from {', '.join(all_methods())}")
        return all_methods()[name]
    if name not in (None, own.card.method):
        raise UsageError(f"{own.path} is a {own.card.method} model, not {name}")
    if own.card.method == COST_METHOD:
        return replace(_PIXELS[COST_METHOD], body=partial(methods.ut_gan, model=own))
    if own.card.method == ROBUST_METHOD:
        return RobustMethod(own=own)
    return NetworkMethod(own.card.method, f"the model {own.name}", (own,), own.fingerprint)


def named(name: str | None, own: Model | None, format: Format | None) -> Method | None:
    """The method that the user asked for, if any."""
    if name is None and own is None:
        return None
    method = choose(name, own)
    if format and format not in method.formats:
        raise UsageError(
            f"saving as {format.upper()} would destroy the message of {method.name}; "
            f"use .{method.format}"
        )
    return method


def defaults(cover: Photo, format: Format | None) -> list[Method]:
    """The first that fits is used. The last is for a floor that the network cannot keep above."""
    if format == "jpg":
        return [choose(FOR_JPEG, None)]
    adaptive, roomiest = _PIXELS[FOR_LOSSLESS], choose(FOR_ROOM, None)
    lossless = [
        replace(adaptive, most_bits_a_sample=MOST_HIDDEN_BITS),
        AboveLsb.of(roomiest),
        AboveLsb.of(adaptive),
        roomiest,
        adaptive,
    ]
    return [choose(FOR_JPEG, None)] * (format is None and cover.jpeg is not None) + lossless
