"""The frame: a size that sender and receiver both scale the photo to, whatever happened between."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from underpaint.embedding.robust import bands
from underpaint.embedding.robust.bands import Floats
from underpaint.photos.photo import Pixels

TILE = 16
"""Cells a side. The networks run on tiles, and their attention pools over one."""
LEAST_SIDE = 512
WIDEST = 2.5

LARGE_FROM = 1024
_SHAPES = ((1.0, 1.155, 1.0), (1.155, 1.63, 0.75), (1.63, WIDEST, 0.5))
"""From and up to what ratio of its sides a photo has a frame with this share of rows."""
_SLACK = 1.06
"""By what trimming may have changed that ratio."""
_LEAST_SHARE = 0.45
_BAND = 64


@dataclass(frozen=True)
class Frame:
    """It lies on its long side, and an upright photo is transposed into it."""

    rows: int
    columns: int

    @classmethod
    def suiting(cls, size: tuple[int, int]) -> list["Frame"]:
        """The coarsest first. There is none if a cover of this size is too small or too narrow."""
        longest, ratio = max(size), max(size) / min(size)
        if longest < LEAST_SIDE or longest > WIDEST * (min(size) + 1):
            return []
        share = [share for least, _, share in _SHAPES if ratio >= least][-1]
        return [cls(round(share * n), n) for n in (64, 128) if n == 64 or longest >= LARGE_FROM]

    @classmethod
    def candidates(cls, size: tuple[int, int]) -> list["Frame"]:
        """Those that a photo of this size may have had, the likeliest first."""
        longest, ratio = max(size), max(size) / min(size)
        frames = [
            cls(round(share * columns), columns)
            for columns in (64, 128)
            for least, most, share in _SHAPES
            if least / _SLACK <= ratio <= most * _SLACK
            and longest >= _LEAST_SHARE * bands.side_of(columns)
        ]
        return sorted(frames, key=lambda frame: frame not in cls.suiting(size))

    @property
    def size(self) -> tuple[int, int]:
        return bands.side_of(self.columns), bands.side_of(self.rows)

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of its slots."""
        return len(bands.CARRIERS), self.rows, self.columns

    def plane(self, brightness: Image.Image) -> Floats:
        upright = brightness.height > brightness.width
        size = self.size[::-1] if upright else self.size
        plane = np.asarray(brightness.resize(size, Image.Resampling.LANCZOS), np.float32)
        return np.ascontiguousarray(plane.T) if upright else plane

    def ratio(self, size: tuple[int, int]) -> float:
        """A photo's pixels to one of the frame's, along a side."""
        return math.sqrt(math.prod(size) / math.prod(self.size))

    def marked(self, pixels: Pixels, changes: Floats) -> Pixels:
        """``pixels`` with these changes to its carriers, in all its colours alike."""
        height, width, _ = pixels.shape
        residual = bands.synthesised(changes)
        small = Image.fromarray(np.ascontiguousarray(residual.T if height > width else residual))
        wide = small.resize((width, small.height), Image.Resampling.BICUBIC)
        marked = np.empty_like(pixels)
        for top in range(0, height, _BAND):
            rows = min(_BAND, height - top)
            box = (0, top * wide.height / height, width, (top + rows) * wide.height / height)
            levels = np.asarray(wide.resize((width, rows), Image.Resampling.BICUBIC, box)).round()
            band = pixels[top : top + rows] + levels.astype(np.int16)[..., None]
            marked[top : top + rows] = band.clip(0, 255, out=band)
        return marked
