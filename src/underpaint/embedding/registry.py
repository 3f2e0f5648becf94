"""The methods, by name."""

from functools import cache

from underpaint.embedding.method import Method
from underpaint.embedding.network.sender import NetworkMethod
from underpaint.errors import UsageError
from underpaint.models.model import Model, shipped_models

DEFAULT = "chat-gan-phase"

_NETWORKS = {
    "chat-gan": "CHAT-GAN layer for layer as published, made error-free",
    "chat-gan-phase": "CHAT-GAN taught a lattice code: the most bytes, in any photo",
    "afhs-gan": "AFHS-GAN, with frequency attention and a deeper decoder, made error-free",
}


@cache
def all_methods() -> dict[str, Method]:
    return {
        name: NetworkMethod(
            name, summary, tuple(m for m in shipped_models() if m.card.method == name)
        )
        for name, summary in _NETWORKS.items()
    }


def choose(name: str | None, own: Model | None) -> Method:
    """A shipped method, or the one that a user's own model makes."""
    if own is not None:
        if name not in (None, own.card.method):
            raise UsageError(f"{own.path} is a {own.card.method} model, not {name}")
        return NetworkMethod(own.card.method, f"the model {own.name}", (own,), own.fingerprint)
    if name is not None and name not in all_methods():
        raise UsageError(f"there is no method {name!r}; choose from {', '.join(all_methods())}")
    return all_methods()[name or DEFAULT]
