"""What one scan of a JPEG covers."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from underpaint.photos.jpeg.frame import Frame


class Scan(NamedTuple):
    """Its member m is coded by table 2m for DC, and by table 2m + 1 for AC."""

    visits: NDArray[np.int32]
    owners: NDArray[np.int32]
    interval: int
    """The units between restarts."""
    first: int
    last: int
    """Its band, in zigzag order."""
    shift: int
    """The lowest bit that it gives."""
    refining: bool


def read_scan(
    header: bytes, frame: Frame, interval: int, progressive: bool
) -> tuple[Scan, list[int], list[int]]:
    """The scan, its components, and the slot of each of its tables."""
    names = [part.name for part in frame.components]
    pairs = list(struct.iter_unpack("BB", header[1:-3]))
    members = [names.index(name) for name, _ in pairs]
    slots = [slot for _, tables in pairs for slot in (tables >> 4, 16 + (tables & 15))]
    first, last, bits = header[-3:] if progressive else (0, 63, 0)
    banded = first == last == 0 or (0 < first <= last <= 63 and len(members) == 1)
    if (
        not members
        or len(set(members)) < len(members)
        or bits & 15 > 13
        or (progressive and not banded)
    ):
        raise ValueError("a scan's header is malformed")
    visits, owners = frame.visits(members)
    visits = np.ascontiguousarray(visits)
    scan = Scan(visits, owners, interval or len(visits), first, last, bits & 15, bits > 15)
    return scan, members, slots
