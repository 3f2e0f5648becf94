"""Choosing a model, a strength and how much of the photo to use.

Only the gentlest model may leave tiles out, since only its changes are too faint to show an edge.
A stronger one spreads over every tile: a phase model by using fewer pixels of each, and a plain one
by lowering its gain.
"""

import math
from dataclasses import dataclass, replace

from underpaint import keystream
from underpaint.codes import ldpc
from underpaint.embedding.network import header
from underpaint.embedding.network.channel import Channel
from underpaint.embedding.network.survey import Survey
from underpaint.embedding.network.tiles import Tiles
from underpaint.models.model import Model
from underpaint.photos.quality import mse_of
from underpaint.progress import Progress

MIN_TILES = 32
GAINS = (0.7, 0.85, 1.0, 1.2, 1.45)
"""A plain model's residual is scaled within this range. Scaling would break a phase model's."""

_MIN_SQUARE = 256
_LARGEST_SURVEY = 256


@dataclass(frozen=True)
class Option:
    """A model, on the view of the cover that it takes."""

    tiles: Tiles
    model: Model
    gentlest: bool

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
    tiles, phase, budget = option.tiles, option.model.card.phase, option.budget(min_psnr)
    if budget <= 0 or _demand(size, tiles.count, tiles.count) * caution > option.all_slots:
        return None
    count = min(max(MIN_TILES, size // 2000), _LARGEST_SURVEY // 2)
    survey = Survey(Channel(tiles, option.model, key), count)
    for gain in (1.0,) if phase else [gain for gain in GAINS if gain >= 1 or not option.gentlest]:
        error = survey.error(gain, tiles.area)
        if not (phase or option.gentlest) and error * tiles.count > budget:
            break
        reading = survey.read(gain, tiles.area)
        per_pixel = reading.rate * option.model.card.depth / caution
        fewest = min(MIN_TILES, tiles.count) if option.gentlest else tiles.count
        for used in range(fewest, tiles.count + 1):
            if (demand := _demand(size, used, tiles.count)) <= used * tiles.area * per_pixel:
                break
        else:
            continue
        least = math.ceil(ldpc.MIN_SLOTS / option.slots(used, 1))
        if not phase:
            least = max(least, _MIN_SQUARE if option.gentlest else tiles.area)
        pixels = min(max(math.ceil(demand / per_pixel / used), least), tiles.area)
        slots = option.slots(used, pixels)
        if error * used * pixels / tiles.area > budget or size > ldpc.most_bytes(slots):
            break
        return Setting(option, used, pixels, gain, reading.scale, 0.93 * demand / slots)
    return None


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
    key = keystream.derive(b"", "capacity")
    best, most = None, 0.0
    for done, option in enumerate(sorted(options, key=lambda option: -option.all_slots)):
        progress("Measuring the photo", done, len(options))
        if option.all_slots <= most or option.budget(min_psnr) <= 0:
            continue
        survey = Survey(Channel(option.tiles, option.model, key), _LARGEST_SURVEY)
        setting = _at_floor(option, survey, min_psnr)
        if setting is None or (slots := option.slots(setting.tiles, setting.pixels)) <= most:
            continue
        reading = survey.read(setting.gain, setting.pixels)
        if reading.rate * slots > most:
            best, most = (
                (replace(setting, scale=reading.scale), survey, reading),
                reading.rate * slots,
            )
    if best is None:
        return None, 0
    setting, survey, reading = best
    return setting, survey.sure_bytes(reading)


def _at_floor(option: Option, survey: Survey, min_psnr: float) -> Setting | None:
    """Every tile, as strongly as the floor allows."""
    tiles, phase = option.tiles, option.model.card.phase
    allowed = option.budget(min_psnr) / tiles.count
    gain, pixels = 1.0 if phase else GAINS[0], tiles.area
    if (error := survey.error(gain, pixels)) <= allowed:
        if not phase:
            too_high = GAINS[-1]
            for _ in range(8):
                middle = (gain + too_high) / 2
                fits = survey.error(middle, pixels) <= allowed
                gain, too_high = (middle, too_high) if fits else (gain, middle)
    elif phase or option.gentlest:
        gain, error = 1.0, error if phase else survey.error(1.0, pixels)
        while error > allowed and (pixels := int(pixels * allowed / error)):
            error = survey.error(gain, pixels)
    else:
        return None
    if option.slots(tiles.count, pixels) < ldpc.MIN_SLOTS:
        return None
    return Setting(option, tiles.count, pixels, gain, scale=1)
