"""Choosing a strength, by sending a small copy of the photo through the harshest services."""

from dataclasses import replace

import numpy as np
from PIL import Image

from underpaint import parallel
from underpaint.embedding.robust import bands, networks, receiver
from underpaint.embedding.robust.alignment import View
from underpaint.embedding.robust.bands import Floats
from underpaint.embedding.robust.frame import Frame
from underpaint.models.model import Model
from underpaint.photos.photo import Photo
from underpaint.photos.quality import mse_between
from underpaint.photos.services import HARSHEST, SCREENSHOT, Service, flattened, shrunk_size
from underpaint.progress import Progress

_USUAL = 0.3
"""Up to about this strength only texture changes, where it does not show. So no less is used."""
_TRIALS = 6
_FINDABLE = {HARSHEST: 12.0, (SCREENSHOT,): 9.0}
"""A receiver needs 5.5. A screenshot is itself an accident, so it gets less margin."""


class Rehearsal:
    def __init__(
        self,
        cover: Photo,
        frame: Frame,
        own: Model | None,
        services: tuple[Service, ...] = HARSHEST,
    ) -> None:
        self.slots, self._frame, self._own = receiver.slots_of(frame, own), frame, own
        image, self._services = flattened(cover, grey=True), services
        self._cells = bands.described(frame.plane(image))
        self._scale = networks.scale_of(frame, image.size, max(image.size), services[0])
        shrink = max(service.scale(max(image.size)) for service in services)
        self._small = cover if shrink == 1 else _shrunk(cover, shrink)

    def marked(self, photo: Photo, signs: Floats, strength: float) -> Photo:
        """The cover, or its small copy, with these signs in it."""
        model = receiver.model_of(self._own)
        changes = networks.changes(model, self._cells, signs, strength, self._scale)
        pixels = self._frame.marked(photo.pixels, changes)
        if photo.visible is not None:
            pixels[~photo.visible] = photo.pixels[~photo.visible]
        return photo.with_pixels(pixels)

    def strength(
        self, signs: Floats, wanted: float, most_mse: float, progress: Progress, most: float = 1
    ) -> float:
        """The least that leaves room for ``wanted`` bytes, and pilots that survive a trim.

        If none does, the most within ``most_mse``.
        """
        low, high, enough = 0.0, most, None
        for done in range(_TRIALS):
            progress("Choosing a strength", done, _TRIALS)
            middle = (low + high) / 2 if done else _USUAL
            stego = self.marked(self._small, signs, middle)
            if mse_between(self._small, stego) > most_mse:
                high = middle
            elif middle >= _USUAL and self._suffices(stego, signs, middle, wanted):
                high = enough = middle
                if middle == _USUAL:
                    break
            else:
                low = middle
        return low if enough is None else enough

    def suffices(self, signs: Floats, strength: float, wanted: float) -> bool:
        return self._suffices(self.marked(self._small, signs, strength), signs, strength, wanted)

    def _suffices(self, stego: Photo, signs: Floats, strength: float, wanted: float) -> bool:
        nearest = min(receiver.STRENGTHS, key=lambda each: abs(each - strength))

        def passes(index: int) -> bool:
            received = flattened(self._services[index].send(stego), grey=True)
            view = View(self.slots, self._frame.plane(received))
            if view.findability() < _FINDABLE[self._services]:
                return False
            return self.slots.room(receiver.llrs(view, self._own, (nearest,)), signs) >= wanted

        return wanted < np.inf and all(parallel.each(passes, len(self._services)))


def _shrunk(photo: Photo, scale: float) -> Photo:
    def shrunk(samples: np.ndarray) -> np.ndarray:
        image = Image.fromarray(samples.squeeze())
        size = shrunk_size(image.size, scale)
        return np.asarray(image.resize(size, Image.Resampling.BICUBIC))

    alpha = None if photo.alpha is None else shrunk(photo.alpha)
    return replace(photo, pixels=np.atleast_3d(shrunk(photo.pixels)), alpha=alpha, jpeg=None)
