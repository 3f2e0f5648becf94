"""Training `chat-gan-phase`: the most information for the least loss of SSIM.

A lattice's changes have no gradient, so the loss is what each cell's load gives on average. The
extractor still sees real stego photos.
"""

import hashlib
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.codes import ldpc
from underpaint.codes.lattice import LATTICES
from underpaint.embedding.network.phase.channel import CERTAIN, thresholds
from underpaint.embedding.network.phase.planning import CARES
from underpaint.files import writing
from underpaint.lab.networks import catalogue, phase
from underpaint.lab.recipe import Recipe
from underpaint.lab.training import losses, measure
from underpaint.lab.training.batches import Batches, planes
from underpaint.lab.training.data import Photos
from underpaint.lab.training.export import to_onnx
from underpaint.lab.training.history import Figures
from underpaint.lab.training.optimisers import make_optimisers
from underpaint.lab.training.run import SingleLossRun
from underpaint.lab.training.team import Team
from underpaint.models.card import Card
from underpaint.models.model import CELL, write_model

_BUSY = 0.1
"""Where a change shows this share of what it would in a sky, every slot is worth using."""
_SLOTS_SAMPLED = 24


class _Outcome(NamedTuple):
    """Means for each crop, but for the photos themselves."""

    stego: Tensor
    load: Tensor
    information: Tensor
    damage: Tensor
    """The expected loss of SSIM, priced in bits."""


class PhaseTrainer(SingleLossRun):
    def __init__(self, recipe: Recipe, photos: Photos, team: Team) -> None:
        super().__init__(recipe, team)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(recipe.seed)
            attend = catalogue.attention_of(recipe, "chat")
            self.generator = phase.Generator(attend).to(team.device)
            self.extractor = phase.Extractor(attend).to(team.device)
        weights = [*self.generator.parameters(), *self.extractor.parameters()]
        self._optimisers = make_optimisers(weights, recipe)
        self._photos, self._batches = photos, Batches(recipe, photos, 1, team)
        self._lattice = lattice = LATTICES[recipe.channels]
        costs = np.array(lattice.costs())
        costs[: lattice.first] = np.arange(lattice.first) / lattice.first * costs[lattice.first]
        self._slopes = np.diff(costs)

    def step(self) -> None:
        recipe, batch = self.recipe, self._batches.at(self.steps_done)
        for network in self._networks():
            network.train(self.steps_done < (1 - recipe.frozen_share) * recipe.steps)
        cover = planes(torch.from_numpy(batch["covers"][0])).to(self.team.device)
        rng, lattice = np.random.default_rng(batch["seeds"]), self._lattice
        reach = lattice.first / 2 + (lattice.depth - lattice.first / 2) * rng.beta(2, 3, len(cover))
        care = rng.uniform(min(CARES) - 1, max(CARES) + 1, len(cover)) / 16
        done = self._outcome(cover, reach, care, rng)
        loss = (done.damage - done.information).mean()
        read = done.information.sum() / done.load.sum().clamp(min=1e-6)
        self._learn(loss, [(done.stego - cover).square().mean(), read, loss, loss.new_zeros(())])

    def status(self, figures: Figures) -> str:
        return f"{figures.psnr:.1f} dB, {figures.accuracy:.1%} of the load read"

    @torch.no_grad()
    def export(self, output: Path, force: bool) -> Card:
        """The card's figures are for half the lattice's depth, and the most care."""
        recipe, rng, rows = self.recipe, np.random.default_rng(0), []
        generator, extractor = (network.cpu().eval() for network in self._networks())
        for cover in map(measure.centre_tiles, self._photos.held_out()):
            reach, care = (np.full(len(cover), x) for x in (self._lattice.depth / 2, CARES[0] / 16))
            done = self._outcome(cover, reach, care, rng)
            means = (done.load.mean().item(), done.information.mean().item())
            rows.append((*measure.quality(cover, done.stego), *means))
        psnr, ssim, load, information = np.array(rows).mean(0).tolist()
        tile, setting = torch.zeros(1, recipe.channels, 64, 64), torch.ones(2, 2, 1, 1)
        flops = sum(measure.flops(network, tile, setting[:1]) for network in self._networks())
        reader = to_onnx(extractor, stego=recipe.channels, setting=setting)
        card = Card(
            method=recipe.method,
            channels=recipe.channels,
            depth=self._lattice.depth,
            psnr=round(psnr, 2),
            extractor_sha256=hashlib.sha256(reader).hexdigest(),
            recipe=recipe.published(),
            data=self._photos.description(),
            measured={
                "ssim": round(ssim, 5),
                "load_bpp": round(load, 3),
                "information_bound_bpp": round(information, 3),
                "parameters": sum(w.numel() for n in self._networks() for w in n.parameters()),
                "flops_per_pixel": round(flops / tile[0, 0].numel()),
                "curve": self.history.curve(),
            },
        )
        writer = to_onnx(generator, cover=recipe.channels, setting=setting)
        with writing(output, force=force) as file:
            write_model(file, card, writer, reader)
        return card

    def _networks(self) -> list[nn.Module]:
        return [self.generator, self.extractor]

    def _outcome(
        self, cover: Tensor, reach: np.ndarray, care: np.ndarray, rng: np.random.Generator
    ) -> _Outcome:
        slopes = self._slopes
        last_bit = np.exp(np.interp(reach, np.arange(len(slopes)) + 0.5, np.log(slopes)))
        reaches, cares, last_bits = (
            cover.new_tensor(each).view(-1, 1, 1, 1) for each in (reach, care, last_bit)
        )
        setting = torch.cat([reaches, cares], dim=1)
        free = self.generator(cover, setting)
        held = torch.minimum(free.relu(), reaches)
        # Past the range there is no gradient, and a cell that went there could not come back.
        load = held + 0.1 * ((free - held) - (free - held).detach())
        stego = cover + self._changes(cover, held.detach(), rng)

        levels = torch.arange(len(slopes), device=cover.device).view(-1, 1, 1)
        cost = ((load - levels).clamp(0, 1) * cover.new_tensor(slopes).view(-1, 1, 1)).sum(1, True)
        shows = functional.avg_pool2d(losses.ssim_weights(cover), CELL, ceil_mode=True)
        damage = cost * (shows / _BUSY) ** cares / last_bits
        information = _information(load, reaches, self.extractor(stego, setting), rng)
        return _Outcome(stego, *(each.mean((1, 2, 3)) for each in (load, information, damage)))

    def _changes(self, cover: Tensor, load: Tensor, rng: np.random.Generator) -> Tensor:
        height, width = cover.shape[2:]
        area, lattice = height * width, self._lattice
        loads = functional.interpolate(load, scale_factor=CELL)[..., :height, :width].flatten(2)
        in_use = thresholds(lattice, rng.permutation(area)) < area * loads.cpu().numpy()
        moves = lattice.moves(
            cover.flatten(2).byte().cpu().numpy(),
            rng.integers(2, size=in_use.shape, dtype=np.uint8),
            in_use.sum(1, dtype=np.uint8),
            ldpc.signs(rng.integers(2, size=area, dtype=np.uint8)),
        )
        return cover.new_tensor(moves).reshape(cover.shape)


def _information(load: Tensor, reach: Tensor, estimate: Tensor, rng: np.random.Generator) -> Tensor:
    """Bits per pixel in each cell, from a sample of its slots in use and one of its idle slots."""
    believed, sharpness = estimate.chunk(2, dim=1)
    jitter = load.new_tensor(rng.random(load.shape))
    shares = (torch.arange(_SLOTS_SAMPLED).to(load).view(-1, 1, 1) + jitter) / _SLOTS_SAMPLED
    # Squared, so that most lie near the load, where the extractor is in doubt.
    offsets, weights = shares.square(), 2 * shares
    total = torch.zeros_like(load)
    for span, wrong in ((-load, 0.0), (reach - load, 0.5)):
        logits = ((believed - load - span * offsets) * sharpness).clamp(0, CERTAIN)
        bits = 1 - (functional.softplus(-logits) + wrong * logits) / math.log(2)
        total = total + (span if wrong else -span) * (weights * bits).mean(1, keepdim=True)
    return total
