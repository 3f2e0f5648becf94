"""The TIFF directories inside EXIF and multi-picture segments, edited where they lie."""

import struct
from typing import NamedTuple

_WIDTHS = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 129: 1}
_OPAQUE_KINDS = (1, 2, 6, 7, 129)
_ENTRY = 12


class Entry(NamedTuple):
    tag: int
    raw: bytes
    opaque: bool
    """Whether its value is text or bytes, and not numbers."""
    number: int
    """Its value, if that is one whole number."""
    value: slice
    """Where its value lies if it is too long for the entry; else empty."""


class Tiff:
    """A malformed one raises KeyError or struct.error."""

    def __init__(self, data: bytes) -> None:
        self.data, self.order = data, {b"II": "<", b"MM": ">"}[data[:2]]
        self.first = self._number("I", 4)

    def directory(self, at: int) -> tuple[list[Entry], int]:
        """Its entries, and where the next directory is, or 0."""
        end = at + 2 + _ENTRY * self._number("H", at)
        entries = []
        for place in range(at + 2, end, _ENTRY):
            tag, kind, count = struct.unpack_from(f"{self.order}HHI", self.data, place)
            size, start = count * _WIDTHS.get(kind, 0), self._number("I", place + 8)
            number = self._number("H", place + 8) if kind == 3 else start
            value = slice(start, start + size if size > 4 else start)
            entries.append(
                Entry(tag, self.data[place : place + _ENTRY], kind in _OPAQUE_KINDS, number, value)
            )
        return entries, self._number("I", end) if end + 4 <= len(self.data) else 0

    def copy(self, target: bytearray, at: int, entries: list[Entry], following: int) -> None:
        """Write these entries as the directory at ``at``, and their values where they were."""
        for entry in entries:
            target[entry.value] = self.data[entry.value]
        table = b"".join(entry.raw for entry in entries)
        whole = struct.pack(f"{self.order}H{len(table)}sI", len(entries), table, following)
        target[at : at + len(whole)] = whole[: len(target) - at]

    def _number(self, kind: str, at: int) -> int:
        return int(struct.unpack_from(self.order + kind, self.data, at)[0])
