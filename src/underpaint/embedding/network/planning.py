"""Choosing a model, a strength and how much of the photo to use.

Only a faint model may work in patches, since only its changes cannot show an edge, and it does so
only for a small message. Otherwise the changes spread evenly over every tile: a phase model's by
using fewer pixels of each, and a plain model's by lowering its gain.
"""

import math
from dataclasses import dataclass
from functools import cache

from underpaint import keystream
from underpaint.codes import ldpc
from underpaint.embedding.network import header
from underpaint.embedding.network.channel import Channel
from underpaint.embedding.network.survey import Reading, Survey
from underpaint.embedding.network.tiles import Tiles
from underpaint.models.model import Model
from underpaint.photos.quality import mse_of
from underpaint.progress import Progress

MIN_TILES = 32
GAINS = (0.7, 0.85, 1.0, 1.2, 1.45)
"""A plain model's residual is scaled within this range. Scaling would break a phase model's."""
SURVEY_KEY = keystream.derive(b"", "capacity")

_LOWEST_GAIN = 0.2
_PEAK_GAIN = 1.1
"""A model with several bits in a sample carries most here, and misreads a stronger residual."""
_FAINT_PSNR = 50
_PATCHY_SHARE = 1 / 3
_MIN_SQUARE = 256
_LARGEST_SURVEY = 256


@dataclass(frozen=True)
class Option:
    """A model, on the view of the cover that it takes."""

    tiles: Tiles
    model: Model
    gentlest: bool
    """Among the models at hand."""

    @property
    def faint(self) -> bool:
        """Whether its changes are about one grey level, so that a patch of them has no edge."""
        return self.model.card.psnr >= _FAINT_PSNR

    def budget(self, min_psnr: float) -> float:
        """The squared error that the body may spend."""
        samples = self.tiles.visible_pixels * self.tiles.photo.channels
        return mse_of(min_psnr) * samples - header.MOST_SQUARED_ERROR

    def slots(self, tiles: int, pixels: int) -> int:
        return tiles * pixels * self.model.card.depth

    @property
    def all_slots(self) -> int:
        return self.slots(self.tiles.count, self.tiles.area)


@dataclass(frozen=True)
class Setting:
    option: Option
    tiles: int
    pixels: int
    gain: float
    scale: float
    min_rate: float = 0
    """What a slot must prove to carry, for the reserve against damage to be there."""


def gentlest(
    option: Option, key: bytes, size: int, min_psnr: float, caution: float
) -> Setting | None:
    """The option's lightest setting for ``size`` bytes and a reserve, if it has one.

    ``caution`` multiplies what is asked of the photo, after an attempt has fallen short.
    """
    tiles, budget = option.tiles, option.budget(min_psnr)
    if budget <= 0 or _demand(size, tiles.count, tiles.count) * caution > option.all_slots:
        return None
    count = min(max(MIN_TILES, size // 2000), _LARGEST_SURVEY // 2)
    survey = Survey(Channel(tiles, option.model, key), count)
    # A faint model tries gain 1 twice, in patches and then over every tile.
    error_at, read_at = cache(survey.error), cache(survey.read)
    tries = [(gain, False) for gain in ((1.0,) if option.model.card.phase else GAINS)]
    for gain, patchy in [(1.0, True), *tries] if option.faint else tries:
        error = error_at(gain, tiles.area)
        if not (patchy or option.model.card.phase) and error * tiles.count > budget:
            break
        reading = read_at(gain, tiles.area)
        if extent := _extent(option, size, reading.rate / caution, patchy):
            used, pixels = extent
            if error * used * pixels / tiles.area <= budget:
                min_rate = 0.93 * _demand(size, used, tiles.count) / option.slots(used, pixels)
                return Setting(option, used, pixels, gain, reading.scale, min_rate)
    return None


def _extent(option: Option, size: int, rate: float, patchy: bool) -> tuple[int, int] | None:
    """The fewest tiles, then the fewest pixels of each, that meet the demand at this rate."""
    count, area = option.tiles.count, option.tiles.area
    for used in range(min(MIN_TILES, count) if patchy else count, count + 1):
        if (demand := _demand(size, used, count)) <= rate * option.slots(used, area):
            break
    else:
        return None
    pixels = math.ceil(max(demand / rate, ldpc.MIN_SLOTS) / option.slots(used, 1))
    if not option.model.card.phase:
        pixels = max(pixels, min(_MIN_SQUARE, area) if patchy else area)
    if pixels > area or (patchy and used * pixels > _PATCHY_SHARE * count * area):
        return None
    return (used, pixels) if size <= ldpc.most_bytes(option.slots(used, pixels)) else None


def _demand(size: int, used: int, count: int) -> float:
    """The bits to find room for, so that the message outlives paint on 1% of the photo.

    The fewer the tiles in use, the larger the share of them that one blot can hit, and short codes
    need more room too.
    """
    bits = 8 * size + 24 * math.sqrt(size)
    return bits / (0.85 - 8 / max(used, MIN_TILES) * (1 - used / count))


def fullest(
    options: list[Option], min_psnr: float, progress: Progress
) -> tuple[Setting | None, int]:
    """The setting that carries most at the floor, and the bytes that it is sure to carry.

    Nothing here depends on the message or its key, so `hide` finds what `capacity` named.
    """
    best: tuple[Setting, Survey, Reading] | None = None
    most_bits = 0.0
    for done, option in enumerate(sorted(options, key=lambda option: -option.all_slots)):
        progress("Measuring the photo", done, len(options))
        if option.all_slots <= most_bits or option.budget(min_psnr) <= 0:
            continue
        survey = Survey(Channel(option.tiles, option.model, SURVEY_KEY), _LARGEST_SURVEY)
        gain, pixels = _at_floor(option, survey, min_psnr)
        slots = option.slots(option.tiles.count, pixels)
        if slots < ldpc.MIN_SLOTS or slots <= most_bits:
            continue
        for tried in (gain, _PEAK_GAIN) if gain > GAINS[-2] else (gain,):
            reading = survey.read(tried, pixels)
            if reading.rate * slots > most_bits:
                most_bits = reading.rate * slots
                chosen = Setting(option, option.tiles.count, pixels, tried, reading.scale)
                best = chosen, survey, reading
    if best is None:
        return None, 0
    setting, survey, reading = best
    return setting, survey.sure_bytes(reading)


def unscaled(option: Option) -> tuple[Setting, int]:
    """Every pixel at the model's own strength, and the bytes that this is sure to carry."""
    tiles = option.tiles
    survey = Survey(Channel(tiles, option.model, SURVEY_KEY), _LARGEST_SURVEY)
    reading = survey.read(1, tiles.area)
    return Setting(option, tiles.count, tiles.area, 1, reading.scale), survey.sure_bytes(reading)


def _at_floor(option: Option, survey: Survey, min_psnr: float) -> tuple[float, int]:
    """The gain, and the pixels of every tile, that spend the floor's budget; perhaps 0 pixels."""
    allowed = option.budget(min_psnr) / option.tiles.count
    phase, pixels = option.model.card.phase, option.tiles.area
    # A strong model with no gentler one to fall back on is turned down much further.
    low = _LOWEST_GAIN if option.gentlest and not option.faint else GAINS[0]
    if not phase and survey.error(low, pixels) <= allowed:
        high = GAINS[-1]
        for _ in range(8):
            middle = (low + high) / 2
            low, high = (middle, high) if survey.error(middle, pixels) <= allowed else (low, middle)
        return low, pixels
    if not (phase or option.faint):
        return 1, 0
    while pixels and (error := survey.error(1, pixels)) > allowed:
        pixels = int(pixels * allowed / error)
    return 1, pixels
