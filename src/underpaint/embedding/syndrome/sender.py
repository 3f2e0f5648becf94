"""A syndrome method: write the body, the header and the salt, and read them back."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from underpaint import keystream
from underpaint.codes import trellis
from underpaint.embedding.costs.levels import costs_of
from underpaint.embedding.method import Embedding, Method
from underpaint.embedding.syndrome import receiver
from underpaint.embedding.syndrome.bodies import Body
from underpaint.embedding.syndrome.canvas import (
    JpegCanvas,
    PixelCanvas,
    Steps,
    Values,
    values_of,
)
from underpaint.embedding.syndrome.draft import Draft
from underpaint.embedding.syndrome.layout import (
    HEADER_BYTES,
    PARITY_CODE,
    Header,
    KeyedLayout,
    Layout,
    Places,
    masked,
)
from underpaint.embedding.syndrome.pricing import Pricing
from underpaint.envelope.keys import SALT_BYTES, TAG_BYTES, Key
from underpaint.photos.formats import Format
from underpaint.photos.photo import Photo
from underpaint.photos.quality import mse_between, mse_of, psnr_of
from underpaint.progress import Progress

Kind = TypeVar("Kind", PixelCanvas, JpegCanvas)

_ATTEMPTS = 8
_STRETCH = 1 << 20
_FAR_DECIBELS = 1.5
_BINARY_LOSS = 1.3
"""A binary code makes about as many changes as a ternary one with so many times the bits."""
_HOPELESS = 1.5
"""The estimate is never so many times too high, so a message far past it is not tried."""


@dataclass(frozen=True)
class SyndromeMethod(Method, Generic[Kind]):
    canvas: type[Kind]
    body: Callable[[Kind], Body]
    most_bits_a_sample: float = math.inf

    @property
    def format(self) -> Format:
        return "jpg" if self.canvas is JpegCanvas else "png"

    def untouched(self, cover: Photo, min_psnr: float) -> Photo:
        return next(self.canvas.choices(cover, min_psnr)).cover

    def capacity(self, cover: Photo, min_psnr: float, progress: Progress) -> int:
        bodies = self._bodies(cover, min_psnr, TAG_BYTES)
        return max((self._room(body, min_psnr) for body in bodies), default=0)

    def embed(
        self, cover: Photo, payload: bytes, key: Key, min_psnr: float, progress: Progress
    ) -> Embedding | None:
        size = len(payload) + TAG_BYTES
        progress("Pricing changes", 0, 1)
        for body in self._bodies(cover, min_psnr, size):
            least = body.pricing.canvas.mse(body.squared_error(size) / _HOPELESS) / _HOPELESS
            if least <= mse_of(min_psnr):
                sealed = key.seal("body", payload)
                if done := self._tried(body, cover, sealed, key, min_psnr, progress):
                    return done
        return None

    def _bodies(self, cover: Photo, min_psnr: float, size: int) -> Iterator[Body]:
        for canvas in self.canvas.choices(cover, min_psnr):
            roomy = Layout(len(canvas.values)).own_samples > 0 and size <= self._most(canvas.values)
            if roomy and size <= (body := self.body(canvas)).most:
                yield body

    def _room(self, body: Body, min_psnr: float) -> int:
        sizes = range(TAG_BYTES + 1, min(body.most, self._most(body.pricing.canvas.values)) + 1)
        if sizes and _mse(body, sizes[-1]) <= mse_of(min_psnr):
            return len(sizes)
        return bisect_right(sizes, mse_of(min_psnr), key=lambda size: _mse(body, size))

    def _tried(
        self, body: Body, cover: Photo, sealed: bytes, key: Key, min_psnr: float, progress: Progress
    ) -> Embedding | None:
        canvas = body.pricing.canvas
        for attempt in range(_ATTEMPTS):
            if (steps := _written(body, sealed, key, attempt, progress)) is None:
                continue
            progress("Reading it back", 0, 1)
            strain, changes = _strain(body.pricing, steps)
            signs = strain, canvas.crowding(changes)
            body.pricing.release()
            stego = canvas.photo(steps)
            quality = psnr_of(mse_between(cover, stego))
            if quality >= min_psnr and receiver.holds(values_of(stego.as_saved()), key, sealed):
                return Embedding(stego, quality, self.name, *signs, canvas.own_coefficients)
            if quality < min_psnr - _FAR_DECIBELS:
                break
        return None

    def _most(self, values: Values) -> int:
        return int(len(values) * min(self.most_bits_a_sample, 3) / 8)


def _mse(body: Body, size: int) -> float:
    layout, pricing = Layout(len(body.pricing.levels)), body.pricing
    taken = min(max(0, body.samples(size) - layout.own_samples), layout.salt_samples - layout.kept)
    salt = (SALT_BYTES, layout.salt_samples - taken)
    preamble = sum(
        pricing.squared_error(round(8 * count * _BINARY_LOSS), samples)
        for count, samples in (salt, (HEADER_BYTES, layout.header_samples))
    )
    return pricing.canvas.mse(preamble + body.squared_error(size))


def _written(body: Body, sealed: bytes, key: Key, attempt: int, progress: Progress) -> Steps | None:
    layout = KeyedLayout(Layout(len(body.pricing.levels)), key)
    values = Draft(body.pricing.canvas.values, len(sealed))
    done = body.write(values, layout, masked(sealed, key, f"body mask {attempt}"), progress)
    if done is None:
        return None
    setting, used = done
    header = Header(body.code, setting, attempt, len(sealed)).masked(key)
    places = layout.header()
    _write_parities(values, body.pricing, places, header, np.zeros(len(places), bool), key)
    taken = layout.public.taken_from_salt(used)
    _write_parities(values, body.pricing, layout.public.salt(), key.salt, taken, key)
    return values.steps


def _write_parities(
    values: Draft, pricing: Pricing, places: Places, data: bytes, wet: NDArray[np.bool_], key: Key
) -> None:
    """By the binary code, whose syndromes are as random as bytes. Trits would leave some out."""
    old, bits = values[places], np.unpackbits(np.frombuffer(data, np.uint8))
    rate = len(bits) / np.count_nonzero(~wet)
    tariff = pricing.tariff(rate)
    prices = np.where(wet, np.uint16(trellis.WET), tariff.prices()[0][tariff.index(places)])
    changes = trellis.standard(*PARITY_CODE).changes(
        (old & 1).astype(np.uint8), prices[:, None], bits
    )
    assert changes is not None, "every run has a dry sample"
    low, high = pricing.canvas.limits
    up = keystream.random_bits(key.derive("steps"), str(len(data)), len(old)).view(bool)
    values[places] = old + changes * np.where((up | (old <= low)) & (old < high), 1, -1)


def _strain(pricing: Pricing, steps: Steps) -> tuple[float, int]:
    """The changes' cost over the root of the samples, by which detection goes; and their number."""
    counts = np.zeros(int(pricing.levels.max()) + 1, np.int64)
    for start in range(0, len(steps), _STRETCH):
        part = np.s_[start : start + _STRETCH]
        changed = pricing.levels[part][steps[part] != 0]
        counts += np.bincount(changed, minlength=len(counts))
    cost = float((counts * costs_of(np.arange(len(counts), dtype=np.uint16))).sum())
    return cost / math.sqrt(len(steps)), int(counts.sum())
