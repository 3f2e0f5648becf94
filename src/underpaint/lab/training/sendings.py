"""What the robust method trains on: a tile of a photo, and what a service then does to it."""

import io
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageEnhance

from underpaint.embedding.robust import bands
from underpaint.embedding.robust.bands import CARRIERS, Floats, Placing
from underpaint.embedding.robust.frame import TILE, Frame
from underpaint.embedding.robust.networks import MOST_RATIO, scale_of
from underpaint.photos.photo import Pixels
from underpaint.photos.services import HARSHEST, SERVICES, Service, shrunk_size

_FRAME = Frame(TILE, TILE)
_SERVICES = [*SERVICES.values(), *3 * HARSHEST]
_RESAMPLERS = (Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS)
_LEAST_SOURCE = 64
_GAIN_PRIOR = 20.0**2


@dataclass(frozen=True)
class Sending:
    pixels: Pixels
    cells: Floats
    longest: float
    """The long side of the photo that the tile is imagined to be from."""
    scale: float
    rng: np.random.Generator

    @classmethod
    def of(cls, crop: Pixels, rng: np.random.Generator) -> "Sending":
        """A part of ``crop`` is enlarged or shrunk, so small photos stand in for large ones."""
        ratio = min(MOST_RATIO, math.exp(rng.uniform(-0.1, 1)))
        squeeze = math.exp(rng.uniform(-0.15, 0.15))
        side = _FRAME.size[0]
        size = sorted((round(side * ratio * squeeze**way) for way in (-1, 1)), reverse=True)
        source = round(math.exp(rng.uniform(math.log(_LEAST_SOURCE), math.log(len(crop)))))
        image = Image.fromarray(crop[:source, :source, 0])
        image = image.resize((size[0], size[1]), Image.Resampling.LANCZOS)
        longest = ratio * rng.choice([512, 1024, 1024])
        scale = scale_of(_FRAME, image.size, longest, HARSHEST[0])
        cells = bands.described(_FRAME.plane(image))
        return cls(np.asarray(image)[..., None], cells, longest, scale, rng)

    def received(self, changes: Floats) -> Floats:
        """The cells that the extractor gets, after the receiver has aligned them as best it can."""
        rng, longest = self.rng, self.longest
        image = Image.fromarray(_FRAME.marked(self.pixels, changes)[..., 0])
        sent = self.cells[CARRIERS] + changes
        if rng.random() < 0.1:
            image = ImageEnhance.Brightness(image).enhance(rng.uniform(0.9, 1.1))
        if rng.random() < 0.1:
            image = ImageEnhance.Sharpness(image).enhance(rng.uniform(1, 2))
        for _ in range(1 + (rng.random() < 0.15)):
            service: Service = _SERVICES[rng.integers(len(_SERVICES))]
            size = shrunk_size(image.size, service.scale(longest))
            file = service.file(image, size, _RESAMPLERS[rng.integers(3)])
            image, longest = Image.open(io.BytesIO(file)), min(longest, service.longest)

        down, across = rng.normal(0, rng.choice([0.02, 0.06, 0.2]), 2)
        cells = bands.described(_FRAME.plane(image), Placing((down, -down), (across, -across)))
        # The receiver finds each band's gain from the whole photo's pilots.
        products, powers = ((sent * each).mean((1, 2)) for each in (cells[CARRIERS], sent))
        gains = (products + _GAIN_PRIOR) / (powers + _GAIN_PRIOR) * rng.normal(1, 0.008, len(sent))
        cells[CARRIERS] /= gains[:, None, None]
        return cells
