"""Measuring a setting as the papers do: bare bits in, and a count of those that read right."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from underpaint.codes import ldpc, rates
from underpaint.embedding.network.channel import Channel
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


def bare_photo(channel: Channel, draw: Draw) -> Photo:
    """The stego photo of a trial, without the reading."""
    bits = draw((channel.tiles.count, channel.slots))
    return channel.tiles.photo.with_pixels(channel.written(bits))


def run_trial(channel: Channel, draw: Draw) -> Trial:
    tiles, model, cover = channel.tiles, channel.model, channel.tiles.photo
    bits = draw((tiles.count, channel.slots))

    start = time.perf_counter()
    stego = channel.written(bits)
    seconds = time.perf_counter() - start

    def read(some: list[int], part: slice) -> tuple[int, int, float]:
        agreements = channel.logits(some, stego) * ldpc.signs(bits[part])
        information = rates.Information.of(ldpc.quantise(agreements)).mean
        # A logit of exactly zero marks a slot that carries nothing.
        counts = np.count_nonzero(agreements), np.count_nonzero(agreements > 0)
        return int(counts[0]), int(counts[1]), information * agreements.size

    sent, right, information = np.sum(list(channel.in_batches(read, len(bits))), axis=0).tolist()
    # The channel is deaf in the header's pixels, so they do not count.
    area = cover.pixels[..., 0].size - len(set(zip(*tiles.places.pixels, strict=True)))
    accuracy = right / sent if sent else 0.5
    rate = max(0, information / area)
    return Trial(cover, cover.with_pixels(stego), model, sent / area, accuracy, rate, seconds)
