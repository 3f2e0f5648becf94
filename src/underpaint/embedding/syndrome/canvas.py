"""A cover as one row of whole numbers: its visible samples, or its JPEG coefficients."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from underpaint import parallel
from underpaint.embedding.costs.levels import Levels
from underpaint.embedding.syndrome.layout import Places
from underpaint.photos.jpeg.coefficients import Coefficients
from underpaint.photos.jpeg.cover import JpegCover, read_coefficients
from underpaint.photos.photo import Photo, Pixels

Sample = TypeVar("Sample", bound=np.generic)
Values = NDArray[np.uint8] | NDArray[np.int16]
Steps = NDArray[np.int8]
"""What is added to each value."""
Costs = Callable[[Any, Levels], object]
"""Given a colour's plane, or a JPEG component's number, it fills in the levels."""

# What an error in Y, Cb or Cr does to the mean squared error of R, G and B.
_COLOUR_WEIGHTS = (1.0, 1.09, 0.83)
_GREY_LEVELS = 10 << 7
"""1,024 times the cost: in a grey area, a change to one colour makes a pixel like no other."""
_BAND = 128
_OTHER_WEIGHT = 2.0
_MOST_ROUNDING_ERROR = 0.6


def values_of(photo: Photo) -> Values:
    """What a receiver reads. It is empty for a JPEG that cannot be opened."""
    if photo.jpeg is None:
        return _visible(photo, photo.pixels)
    coefficients = read_coefficients(photo)
    return np.zeros(0, np.int16) if coefficients is None else coefficients.real.ravel()


class PixelCanvas:
    limits = (0, 255)
    own_coefficients = False

    @classmethod
    def choices(cls, cover: Photo, min_psnr: float) -> Iterator["PixelCanvas"]:
        yield cls(cover)

    def __init__(self, cover: Photo) -> None:
        self.cover, self.colours = cover.with_pixels(cover.pixels), cover.channels
        self.values: Values = _visible(cover, cover.pixels)

    def levels(self, costs: Costs) -> Levels:
        pixels = self.cover.pixels
        levels = np.empty(pixels.shape, np.uint16)
        for colour in range(self.colours):
            costs(pixels[..., colour], levels[..., colour])

        def raise_grey(index: int) -> None:
            top, above = index * _BAND, min(index, 1)
            grey = _in_grey_areas(pixels[top - above : top + _BAND + 1])[above:][:_BAND]
            if grey.any():
                levels[top : top + _BAND][grey] += _GREY_LEVELS

        if self.colours == 3:
            list(parallel.each(raise_grey, -(-len(pixels) // _BAND)))
        return _visible(self.cover, levels)

    def weights(self, places: Places) -> NDArray[np.float64]:
        """The squared error of a change by one."""
        return np.ones(len(places))

    def crowding(self, changes: int) -> float:
        return 0

    def mse(self, squared_error: float) -> float:
        return squared_error / len(self.values)

    def photo(self, steps: Steps) -> Photo:
        # As bytes, a negative step wraps round to the same sum.
        samples = np.asarray(self.values, np.uint8) + steps.view(np.uint8)
        if self.cover.visible is None:
            return self.cover.with_pixels(samples.reshape(self.cover.pixels.shape))
        pixels = self.cover.pixels.copy()
        pixels[self.cover.visible] = samples.reshape(-1, self.colours)
        return self.cover.with_pixels(pixels)


class JpegCanvas:
    limits = (-1023, 1023)
    colours = 1
    """Its components do not line up, so none is priced by the others."""

    @classmethod
    def choices(cls, cover: Photo, min_psnr: float) -> Iterator["JpegCanvas"]:
        return map(cls, JpegCover.choices(cover, min_psnr))

    def __init__(self, jpeg: JpegCover) -> None:
        self._jpeg, self.own_coefficients = jpeg, jpeg.mse is None

    @property
    def coefficients(self) -> Coefficients:
        return self._jpeg.coefficients

    @property
    def values(self) -> Values:
        return self.coefficients.real.ravel()

    @cached_property
    def cover(self) -> Photo:
        """The JPEG as it would be written with no message."""
        return self.photo(np.zeros(len(self.values), np.int8))

    def levels(self, costs: Costs) -> Levels:
        levels, start = np.empty(len(self.values), np.uint16), 0
        for component, plane in enumerate(self.coefficients.planes()):
            costs(component, levels[start : (start := start + plane.size)].reshape(plane.shape))
        return levels

    def weights(self, places: Places) -> NDArray[np.float64]:
        frame, steps = self.coefficients.frame, np.array(self.coefficients.steps)
        blocks = np.array([math.prod(shape) for shape in frame.shapes])
        colours = _COLOUR_WEIGHTS[: len(blocks)] if len(blocks) in (1, 3) else _OTHER_WEIGHT
        covered = [math.prod(frame.unit) / 64 / (c.across * c.down) for c in frame.components]
        table = np.square(steps.reshape(-1, 64)) * np.multiply(covered, colours)[:, None]
        return np.asarray(
            table[np.searchsorted(blocks.cumsum(), places // 64, "right"), places % 64]
        )

    def crowding(self, changes: int) -> float:
        detail = int(np.count_nonzero(self.values) - np.count_nonzero(self.values[::64]))
        return changes / max(detail, 1)

    def mse(self, squared_error: float) -> float:
        """A changed block is also rounded anew."""
        mse = squared_error / (self.coefficients.frame.height * self.coefficients.frame.width)
        return (self._jpeg.mse or 0) + mse + min(math.sqrt(mse), _MOST_ROUNDING_ERROR)

    def photo(self, steps: Steps) -> Photo:
        return self._jpeg.photo(steps.reshape(-1, 64))


Canvas = PixelCanvas | JpegCanvas


def _in_grey_areas(pixels: Pixels) -> NDArray[np.bool_]:
    """Grey pixels whose four neighbours are grey too."""
    grey = np.pad(
        (pixels[..., 0] == pixels[..., 1]) & (pixels[..., 1] == pixels[..., 2]), 1, "edge"
    )
    return np.asarray(
        grey[1:-1, 1:-1] & grey[:-2, 1:-1] & grey[2:, 1:-1] & grey[1:-1, :-2] & grey[1:-1, 2:]
    )


def _visible(photo: Photo, samples: NDArray[Sample]) -> NDArray[Sample]:
    return (samples if photo.visible is None else samples[photo.visible]).ravel()
