"""The robust method: choose a strength, mark the photo, and send it through the services."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from underpaint.embedding.method import Embedding, Method
from underpaint.embedding.network.receiver import erase_headers
from underpaint.embedding.robust import parcel, receiver
from underpaint.embedding.robust.bands import Floats
from underpaint.embedding.robust.frame import LARGE_FROM, LEAST_SIDE, WIDEST, Frame
from underpaint.embedding.robust.ground import planes_of
from underpaint.embedding.robust.rehearsal import SCREENSHOTS, SHARING, Rehearsal
from underpaint.embedding.robust.slots import SIZES
from underpaint.envelope.keys import Key
from underpaint.models.card import ROBUST_METHOD
from underpaint.models.model import Model
from underpaint.photos.formats import LOSSLESS, Format
from underpaint.photos.jpeg.compression import SETTINGS, Setting, compressed, settings_for
from underpaint.photos.photo import Photo
from underpaint.photos.quality import mse_between, mse_of, psnr_of
from underpaint.photos.reading import read_photo
from underpaint.photos.services import HARSHEST, Service, flattened
from underpaint.progress import Progress

MARGIN = 1.25
"""After each of the harshest services, the photo must have room for this many times its parcel."""
RESERVE = 2.2
"""And for this many, against accidents, where the floor allows."""

_COARSE_RESERVE, _COARSE_STRENGTH = 1.5, 0.36
"""The coarse frame survives far more, but any stronger it would mottle a large photo's sky."""
_CHANCE = 0.95
"""The room for one message is at least this share of that for another."""
_JPEG_SETTINGS = (*SETTINGS, (100, "4:4:4"))
_JPEG_MSE = 0.5
"""What the last of them costs."""
_WEAKER = (0, 1 / 128, 1 / 64, 1 / 32)


@dataclass(frozen=True)
class RobustMethod(Method):
    name: str = ROBUST_METHOD
    summary: str = "survives chat apps and social sites, in a JPEG or a PNG: a few kB at most"
    own: Model | None = None
    as_jpeg: bool = False

    survives_sharing = True
    least_side = LEAST_SIDE

    @property
    def format(self) -> Format:
        return "jpg" if self.as_jpeg else "png"

    @property
    def formats(self) -> tuple[Format, ...]:
        return (*LOSSLESS, "jpg")

    def variants(self, cover: Photo, format: Format | None) -> list[Method]:
        jpeg, lossless = replace(self, as_jpeg=True), replace(self, as_jpeg=False)
        if format == "jpg":
            return [jpeg]
        return [jpeg, lossless] if format is None and cover.jpeg is not None else [lossless]

    def better_covers(self, cover: Photo, size: int, room: int) -> list[str]:
        """Past the large frame, more pixels give no more room."""
        height, width, _ = cover.pixels.shape
        if not Frame.suiting((width, height)):
            return [
                f"a cover of at least {LEAST_SIDE} pixels on its long side, and at most {WIDEST:g} "
                f"times as long as it is wide, unlike this one of {width}x{height}"
            ]
        small = max(width, height) < LARGE_FROM
        return [f"a cover of {LARGE_FROM:,} pixels or more on its long side"] * small

    def untouched(self, cover: Photo, min_psnr: float) -> Photo:
        return self._saved(cover, lambda: cover.with_pixels(cover.pixels), min_psnr)[0]

    def capacity(self, cover: Photo, min_psnr: float, progress: Progress) -> int:
        if not (frames := [*planes_of(cover, self.own)]):
            return 0
        rehearsal = Rehearsal(cover, frames[-1], self.own)
        signs = rehearsal.slots.signs(np.random.default_rng(0).bytes(SIZES[len(SIZES) // 2]))
        # A little under the floor, so that another message is within it at the same strength.
        floor = min_psnr + 0.1
        strength = rehearsal.strength(signs, math.inf, self._most_mse(floor), progress)
        for stego, _ in self._stegos(cover, rehearsal, signs, strength, floor):
            room, _ = self._sent(stego, rehearsal, signs, None)
            return parcel.most_payload(_CHANCE * room / MARGIN)
        return 0

    def embed(
        self, cover: Photo, payload: bytes, key: Key, min_psnr: float, progress: Progress
    ) -> Embedding | None:
        if (data := parcel.wrapped(payload, key)) is None:
            return None
        for rehearsal, signs, strength in self._plans(
            cover, data, self._most_mse(min_psnr), progress
        ):
            for stego, psnr in self._stegos(cover, rehearsal, signs, strength, min_psnr):
                progress("Sending it through the services", 0, 1)
                room, decoded = self._sent(stego, rehearsal, signs, data)
                if room < MARGIN * len(data):
                    break
                if decoded:
                    return Embedding(stego, psnr, receiver.model_of(self.own).name)
        return None

    def _plans(
        self, cover: Photo, data: bytes, most_mse: float, progress: Progress
    ) -> Iterator[tuple[Rehearsal, Floats, float]]:
        """What to try in turn: the frame's rehearsal, the signs, and a strength."""
        frames = [*planes_of(cover, self.own)]
        for frame in frames:
            if not receiver.slots_of(frame, self.own).fits(len(data)):
                continue
            finest = frame == frames[-1]
            rehearsal = Rehearsal(cover, frame, self.own, SHARING if finest else SCREENSHOTS)
            signs = rehearsal.slots.signs(data)
            if finest:
                for wanted in (RESERVE * len(data), 2 * RESERVE * len(data), math.inf):
                    yield rehearsal, signs, rehearsal.strength(signs, wanted, most_mse, progress)
                return
            strength = rehearsal.sufficient_strength(
                signs, _COARSE_RESERVE * len(data), most_mse, _COARSE_STRENGTH, progress
            )
            if strength is not None:
                yield rehearsal, signs, strength

    def _most_mse(self, min_psnr: float) -> float:
        return mse_of(min_psnr) - _JPEG_MSE * self.as_jpeg

    def _stegos(
        self, cover: Photo, rehearsal: Rehearsal, signs: Floats, strength: float, min_psnr: float
    ) -> Iterator[tuple[Photo, float]]:
        """Those within the floor, a little weaker each time."""

        def marked(less: float) -> Photo:
            photo = rehearsal.marked(cover, signs, strength - less)
            if not self.as_jpeg and cover.jpeg is None:
                erase_headers(photo)
            return photo

        for less in _WEAKER:
            stego, psnr = self._saved(cover, partial(marked, less), min_psnr)
            if psnr >= min_psnr:
                yield stego, psnr
            del stego

    def _saved(
        self, cover: Photo, marked: Callable[[], Photo], min_psnr: float
    ) -> tuple[Photo, float]:
        """A JPEG gets the first setting that keeps the floor, or else the best.

        The photo is marked anew for each, which is quick, and keeps one copy fewer in memory.
        """

        def saved(setting: Setting | None) -> tuple[Photo, float]:
            stego = read_photo(compressed(marked(), setting)) if setting else marked()
            return replace(stego, path=cover.path), psnr_of(mse_between(cover, stego))

        *others, best = settings_for(cover, _JPEG_SETTINGS) if self.as_jpeg else [None]
        good = filter(lambda each: each[1] >= min_psnr, map(saved, others))
        return next(good, None) or saved(best)

    def _sent(
        self, stego: Photo, rehearsal: Rehearsal, signs: Floats, data: bytes | None
    ) -> tuple[float, bool]:
        """The least room, unsent and after each service, and whether ``data`` always came back."""

        def outcome(service: Service | None) -> tuple[float, bool]:
            received = flattened(service.send(stego) if service else stego, grey=True)
            if (view := next(receiver.views(received, self.own), None)) is None:
                return 0, False
            if view.slots.frame != rehearsal.slots.frame:
                return 0, False
            llrs = receiver.llrs(view, self.own)
            return view.slots.room(llrs, signs), bool(data) and view.slots.decoded(llrs) == data

        # One after another, for memory. Reading keeps the cores busy by itself.
        rooms, decoded = zip(*map(outcome, (None, *HARSHEST)), strict=True)
        return min(rooms), all(decoded)
