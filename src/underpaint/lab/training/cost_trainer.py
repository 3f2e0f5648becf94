"""Training UT-GAN, whose generator learns where changes go unseen. It has no extractor."""

import hashlib
import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.files import writing
from underpaint.lab.networks import ut_gan
from underpaint.lab.recipe import Recipe
from underpaint.lab.training.batches import Batches, planes
from underpaint.lab.training.data import Photos
from underpaint.lab.training.export import to_onnx
from underpaint.lab.training.history import Figures
from underpaint.lab.training.optimisers import adam, make_optimisers
from underpaint.lab.training.run import SingleLossRun
from underpaint.lab.training.team import Team
from underpaint.models.card import Card
from underpaint.models.model import COST_MULTIPLE, write_model
from underpaint.photos.quality import psnr_of

_PAPERS_SIDE = 256
_RATE_WEIGHT = 1e-7 * _PAPERS_SIDE**4
"""The paper's weight on the squared error in a photo's bits, here on that in bits per pixel."""


class CostTrainer(SingleLossRun):
    def __init__(self, recipe: Recipe, photos: Photos, team: Team) -> None:
        super().__init__(recipe, team)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(recipe.seed)
            self.generator = ut_gan.UNet(recipe.levels).to(team.device)
            self._judge = ut_gan.discriminator().to(team.device)
        self._optimisers = make_optimisers(list(self.generator.parameters()), recipe)
        rate = recipe.discriminator_rate
        self._optimisers[adam(list(self._judge.parameters()), rate)] = rate
        self._photos, self._batches = photos, Batches(recipe, photos, 1, team)

    def step(self) -> None:
        recipe, step, device = self.recipe, self.steps_done, self.team.device
        batch = {k: torch.from_numpy(v).to(device) for k, v in self._batches.at(step).items()}
        cover = planes(batch["covers"][0])
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            torch.manual_seed(recipe.seed + step)  # For dropout.
            chance = self.generator(cover)
        change = ut_gan.double_tanh(chance, batch["chance"])
        # The generator wants what the discriminator does not, so one pass serves both.
        weight = -recipe.adversarial_weight
        change = change.detach() + weight * (change - change.detach())
        of_covers, of_stegos = self._judge(torch.cat([cover, cover + change])).chunk(2)
        margins = torch.cat([-of_covers, of_stegos])
        # A small crop may be all sky, so those are held to the payload together.
        rates = _bits(chance).mean((1, 2, 3) if recipe.crop >= _PAPERS_SIDE else None)
        loss = functional.softplus(-margins).mean()
        loss = loss + _RATE_WEIGHT * (rates - recipe.payload).square().mean()
        figures = [chance.mean(), (margins > 0).float().mean(), loss, loss.new_zeros(())]
        self._learn(loss, figures)

    def status(self, figures: Figures) -> str:
        return f"{figures.psnr:.1f} dB, the discriminator {figures.accuracy:.0%} right"

    @torch.no_grad()
    def export(self, output: Path, force: bool) -> Card:
        generator, side = self.generator.cpu().eval(), self.recipe.crop
        held_out = [planes(torch.tensor(p[None, :side, :side])) for p in self._photos.held_out()]
        whole = [functional.interpolate(crop, side) for crop in held_out]
        chance = torch.cat([generator(crop) for crop in whole])
        card = Card(
            method=self.recipe.method,
            channels=1,
            depth=1,
            psnr=round(psnr_of(max(chance.mean().item(), 1e-6)), 2),
            extractor_sha256=hashlib.sha256(b"").hexdigest(),
            recipe=self.recipe.published(),
            data=self._photos.description(),
            measured={
                "payload_bpp": round(_bits(chance).mean().item(), 3),
                "parameters": sum(weight.numel() for weight in generator.parameters()),
                "curve": self.history.curve(),
            },
        )
        graph = to_onnx(generator, (2 * COST_MULTIPLE, 3 * COST_MULTIPLE), cover=1)
        with writing(output, force=force) as file:
            write_model(file, card, graph, b"")
        return card

    def _networks(self) -> list[nn.Module]:
        return [self.generator, self._judge]


def _bits(chance: Tensor) -> Tensor:
    """The entropy of a change that is +1 or -1 with half this chance each."""
    chance = chance + 1e-7
    return -(chance * (chance / 2).log() + (1 - chance) * (1 - chance).log()) / math.log(2)
