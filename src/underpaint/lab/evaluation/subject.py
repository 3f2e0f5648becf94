"""What is evaluated, and its measures on one photo."""

import hashlib
import io
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import fft, special

from underpaint.codes.ldpc import Bits
from underpaint.cover import check_floor
from underpaint.embedding import extraction, registry
from underpaint.embedding.method import Embedding, Method
from underpaint.embedding.network.sender import NetworkMethod
from underpaint.embedding.network.trial import Draw, Trial
from underpaint.envelope.keys import SALT_BYTES, Key
from underpaint.envelope.message import ANY_NAME, Message, pack, unpack
from underpaint.errors import DamagedError, NoMessageError, UsageError
from underpaint.lab.bands import BANDS
from underpaint.lab.records import Row
from underpaint.limits import MIN_PSNR
from underpaint.models.model import (
    Model,
    ModelSource,
    own_model,
    shipped_cost_model,
    shipped_models,
    shipped_robust_model,
)
from underpaint.photos.photo import Photo
from underpaint.photos.quality import mse_between, psnr_of, ssim
from underpaint.photos.reading import read_photo
from underpaint.photos.services import service_named
from underpaint.photos.writing import write_photo
from underpaint.progress import silent

SAMPLE_SIDE = 256
"""The spectrum and the example picture are of the middle of the photo, up to this size."""
_NOTHING = {"delivered_bytes": 0.0, "delivered_bpp": 0.0}


@dataclass(frozen=True)
class Subject:
    """A shipped method, or the path of a model, filling each photo down to ``min_psnr``.

    With no floor, a model runs at its own strength, and a method gets the default of `hide`.
    ``ones`` is the chance that a bare bit is 1; "varied" gives each bit a chance of its own.
    With ``bpp`` or ``size``, a real message of so many bits per pixel, or bytes, is hidden instead.
    Each stego photo is also sent through the simulated ``services``.
    """

    method: str | None = None
    model: ModelSource | None = None
    min_psnr: float | None = None
    ones: float | Literal["varied"] = 0.5
    bpp: float | None = None
    size: int | None = None
    services: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[type["Subject"], tuple[object, ...]]:
        """A worker gets the model itself, and loads its own copy of the shipped ones."""
        return Subject, tuple(
            self.own if f.name == "model" else getattr(self, f.name) for f in fields(self)
        )

    @cached_property
    def own(self) -> Model | None:
        return own_model(self.model)

    @cached_property
    def chosen(self) -> Method:
        return registry.choose(self.method or (None if self.own else registry.FOR_ROOM), self.own)

    @property
    def floor(self) -> float | None:
        unbound = self.own is not None and self._bare is not None
        return MIN_PSNR if self.min_psnr is None and not unbound else self.min_psnr

    @property
    def label(self) -> str:
        name = self.own.name if self.own else self.chosen.name
        if self.bpp is not None or self.size is not None:
            name += f", {self.bpp:g} bpp" if self.size is None else f", {self.size:,} bytes"
            return name if self.min_psnr is None else f"{name}, {self.floor:g} dB floor"
        return name if self.floor is None else f"{name} at {self.floor:g} dB"

    @cached_property
    def identity(self) -> str:
        """Equal for subjects that give the same figures, wherever the model lies."""
        check_floor(self.floor or 0)
        if not 0 <= (self.bpp or 0) <= 24 or (self.size or 0) < 0:
            raise UsageError("a message must have from 0 to 24 bits per pixel, and 0 bytes or more")
        name, digest = self.chosen.name, hashlib.sha256()
        digest.update(repr([service_named(each).name for each in self.services]).encode())
        shipped = [*shipped_models(), shipped_cost_model(), shipped_robust_model()]
        for model in [self.own] if self.own else shipped:
            digest.update(model.content())
        return f"{name} {digest.hexdigest()} {self.floor} {self.ones} {self.bpp} {self.size}"

    def untouched(self, cover: Photo) -> Photo:
        return self.chosen.untouched(cover, self.floor or 0)

    def stego(self, cover: Photo, seed: Sequence[int]) -> Embedding | None:
        """What a detector is shown. None if the cover has no room."""
        rng = np.random.default_rng(seed)
        if (network := self._bare) is None:
            return self._embedded(cover, self._message(cover, rng), rng)
        if (photo := network.bare(cover, self.floor, self._draw(rng))) is None:
            return None
        return Embedding(photo, psnr_of(mse_between(cover, photo)), network.name)

    def measured(self, cover: Photo, seed: int) -> tuple[Row, tuple[Photo, Photo] | None]:
        """With the cover and the stego photo whose quality was measured, unless there is no room.

        A network gives the papers' measures from bare bits, then the bytes that it delivers at the
        same setting. Any other method has only real messages.
        """
        rng, start = np.random.default_rng(seed), time.perf_counter()
        row: Row = {"measures": dict(_NOTHING)}
        if (network := self._bare) is None:
            cover = self.untouched(cover)
            data = self._message(cover, rng)
            start = time.perf_counter()
            if (done := self._embedded(cover, data, rng)) is None:
                return row, None
            row["measures"] = self._delivered(cover, data, done, start)
            pair, row["model"] = (cover, done.photo), done.model
        elif (filling := network.filling(cover, self.floor)) is None:
            return row, None
        else:
            planning, trial = time.perf_counter() - start, filling.trial(self._draw(rng))
            pair, row["model"] = (trial.cover, trial.stego), trial.model.name
            # A real message is encrypted, so its bits are never biased.
            row["measures"] = _bare(trial) | (_NOTHING if self.ones == 0.5 else {})
            data, start = rng.bytes(max(0, filling.capacity - ANY_NAME)), time.perf_counter()
            if (
                self.ones == 0.5
                and data
                and (done := filling.embed(pack(Message(data)), Key(None)))
            ):
                row["measures"] |= self._delivered(cover, data, done, start - planning)
        if pair[0].channels != pair[1].channels:
            pair = pair[0].in_colour(), pair[1].in_colour()
        row["spectrum"] = _spectrum(*pair)
        row["measures"] |= _quality(*pair) | {"low_band_share": row["spectrum"][0][0]}
        return row, pair

    @property
    def _bare(self) -> NetworkMethod | None:
        """The network, if it is to be given bare bits."""
        filled = self.bpp is None and self.size is None
        return self.chosen if filled and isinstance(self.chosen, NetworkMethod) else None

    def _draw(self, rng: np.random.Generator) -> Draw:
        def draw(shape: tuple[int, ...]) -> Bits:
            chance = rng.random(shape, np.float32) if self.ones == "varied" else self.ones
            return np.asarray(rng.random(shape, np.float32) < chance, np.uint8)

        return draw

    def _message(self, cover: Photo, rng: np.random.Generator) -> bytes:
        """Unless its size is given, as many random bytes as `capacity` would name."""
        if self.size is not None:
            return rng.bytes(self.size)
        if self.bpp is not None:
            return rng.bytes(round(self.bpp * cover.pixels[..., 0].size / 8))
        return rng.bytes(max(0, self.chosen.capacity(cover, self.floor or 0, silent) - ANY_NAME))

    def _embedded(self, cover: Photo, data: bytes, rng: np.random.Generator) -> Embedding | None:
        key = Key(None, rng.bytes(SALT_BYTES))
        return self.chosen.embed(cover, pack(Message(data)), key, self.floor or 0, silent)

    def _delivered(
        self, cover: Photo, data: bytes, done: Embedding, start: float
    ) -> dict[str, float]:
        """Through a file, and back."""
        write_photo(done.photo, file := io.BytesIO())
        hidden = time.perf_counter()
        # Not `underpaint.reveal`, which would load a user's model afresh for every photo.
        payload = extraction.extract(read_photo(file.getvalue()), [None], self.own, silent)
        if unpack(payload).data != data:
            raise DamagedError(f"{self.label} gave back other bytes than it was given")
        revealed = time.perf_counter()
        return {
            **{f"survived_{name}": self._survives(done, data, name) for name in self.services},
            "delivered_bytes": len(data),
            "delivered_bpp": 8 * len(data) / cover.pixels[..., 0].size,
            "delivered_psnr": done.psnr,
            "hide_seconds": hidden - start,
            "reveal_seconds": revealed - hidden,
        }

    def _survives(self, done: Embedding, data: bytes, service: str) -> float:
        received = service_named(service).send(done.photo)
        try:
            return float(
                unpack(extraction.extract(received, [None], self.own, silent)).data == data
            )
        except (DamagedError, NoMessageError):
            return 0


def _quality(cover: Photo, stego: Photo) -> dict[str, float]:
    return _finite(
        {"psnr": psnr_of(mse_between(cover, stego)), "ssim": ssim(cover.pixels, stego.pixels)}
    )


def _bare(trial: Trial) -> dict[str, float]:
    card = trial.model.card
    entropy = special.entr([trial.accuracy, 1 - trial.accuracy]).sum() / math.log(2)
    per_pixel = card.measured.get("flops_per_pixel")
    return _finite(
        {
            "sent_bpp": trial.sent,
            "accuracy": trial.accuracy,
            "effective_bpp": trial.sent * max(0, 2 * trial.accuracy - 1),
            "shannon_bpp": trial.sent * (1 - float(entropy)) * (trial.accuracy > 0.5),
            "bound_bpp": trial.information,
            "parameters": card.measured.get("parameters"),
            "flops": per_pixel * trial.cover.pixels[..., 0].size
            if type(per_pixel) is int
            else None,
            "generator_seconds": trial.generator_seconds,
        }
    )


def _finite(measures: dict[str, object]) -> dict[str, float]:
    """An unchanged photo has no finite PSNR, and a stranger's card may hold anything."""
    return {k: v for k, v in measures.items() if isinstance(v, int | float) and math.isfinite(v)}


def _spectrum(*pair: Photo) -> list[list[float]]:
    """The share of the residual's energy in each of 7x7 equal bands of the DCT, lowest first."""
    cover, stego = (photo.middle(SAMPLE_SIDE).pixels for photo in pair)
    energy = np.square(fft.dctn(stego - cover.astype(float), axes=(0, 1), norm="ortho")).sum(2)
    down, across = (np.eye(BANDS)[np.arange(size) * BANDS // size] for size in energy.shape)
    shares: list[list[float]] = (down.T @ energy @ across / (energy.sum() or 1)).round(6).tolist()
    return shares
