"""Measuring a setting as the papers do: bare bits in, and a count of those that read right."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from underpaint import parallel
from underpaint.codes import ldpc, rates
from underpaint.embedding.network.channel import Channel
from underpaint.embedding.network.planning import SURVEY_KEY, Setting
from underpaint.models.model import Model
from underpaint.photos.photo import Photo

Draw = Callable[[tuple[int, ...]], ldpc.Bits]
"""Gives bits of a shape."""


@dataclass(frozen=True)
class Trial:
    """Bits sent with no header or error correction. Rates are per pixel."""

    cover: Photo
    stego: Photo
    model: Model
    sent: float
    accuracy: float
    information: float
    """What an ideal code would get from the extractor's logits."""
    generator_seconds: float


def bare_photo(setting: Setting, draw: Draw) -> Photo:
    """The stego photo of a trial, without the reading."""
    tiles, model = setting.option.tiles, setting.option.model
    bits = draw((setting.tiles, model.card.depth, setting.pixels))
    return tiles.photo.with_pixels(Channel(tiles, model, SURVEY_KEY).written(bits, setting.gain))


def run_trial(setting: Setting, draw: Draw) -> Trial:
    tiles, model, pixels = setting.option.tiles, setting.option.model, setting.pixels
    channel, cover = Channel(tiles, model, SURVEY_KEY), tiles.photo
    bits = draw((setting.tiles, model.card.depth, pixels))

    start = time.perf_counter()
    stego = bare_photo(setting, lambda _: bits).pixels
    seconds = time.perf_counter() - start

    def read(index: int) -> tuple[int, int, float]:
        agreements = channel.logits(channel.order[index], stego, pixels) * ldpc.signs(bits[index])
        information = rates.Information.of(ldpc.quantise(agreements * setting.scale)).mean
        # A logit of exactly zero marks a slot that carries nothing.
        counts = np.count_nonzero(agreements), np.count_nonzero(agreements > 0)
        return int(counts[0]), int(counts[1]), information * agreements.size

    sent, right, information = np.sum(list(parallel.each(read, len(bits))), axis=0).tolist()
    # The channel is deaf in the header's pixels, so they do not count.
    area = cover.pixels[..., 0].size - len(set(zip(*tiles.places.pixels, strict=True)))
    accuracy = right / sent if sent else 0.5
    rate = max(0, information / area)
    return Trial(cover, cover.with_pixels(stego), model, sent / area, accuracy, rate, seconds)
