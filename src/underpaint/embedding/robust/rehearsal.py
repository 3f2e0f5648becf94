"""Choosing a strength, by sending a small copy of the photo through the harshest services."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from underpaint import parallel
from underpaint.embedding.robust import bands, networks, receiver
from underpaint.embedding.robust.alignment import View
from underpaint.embedding.robust.bands import Floats
from underpaint.embedding.robust.frame import Frame
from underpaint.embedding.robust.ground import planes_of
from underpaint.models.model import Model
from underpaint.photos.photo import Photo, Pixels
from underpaint.photos.quality import mse_between
from underpaint.photos.services import HARSHEST, SCREENSHOT, Service, flattened, shrunk_size
from underpaint.progress import Progress

_USUAL = 0.3
"""Up to about this strength only texture changes, where it does not show. So no less is used."""
_TRIALS = 6


@dataclass(frozen=True)
class Ordeal:
    services: tuple[Service, ...]
    evidence: float
    """That the pilots must still give after each. A receiver needs 5.5."""


SHARING = Ordeal(HARSHEST, 12.0)
SCREENSHOTS = Ordeal((SCREENSHOT,), 9.0)
"""A screenshot is itself an accident, so it gets less margin."""


class Rehearsal:
    def __init__(
        self, cover: Photo, frame: Frame, own: Model | None, ordeal: Ordeal = SHARING
    ) -> None:
        self.slots, self._frame = receiver.slots_of(frame, own), frame
        self._own, self._ordeal = own, ordeal
        height, width, _ = cover.pixels.shape
        longest = max(width, height)
        self._cells = bands.described(planes_of(cover, own)[frame])
        self._scale = networks.scale_of(frame, (width, height), longest, ordeal.services[0])
        shrink = max(service.scale(longest) for service in ordeal.services)
        self._small = cover if shrink == 1 else _shrunk(cover, shrink)

    def marked(self, photo: Photo, signs: Floats, strength: float) -> Photo:
        """The cover, or its small copy, with these signs in it."""
        model = receiver.model_of(self._own)
        changes = networks.changes(model, self._cells, signs, strength, self._scale)
        pixels = self._frame.marked(photo.pixels, changes)
        if photo.visible is not None:
            pixels[~photo.visible] = photo.pixels[~photo.visible]
        return photo.with_pixels(pixels)

    def strength(self, signs: Floats, wanted: float, most_mse: float, progress: Progress) -> float:
        """The least that leaves room for ``wanted`` bytes, and pilots that survive a trim.

        If none does, the most within ``most_mse``.
        """
        return self._search(signs, wanted, most_mse, 1, progress)[0]

    def sufficient_strength(
        self, signs: Floats, wanted: float, most_mse: float, most: float, progress: Progress
    ) -> float | None:
        """As `strength`, but up to ``most``, and None if none does."""
        strength, enough = self._search(signs, wanted, most_mse, most, progress)
        if strength < _USUAL:  # The search tests none so weak.
            stego = self.marked(self._small, signs, strength)
            enough = self._suffices(stego, signs, strength, wanted)
        return strength if enough else None

    def _search(
        self, signs: Floats, wanted: float, most_mse: float, most: float, progress: Progress
    ) -> tuple[float, bool]:
        """A strength, and whether it was found to suffice."""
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
        return (low, False) if enough is None else (enough, True)

    def _suffices(self, stego: Photo, signs: Floats, strength: float, wanted: float) -> bool:
        nearest = min(receiver.STRENGTHS, key=lambda each: abs(each - strength))
        services = self._ordeal.services

        def passes(index: int) -> bool:
            received = flattened(services[index].send(stego), grey=True)
            view = View(self.slots, self._frame.plane(received))
            if view.findability() < self._ordeal.evidence:
                return False
            return self.slots.room(receiver.llrs(view, self._own, (nearest,)), signs) >= wanted

        return wanted < np.inf and all(parallel.each(passes, len(services)))


def _shrunk(photo: Photo, scale: float) -> Photo:
    height, width, _ = photo.pixels.shape
    size = shrunk_size((width, height), scale)

    def shrunk(samples: Pixels) -> Pixels:
        narrowed = flattened(Photo(np.atleast_3d(samples)), width=size[0])
        return np.asarray(narrowed.resize(size, Image.Resampling.BICUBIC))

    alpha = None if photo.alpha is None else shrunk(photo.alpha)
    return replace(photo, pixels=np.atleast_3d(shrunk(photo.pixels)), alpha=alpha, jpeg=None)
