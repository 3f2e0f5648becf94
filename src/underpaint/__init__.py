"""Hide a file in a photo, and get it back byte for byte.

>>> stego = underpaint.hide("cover.jpg", data, password="...", name="notes.txt")
>>> stego.save("out.jpg")
>>> underpaint.reveal("out.jpg", password="...").data == data
True
"""

from importlib import import_module
from typing import TYPE_CHECKING

from underpaint.errors import (
    DamagedError,
    DoesNotFitError,
    FileError,
    IncompleteError,
    NoMessageError,
    UnderpaintError,
    UsageError,
)

if TYPE_CHECKING:
    from underpaint.analysis.detection import Finding
    from underpaint.api.hiding import capacity, hide, hide_album, methods
    from underpaint.api.inspecting import compare, detect
    from underpaint.api.revealing import reveal, reveal_album
    from underpaint.embedding.exposure import Exposure
    from underpaint.envelope.identities import Identity, Recipient
    from underpaint.envelope.message import Message
    from underpaint.photos.comparison import Comparison
    from underpaint.results import MethodInfo, Room, Stego
else:

    def __getattr__(name: str) -> object:
        """The rest is imported when it is first used, so that `--help` is quick."""
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"underpaint.{home}"), name)
        raise AttributeError(f"module 'underpaint' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


_HOMES = {
    "analysis.detection": ("Finding",),
    "api.hiding": ("capacity", "hide", "hide_album", "methods"),
    "api.inspecting": ("compare", "detect"),
    "api.revealing": ("reveal", "reveal_album"),
    "embedding.exposure": ("Exposure",),
    "envelope.identities": ("Identity", "Recipient"),
    "envelope.message": ("Message",),
    "photos.comparison": ("Comparison",),
    "results": ("MethodInfo", "Room", "Stego"),
}

__all__ = [
    "Comparison",
    "DamagedError",
    "DoesNotFitError",
    "Exposure",
    "FileError",
    "Finding",
    "Identity",
    "IncompleteError",
    "Message",
    "MethodInfo",
    "NoMessageError",
    "Recipient",
    "Room",
    "Stego",
    "UnderpaintError",
    "UsageError",
    "capacity",
    "compare",
    "detect",
    "hide",
    "hide_album",
    "methods",
    "reveal",
    "reveal_album",
]
