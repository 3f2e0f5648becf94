"""What is evaluated, and its measures on one photo."""

import hashlib
import io
import math
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import fft, special

from underpaint import api
from underpaint.codes.ldpc import Bits
from underpaint.embedding import registry
from underpaint.embedding.method import Filling, Method, Trial
from underpaint.embedding.network import receiver
from underpaint.envelope.keys import Key
from underpaint.envelope.message import Message, pack, unpack
from underpaint.errors import DamagedError
from underpaint.files import StrPath, explained
from underpaint.lab.bands import BANDS
from underpaint.lab.records import Row
from underpaint.models.model import Model, shipped_models
from underpaint.photos.photo import Photo
from underpaint.photos.quality import psnr, ssim
from underpaint.photos.reading import read_photo
from underpaint.progress import silent
from underpaint.results import Stego

SAMPLE_SIDE = 256
"""The spectrum and the example picture are of the middle of the photo, up to this size."""


@dataclass(frozen=True)
class Subject:
    """A shipped method, or the path of a model, filling each photo down to ``min_psnr``.

    With no floor, a model runs at its own strength, and a method gets the default of `hide`.
    ``ones`` is the chance that a bare bit is 1; "varied" gives each bit a chance of its own.
    """

    method: str | None = None
    model: StrPath | None = None
    min_psnr: float | None = None
    ones: float | Literal["varied"] = 0.5

    @cached_property
    def own(self) -> Model | None:
        return None if self.model is None else Model(self.model)

    @cached_property
    def chosen(self) -> Method:
        return registry.choose(self.method, self.own)

    @property
    def floor(self) -> float | None:
        return api.MIN_PSNR if self.min_psnr is None and self.own is None else self.min_psnr

    @property
    def label(self) -> str:
        name = self.own.name if self.own else self.chosen.name
        return name if self.floor is None else f"{name} at {self.floor:g} dB"

    @cached_property
    def identity(self) -> str:
        """Equal for subjects that give the same figures, wherever the model lies."""
        api.check_floor(self.floor or 0)
        name, digest = self.chosen.name, hashlib.sha256()
        for model in [self.own] if self.own else shipped_models():
            with explained("read", model.path):
                digest.update(model.path.read_bytes())
        return f"{name} {digest.hexdigest()} {self.floor} {self.ones}"

    def measured(self, cover: Photo, seed: int) -> tuple[Row, Trial | None]:
        """The papers' measures from bare bits, then the bytes that the same setting delivers."""
        rng = np.random.default_rng(seed)

        def draw(shape: tuple[int, ...]) -> Bits:
            chance = rng.random(shape, np.float32) if self.ones == "varied" else self.ones
            return np.asarray(rng.random(shape, np.float32) < chance, np.uint8)

        start = time.perf_counter()
        filling = self.chosen.filling(cover, self.floor)
        planning = time.perf_counter() - start
        if filling is None:
            return {"measures": {"delivered_bytes": 0, "delivered_bpp": 0}}, None
        trial = filling.trial(draw)
        spectrum = _spectrum(trial)
        measures = _bare(trial) | {"low_band_share": spectrum[0][0]}
        # A real message is encrypted, so its bits are never biased.
        if self.ones == 0.5:
            measures |= self._delivered(filling, trial.cover, planning, rng)
        return {"model": trial.model.name, "measures": measures, "spectrum": spectrum}, trial

    def _delivered(
        self, filling: Filling, cover: Photo, planning: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """As many random bytes as `capacity` would name, through a PNG file and `reveal`."""
        data, file = rng.bytes(max(0, filling.capacity - api.ANY_NAME)), io.BytesIO()
        start = time.perf_counter()
        done = filling.embed(pack(Message(data)), Key(None)) if data else None
        if done is None:
            return {"delivered_bytes": 0, "delivered_bpp": 0}
        Stego(self.chosen.name, done.model, done.psnr, done.photo).save(file)
        hidden = time.perf_counter()
        # Not `api.reveal`, which would load a user's model afresh for every photo.
        payload = receiver.extract(read_photo(file.getvalue()), None, self.own, silent)
        if unpack(payload).data != data:
            raise DamagedError(f"{self.label} gave back other bytes than it was given")
        return {
            "delivered_bytes": len(data),
            "delivered_bpp": 8 * len(data) / cover.pixels[..., 0].size,
            "delivered_psnr": done.psnr,
            "hide_seconds": planning + hidden - start,
            "reveal_seconds": time.perf_counter() - hidden,
        }


def _bare(trial: Trial) -> dict[str, float]:
    cover, stego, card = trial.cover, trial.stego, trial.model.card
    entropy = special.entr([trial.accuracy, 1 - trial.accuracy]).sum() / math.log(2)
    per_pixel = card.measured.get("flops_per_pixel")
    measures = {
        "psnr": psnr(cover.pixels, stego.pixels, cover.visible),
        "ssim": ssim(cover.pixels, stego.pixels),
        "sent_bpp": trial.sent,
        "accuracy": trial.accuracy,
        "effective_bpp": trial.sent * max(0, 2 * trial.accuracy - 1),
        "shannon_bpp": trial.sent * (1 - float(entropy)) * (trial.accuracy > 0.5),
        "bound_bpp": trial.information,
        "parameters": card.measured.get("parameters"),
        "flops": per_pixel * cover.pixels[..., 0].size if type(per_pixel) is int else None,
        "generator_seconds": trial.generator_seconds,
    }
    # An unchanged photo has no finite PSNR, and a stranger's card may hold anything.
    return {k: v for k, v in measures.items() if isinstance(v, int | float) and math.isfinite(v)}


def _spectrum(trial: Trial) -> list[list[float]]:
    """The share of the residual's energy in each of 7x7 equal bands of the DCT, lowest first."""
    cover, stego = (photo.middle(SAMPLE_SIDE).pixels for photo in (trial.cover, trial.stego))
    energy = np.square(fft.dctn(stego - cover.astype(float), axes=(0, 1), norm="ortho")).sum(2)
    down, across = (np.eye(BANDS)[np.arange(size) * BANDS // size] for size in energy.shape)
    shares: list[list[float]] = (down.T @ energy @ across / (energy.sum() or 1)).round(6).tolist()
    return shares
