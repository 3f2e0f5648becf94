"""Finding a photo inside a plain border, as a screenshot gives it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Box = tuple[int, int, int, int]

_TOLERANCES = (12, 3)
"""In grey levels. JPEG rings beside a strong edge, and a dark photo hardly differs from black."""
_STRAY_SHARE = 0.03
_SAMPLES = 256
_LEAST_SIDE = 128


def inner_boxes(brightness: Image.Image) -> list[Box]:
    """The likeliest first. A photo's own edge may be as plain, so an even border is tried too."""
    width, height = brightness.size
    rows = np.asarray(brightness.resize((_SAMPLES, height), Image.Resampling.NEAREST), np.int16)
    columns = np.asarray(brightness.resize((width, _SAMPLES), Image.Resampling.NEAREST), np.int16).T
    boxes = []
    for tolerance in _TOLERANCES:
        found = [_depth(lines, tolerance) for lines in (columns, rows, columns[::-1], rows[::-1])]
        even = [min(found[0::2]), min(found[1::2])] * 2
        for left, top, right, bottom in (found, even, [min(found)] * 4):
            if min(width - left - right, height - top - bottom) >= _LEAST_SIDE:
                boxes.append((left, top, width - right, height - bottom))
    # The search for the frame makes up for a few pixels.
    distinct = [(0, 0, width, height)]
    for box in boxes:
        if np.abs(np.subtract(distinct, box)).max(1).min() > max(width, height) / 400:
            distinct.append(box)
    return distinct[1:]


def _depth(lines: NDArray[np.int16], tolerance: int) -> int:
    """How many of the first lines are one plain colour."""
    if np.ptp(lines[0]) > _TOLERANCES[0]:
        return 0
    strays = (np.abs(lines - np.int16(np.median(lines[0]))) > tolerance).mean(1)
    return int((strays > _STRAY_SHARE).argmax())
