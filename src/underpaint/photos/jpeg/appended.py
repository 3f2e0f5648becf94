"""Pictures that follow the main one under the multi-picture format, such as an HDR gain map."""

import struct
from contextlib import suppress

from underpaint.photos.jpeg import segments as markers
from underpaint.photos.jpeg.privacy import MPF, Scrubber
from underpaint.photos.jpeg.segments import Segment
from underpaint.photos.jpeg.tiff import Tiff

_LIST = 0xB002
_RECORD = 16


def harmless(segments: list[Segment], trailer: bytes, scrubber: Scrubber) -> list[bytes]:
    """The appended pictures, if they are all that follows, all small, and have nothing to scrub."""
    pictures: list[bytes] = []
    with suppress(KeyError, ValueError, struct.error):
        *_, records = _index(segments)
        while trailer and len(pictures) < len(records):
            inner, rest = markers.split(trailer)
            pictures.append(trailer[: len(trailer) - len(rest)])
            if not scrubber.is_small(pictures[-1]) or scrubber.scrubbed(inner, True) != inner:
                return []
            trailer = rest
        if len(pictures) == len(records) - 1:
            return pictures
    return []


def joined(segments: list[Segment], pictures: list[bytes]) -> bytes:
    """The whole file, with the index made true."""
    if not pictures:
        return markers.joined(segments)
    place, order, records = _index(segments)
    body, end = bytearray(segments[place].body), len(markers.joined(segments))
    # Offsets count from the index's TIFF header. A marker and a length are as long as SOI and EOI.
    origin = len(markers.joined(segments[:place])) + 2 + len(MPF)
    struct.pack_into(f"{order}I", body, records[0] + 4, end)
    for record, picture in zip(records[1:], pictures, strict=True):
        struct.pack_into(f"{order}II", body, record + 4, len(picture), end - origin)
        end += len(picture)
    fixed = [*segments[:place], Segment(markers.APP2, bytes(body)), *segments[place + 1 :]]
    return markers.joined(fixed) + b"".join(pictures)


def _index(segments: list[Segment]) -> tuple[int, str, range]:
    """The index's place among the segments, its byte order, and where its records start."""
    [place] = (n for n, s in enumerate(segments) if s.marker == markers.APP2 and s.body[:4] == MPF)
    tiff = Tiff(segments[place].body[len(MPF) :])
    listed = {entry.tag: entry.value for entry in tiff.directory(tiff.first)[0]}[_LIST]
    start, whole = len(MPF) + listed.start, len(tiff.data[listed]) // _RECORD * _RECORD
    return place, tiff.order, range(start, start + whole, _RECORD)
