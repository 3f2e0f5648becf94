"""A network as a method: plan, embed, and read the result back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from underpaint.codes import ldpc, rates
from underpaint.embedding.method import Embedding, Method
from underpaint.embedding.network import planning
from underpaint.embedding.network.body import Body, layout_key
from underpaint.embedding.network.header import PUBLIC, Header
from underpaint.embedding.network.phase.planning import PhaseOption
from underpaint.embedding.network.plain.planning import PlainOption
from underpaint.embedding.network.planning import Option, Setting
from underpaint.embedding.network.receiver import erase_headers
from underpaint.embedding.network.survey import Survey
from underpaint.embedding.network.tiles import Tiles
from underpaint.embedding.network.trial import Draw, Trial, bare_photo, run_trial
from underpaint.envelope.keys import TAG_BYTES, Key
from underpaint.errors import UsageError
from underpaint.models.model import Model
from underpaint.photos.formats import Format
from underpaint.photos.photo import Photo
from underpaint.photos.quality import psnr
from underpaint.progress import Progress, silent

_CAUTIONS = (1.0, 1.25, 1.7, 3.0)
_FULL_ATTEMPTS = 16
_DISTURBED = 61
"""Another processor moves about one of a network's LLRs in a thousand by a step, either way. The
check moves one in this many a step the wrong way."""


@dataclass(frozen=True)
class NetworkMethod(Method):
    models: tuple[Model, ...]
    """Gentlest first."""
    place_key: bytes = PUBLIC

    @property
    def format(self) -> Format:
        return "png"

    def untouched(self, cover: Photo, min_psnr: float) -> Photo:
        return cover.with_pixels(cover.pixels)

    def capacity(self, cover: Photo, min_psnr: float, progress: Progress) -> int:
        filling = self.filling(cover, min_psnr, progress)
        return filling.capacity if filling else 0

    def embed(
        self, cover: Photo, payload: bytes, key: Key, min_psnr: float, progress: Progress
    ) -> Embedding | None:
        options, size = self._options(cover), len(payload) + TAG_BYTES
        if all(8 * size > option.all_slots for option in options):
            return None
        settings = _settings(options, size, key, min_psnr, progress)
        return _first_success(settings, payload, key, min_psnr, progress)

    def filling(
        self, cover: Photo, min_psnr: float | None, progress: Progress = silent
    ) -> "NetworkFilling | None":
        """How the cover is filled. With no floor, by the gentlest model at its own strength."""
        options = self._options(cover)
        if min_psnr is None and options:
            return NetworkFilling.of(options[0].unscaled(), min_psnr=0)
        survey = planning.fullest(options, min_psnr or 0, progress)
        return NetworkFilling.of(survey, min_psnr or 0) if survey else None

    def bare(self, cover: Photo, min_psnr: float | None, draw: Draw) -> Photo | None:
        """The stego photo of the filling's trial. With no floor, that takes no survey."""
        if min_psnr is None and (options := self._options(cover)):
            return bare_photo(options[0].own_channel(), draw)
        survey = planning.fullest(self._options(cover), min_psnr or 0, silent)
        return bare_photo(survey.channel, draw) if survey else None

    def _options(self, cover: Photo) -> list[Option]:
        """In order of preference. Grey stored as RGB takes colour if grey leaves no reserve."""
        views = (
            [cover, cover.in_colour()] if cover.channels == 1 and cover.stored_as_rgb else [cover]
        )
        if not any(model.card.channels == view.channels for model in self.models for view in views):
            kinds = {1: "grey", 3: "colour"}
            raise UsageError(
                f"the cover is {kinds[cover.channels]}, and the model is for "
                f"{kinds[self.models[0].card.channels]} photos"
            )
        options: list[Option] = []
        for view in views:
            tiles = Tiles(view, self.place_key)
            models = [model for model in self.models if model.card.channels == view.channels]
            if tiles.places.enough:
                options += [
                    PhaseOption(tiles, model)
                    if model.card.phase
                    else PlainOption(tiles, model, model is models[0])
                    for model in models
                ]
        return options


@dataclass(frozen=True)
class NetworkFilling:
    setting: Setting
    sealed_bytes: int
    min_psnr: float

    @classmethod
    def of(cls, survey: Survey, min_psnr: float) -> "NetworkFilling":
        setting = Setting(survey.channel, survey.channel.tiles.count)
        return cls(setting, survey.sure_bytes(), min_psnr)

    @property
    def capacity(self) -> int:
        return max(0, self.sealed_bytes - TAG_BYTES)

    def embed(self, payload: bytes, key: Key) -> Embedding | None:
        settings = repeat(self.setting, _FULL_ATTEMPTS)
        return _first_success(settings, payload, key, self.min_psnr, silent)

    def trial(self, draw: Draw) -> Trial:
        return run_trial(self.setting.channel, draw)


def _first_success(
    settings: Iterable[Setting], payload: bytes, key: Key, min_psnr: float, progress: Progress
) -> Embedding | None:
    sealed = key.seal("body", payload)
    for attempt, setting in enumerate(settings):
        if done := _try(setting, attempt, sealed, key, min_psnr, progress):
            return done
    return None


def _settings(
    options: list[Option], size: int, key: Key, min_psnr: float, progress: Progress
) -> Iterator[Setting]:
    """What to try at each attempt: with a reserve against damage if that fits, else without."""
    for attempt, caution in enumerate(_CAUTIONS):
        setting = None
        for done, option in enumerate(options):
            progress("Choosing a setting", done, len(options))
            setting = option.gentlest(layout_key(key, attempt), size, min_psnr, caution)
            if setting:
                break
        if setting is None:
            break
        yield setting
    if survey := planning.fullest(options, min_psnr, progress):
        filling = NetworkFilling.of(survey, min_psnr)
        if size <= filling.sealed_bytes:
            yield from repeat(filling.setting, _FULL_ATTEMPTS)


def _try(
    setting: Setting, attempt: int, sealed: bytes, key: Key, min_psnr: float, progress: Progress
) -> Embedding | None:
    channel = replace(setting.channel, key=layout_key(key, attempt))
    tiles, model, cover = channel.tiles, channel.model, channel.tiles.photo
    header = Header(
        model.fingerprint[:4], attempt, setting.tiles, channel.extent, channel.tuning, len(sealed)
    )
    body = Body(channel, setting.tiles, len(sealed))
    bits = body.code.encode(sealed)
    stego = body.write(bits, progress)
    erase_headers(cover.with_pixels(stego), tiles.place_key)
    tiles.places.write(header.sealed(key), stego, cover.pixels)

    quality = psnr(cover.pixels, stego, cover.visible)
    if quality < min_psnr or tiles.places.read(stego) != header.sealed(key):
        return None
    llrs = body.read(stego, "Reading it back", progress)
    stride = len(bits) // 1_000_000 | 1
    if rates.Information.of(llrs[::stride] * ldpc.signs(bits[::stride])).rate < setting.min_rate:
        return None
    wrong_way = -ldpc.signs(bits[::_DISTURBED]).astype(np.int16)
    del bits
    # The decoder is not monotonic: it can pass the harder check below and yet fail on these.
    if body.code.decode(llrs, rates.CHECK_ITERATIONS, progress) != sealed:
        return None
    if not channel.exact:
        llrs[::_DISTURBED] = (llrs[::_DISTURBED] + wrong_way).clip(-127, 127)
        if body.code.decode(llrs, rates.CHECK_ITERATIONS, progress) != sealed:
            return None
    return Embedding(cover.with_pixels(stego), quality, model.name)
