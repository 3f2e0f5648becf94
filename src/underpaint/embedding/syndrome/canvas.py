"""A cover as one row of whole numbers: its visible samples, or its JPEG coefficients."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from underpaint.embedding.syndrome.layout import Places
from underpaint.photos.jpeg.cover import JpegCover, read_coefficients
from underpaint.photos.photo import Photo, Pixels

Sample = TypeVar("Sample", bound=np.generic)
Values = NDArray[np.uint8] | NDArray[np.int16]
Levels = NDArray[np.uint16]
"""Costs, as the top half of their floats: steps of under 1%, and few enough to tabulate."""

# What an error in Y, Cb or Cr does to the mean squared error of R, G and B.
_COLOUR_WEIGHTS = (1.0, 1.09, 0.83)
_GREY_LEVELS = 10 << 7
"""1,024 times the cost: in a grey area, a change to one colour makes a pixel like no other."""
_OTHER_WEIGHT = 2.0
_MOST_ROUNDING_ERROR = 0.6


def values_of(photo: Photo) -> Values:
    """What a receiver reads. It is empty for a JPEG that cannot be opened."""
    if photo.jpeg is None:
        return _visible(photo, photo.pixels)
    coefficients = read_coefficients(photo)
    return np.zeros(0, np.int16) if coefficients is None else coefficients.real.ravel()


def levels_of(costs: NDArray[np.float32]) -> Levels:
    return np.asarray(costs).view("<u2")[..., 1::2]


def costs_of(levels: Levels) -> NDArray[np.float64]:
    return (levels.astype(np.uint32) << 16).view(np.float32).astype(np.float64)


class PixelCanvas:
    limits = (0, 255)
    own_coefficients = False

    @classmethod
    def choices(cls, cover: Photo, min_psnr: float) -> Iterator["PixelCanvas"]:
        yield cls(cover)

    def __init__(self, cover: Photo) -> None:
        self.cover, self.colours = cover.with_pixels(cover.pixels), cover.channels
        self.values: Values = _visible(cover, cover.pixels)

    def levels(self, costs: Callable[[Pixels], NDArray[np.float32]]) -> Levels:
        levels = np.empty(self.cover.pixels.shape, np.uint16)
        for colour in range(self.colours):
            levels[..., colour] = levels_of(costs(self.cover.pixels[..., colour]))
        if self.colours == 3:
            grey = _in_grey_areas(self.cover.pixels)
            for row in np.flatnonzero(grey.any(1)):
                levels[row, grey[row]] += _GREY_LEVELS
        return _visible(self.cover, levels)

    def weights(self, places: Places) -> NDArray[np.float64]:
        """The squared error of a change by one."""
        return np.ones(len(places))

    def crowding(self, values: Values) -> float:
        return 0

    def mse(self, squared_error: float) -> float:
        return squared_error / len(self.values)

    def photo(self, values: Values) -> Photo:
        samples = np.asarray(values, np.uint8)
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
        self.coefficients = self._jpeg.coefficients
        self.values: Values = self.coefficients.real.ravel()

    @cached_property
    def cover(self) -> Photo:
        """The JPEG as it would be written with no message."""
        return self.photo(self.values)

    def levels(self, costs: Callable[[int], NDArray[np.float32]]) -> Levels:
        components = range(len(self.coefficients.steps))
        return np.concatenate([levels_of(costs(component).ravel()) for component in components])

    def weights(self, places: Places) -> NDArray[np.float64]:
        frame, steps = self.coefficients.frame, np.array(self.coefficients.steps)
        blocks = np.array([math.prod(shape) for shape in frame.shapes])
        colours = _COLOUR_WEIGHTS[: len(blocks)] if len(blocks) in (1, 3) else _OTHER_WEIGHT
        covered = [math.prod(frame.unit) / 64 / (c.across * c.down) for c in frame.components]
        table = np.square(steps.reshape(-1, 64)) * np.multiply(covered, colours)[:, None]
        return np.asarray(
            table[np.searchsorted(blocks.cumsum(), places // 64, "right"), places % 64]
        )

    def crowding(self, values: Values) -> float:
        detail = int(np.count_nonzero(self.values) - np.count_nonzero(self.values[::64]))
        return float(np.count_nonzero(values != self.values) / max(detail, 1))

    def mse(self, squared_error: float) -> float:
        """A changed block is also rounded anew."""
        mse = squared_error / (self.coefficients.frame.height * self.coefficients.frame.width)
        return (self._jpeg.mse or 0) + mse + min(math.sqrt(mse), _MOST_ROUNDING_ERROR)

    def photo(self, values: Values) -> Photo:
        real = np.asarray(values, np.int16).reshape(-1, 64)
        return self._jpeg.photo(self.coefficients.with_real(real))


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
