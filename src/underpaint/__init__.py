"""Hide a file in a photo, and get it back byte for byte.

>>> stego = underpaint.hide("cover.jpg", data, password="...", name="notes.txt")
>>> stego.save("out.jpg")
>>> underpaint.reveal("out.jpg", password="...").data == data
True
"""

from underpaint.analysis.detection import Finding
from underpaint.api import capacity, compare, detect, hide, methods, reveal
from underpaint.embedding.exposure import Exposure
from underpaint.envelope.message import Message
from underpaint.errors import (
    DamagedError,
    DoesNotFitError,
    FileError,
    NoMessageError,
    UnderpaintError,
    UsageError,
)
from underpaint.photos.comparison import Comparison
from underpaint.results import MethodInfo, Room, Stego

__all__ = [
    "Comparison",
    "DamagedError",
    "DoesNotFitError",
    "Exposure",
    "FileError",
    "Finding",
    "Message",
    "MethodInfo",
    "NoMessageError",
    "Room",
    "Stego",
    "UnderpaintError",
    "UsageError",
    "capacity",
    "compare",
    "detect",
    "hide",
    "methods",
    "reveal",
]
