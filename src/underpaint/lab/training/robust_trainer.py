"""Training the robust method, through the simulated services and a real JPEG codec."""

import hashlib
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.embedding.robust.bands import CARRIERS, CELL, WAVES
from underpaint.embedding.robust.frame import TILE
from underpaint.embedding.robust.networks import conditioned
from underpaint.files import writing
from underpaint.lab.networks import robust
from underpaint.lab.networks.catalogue import attention_of
from underpaint.lab.precision import has_bfloat16
from underpaint.lab.recipe import Recipe
from underpaint.lab.training.batches import Batches
from underpaint.lab.training.data import Photos
from underpaint.lab.training.export import to_onnx
from underpaint.lab.training.history import Figures
from underpaint.lab.training.optimisers import make_optimisers
from underpaint.lab.training.run import SingleLossRun
from underpaint.lab.training.sendings import Sending
from underpaint.lab.training.team import Team
from underpaint.models.card import Card
from underpaint.models.model import write_model
from underpaint.photos.quality import psnr_of

_PRICES = (0.012, 0.00015)
"""The nats that a unit of squared change must buy, at strength 0 and at strength 1."""
_PLAIN_PRICE = 60
"""A change costs this much more in a plain sky than in deep texture."""
_MEASURED_STRENGTHS = (0.0, 0.25, 0.5, 0.75, 1.0)
_MEASURED_TILES = 512
_PLANES = WAVES * WAVES + 1


class _Outcome(NamedTuple):
    mse: Tensor
    accuracy: Tensor
    loss: Tensor
    entropy: Tensor
    """Of a slot's bit, given its LLR, in nats."""


class RobustTrainer(SingleLossRun):
    def __init__(self, recipe: Recipe, photos: Photos, team: Team) -> None:
        super().__init__(recipe, team)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(recipe.seed)
            self.coders = robust.Coders(attention_of(recipe, "chat")).to(team.device)
        self._optimisers = make_optimisers(list(self.coders.parameters()), recipe)
        self._photos, self._batches = photos, Batches(recipe, photos, 1, team)

    def step(self) -> None:
        batch = self._batches.at(self.steps_done)
        rngs = map(np.random.default_rng, batch["seeds"])
        sendings = list(map(Sending.of, batch["covers"][0], rngs))
        outcome = self._sent(sendings, [sending.rng.uniform(-0.05, 1.05) for sending in sendings])
        self._learn(outcome.loss, [*outcome[:3], outcome.loss.new_zeros(())])

    def _sent(self, sendings: list[Sending], strengths: list[float]) -> _Outcome:
        device, pairs = self.team.device, list(zip(sendings, strengths, strict=True))

        def stacked(arrays: list[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.stack(arrays)).to(device, torch.float32)

        covers = stacked([conditioned(each.cells, s, each.scale) for each, s in pairs])
        signs = stacked(
            [each.rng.choice([-1, 1], (len(CARRIERS), TILE, TILE)) for each in sendings]
        )
        lowered = self.recipe.bfloat16 and has_bfloat16(device)
        with torch.autocast(device.type, torch.bfloat16, lowered):
            changes = self.coders.generator(covers, signs)
            stegos = stacked(
                [
                    # The receiver knows the strength only roughly.
                    conditioned(each.received(change), strength + each.rng.normal(0, 0.04))
                    for (each, strength), change in zip(
                        pairs, changes.numpy(force=True), strict=True
                    )
                ]
            )
            # The service has no gradient, so a change is taken to pass straight through it.
            stegos[:, CARRIERS] += changes - changes.detach()
            agreements = self.coders.extractor(stegos) * signs

        plainness, strength = covers[:, _PLANES - 1, None], covers[:, _PLANES, None]
        price = _PRICES[0] * (_PRICES[1] / _PRICES[0]) ** strength * (1 + _PLAIN_PRICE * plainness)
        entropy = functional.softplus(-agreements).mean()
        return _Outcome(
            changes.square().sum(1).mean() / CELL**2,
            (agreements > 0).float().mean(),
            entropy + (price * changes.square()).mean(),
            entropy,
        )

    def status(self, figures: Figures) -> str:
        return f"{figures.psnr:.1f} dB, {figures.accuracy:.1%} of bits right after a service"

    @torch.no_grad()
    def measured(self) -> dict[str, list[float]]:
        """On tiles of the held-out photos. The bound is in bits for each pixel of the frame."""
        side, photos = self.recipe.crop, self._photos.held_out()
        outcomes = []
        for strength in _MEASURED_STRENGTHS:
            sendings = []
            for index in range(min(_MEASURED_TILES, 16 * len(photos))):
                rng, photo = np.random.default_rng(index), photos[index % len(photos)]
                top, left = (rng.integers(max(1, size - side + 1)) for size in photo.shape[:2])
                sendings.append(Sending.of(photo[top : top + side, left : left + side], rng))
            outcomes.append(self._sent(sendings, [strength] * len(sendings)))
        density = len(CARRIERS) / CELL**2
        return {
            "strength": list(_MEASURED_STRENGTHS),
            "psnr": [round(psnr_of(each.mse.item() + 1e-9), 2) for each in outcomes],
            "bound_bpp": [
                round(density * (1 - o.entropy.item() / math.log(2)), 4) for o in outcomes
            ],
            "loss": [round(each.loss.item(), 4) for each in outcomes],
        }

    def export(self, output: Path, force: bool) -> Card:
        measured, coders = self.measured(), self.coders.cpu().eval()
        generator = to_onnx(coders.generator, cover=_PLANES + 2, bits=len(CARRIERS))
        extractor = to_onnx(coders.extractor, stego=_PLANES + 1)
        card = Card(
            method=self.recipe.method,
            channels=1,
            depth=len(CARRIERS),
            psnr=measured["psnr"][-1],
            extractor_sha256=hashlib.sha256(extractor).hexdigest(),
            recipe=self.recipe.published(),
            data=self._photos.description(),
            measured={
                "by_strength": measured,
                "parameters": sum(weight.numel() for weight in coders.parameters()),
                "curve": self.history.curve(),
            },
        )
        with writing(output, force=force) as file:
            write_model(file, card, generator, extractor)
        return card

    def _networks(self) -> list[nn.Module]:
        return [self.coders]
