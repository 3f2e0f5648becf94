"""A JPEG file cut at its markers."""

import re
from typing import NamedTuple

SOI, EOI = b"\xff\xd8", b"\xff\xd9"
DHT, SOS, DQT, DRI = 0xC4, 0xDA, 0xDB, 0xDD
APP0, APP1, APP2, APP12, APP13, APP14, COM = 0xE0, 0xE1, 0xE2, 0xEC, 0xED, 0xEE, 0xFE

_MARKER = re.compile(rb"\xff([\xc0-\xcf\xd9-\xfe])")
_AFTER_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


class Segment(NamedTuple):
    marker: int
    body: bytes
    scan: bytes = b""
    """The entropy-coded data that follows the header of a scan."""


def split(file: bytes) -> tuple[list[Segment], bytes]:
    """The segments, and whatever follows the end of the picture. Raises ValueError.

    Like libjpeg, it passes over stray bytes, and needs no marker at the end.
    """
    if not file.startswith(SOI):
        raise ValueError("it is not a JPEG")
    segments, at = list[Segment](), len(SOI)
    while found := _MARKER.search(file, at):
        marker, at = found[1][0], found.end()
        if marker == EOI[1]:
            return segments, file[at:]
        end = at + max(2, int.from_bytes(file[at : at + 2]))
        body, at = file[at + 2 : end], end
        if marker == SOS:
            at = after.start() if (after := _AFTER_SCAN.search(file, end)) else len(file)
        segments.append(Segment(marker, body, file[end:at].rstrip(b"\xff")))
    return segments, b""


def joined(segments: list[Segment]) -> bytes:
    parts = (
        bytes([0xFF, s.marker]) + (len(s.body) + 2).to_bytes(2) + s.body + s.scan for s in segments
    )
    return SOI + b"".join(parts) + EOI
