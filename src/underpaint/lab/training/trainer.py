"""One step of training, for every method: CHAT-GAN's Algorithm 1, with the recipe's changes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.lab.networks import catalogue
from underpaint.lab.networks.abdh import PatchGan
from underpaint.lab.networks.blocks import HALF_RANGE, PixelConv
from underpaint.lab.precision import has_bfloat16
from underpaint.lab.pretrained.vgg import VggLoss
from underpaint.lab.recipe import Recipe
from underpaint.lab.training import losses, noise
from underpaint.lab.training.adversary import Adversary
from underpaint.lab.training.batches import Batches, planes
from underpaint.lab.training.data import DRAWS, Photos
from underpaint.lab.training.history import Figures
from underpaint.lab.training.ladder import Ladder
from underpaint.lab.training.optimisers import make_optimisers, rate_factor, whiten
from underpaint.lab.training.replay import Replayer
from underpaint.lab.training.run import Run
from underpaint.lab.training.team import Team
from underpaint.photos.quality import mse_of

_WHITENING_CROPS = 512
_FIRST_EASE = 0.01
_LOUDER_DECIBELS = 6
"""The amplitude code is taught this much stronger than the result, so that every plane reads."""


class Stage(NamedTuple):
    """What decides which work a step does."""

    teaching: bool
    frozen: bool
    """Late steps use the batch norms' running statistics, as hiding will."""
    perceptual: bool
    """The VGG loss makes a step four times as slow, so a recipe may save it for the end."""
    noise: str

    @classmethod
    def at(cls, step: int, recipe: Recipe) -> "Stage":
        rng = np.random.default_rng([recipe.seed, step, 1]) if recipe.noise else None
        return cls(
            step < round(recipe.teaching_share * recipe.steps),
            step >= (1 - recipe.frozen_share) * recipe.steps,
            not recipe.polish_steps or step >= recipe.steps,
            recipe.noise[rng.integers(len(recipe.noise))] if rng else "",
        )


class Trainer(Run):
    def __init__(self, recipe: Recipe, photos: Photos, team: Team) -> None:
        super().__init__(recipe, team)
        device = team.device
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(recipe.seed)
            self.coders = catalogue.Coders(recipe)
            judges = {
                "photos": catalogue.discriminator(recipe),
                "messages": PatchGan(recipe.depth) if recipe.message_adversarial_weight else None,
            }
            self._vgg = VggLoss().to(device) if recipe.vgg_weight else None
        self.adversaries = {
            name: Adversary(net, recipe, team) for name, net in judges.items() if net is not None
        }
        self.coders.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if recipe.whiten:
            draws = np.random.default_rng(recipe.seed).random((_WHITENING_CROPS, DRAWS))
            covers = planes(torch.tensor(photos.crops(draws)[:, :32, :32]))
            for conv in [part for part in self.coders.modules() if isinstance(part, PixelConv)]:
                whiten(conv, covers, mse_of(recipe.likely_psnr))
        self._weights = [weight for weight in self.coders.parameters() if weight.requires_grad]
        self.optimisers = make_optimisers(self._weights, recipe)
        self.image_weight = torch.tensor(float(recipe.image_weight), device=device)
        taught = mse_of(recipe.likely_psnr - _LOUDER_DECIBELS)
        self._teacher = Ladder(recipe.channels, recipe.depth, taught).to(device)

        rounds = 1 + recipe.discriminator_steps * bool(self.adversaries)
        self._batches = Batches(recipe, photos, rounds, team)
        # A user's own code may do what a recording cannot hold.
        self.replayer = Replayer(self._work, device, record=team.size == 1 and not recipe.plugged)
        self._autocast = torch.autocast(
            device.type,
            torch.bfloat16,
            recipe.bfloat16 and has_bfloat16(device),
            cache_enabled=False,
        )

    def step(self) -> None:
        recipe, step = self.recipe, self.steps_done
        easing = recipe.easing_share * recipe.steps
        ease = _FIRST_EASE ** (1 - step / easing) if step < easing else 1
        schedule = [rate_factor(step, recipe), ease, self.history.point(step)]
        arrays = self._batches.at(step) | {"schedule": np.array(schedule, np.float32)}
        self.replayer.run(Stage.at(step, recipe), arrays)
        self.steps_done += 1

    def status(self, figures: Figures) -> str:
        return f"{figures.psnr:.1f} dB, {figures.accuracy:.1%} of bits"

    def _tensors(self) -> list[Tensor]:
        return [self.image_weight, *super()._tensors()]

    def _networks(self) -> list[nn.Module]:
        return [self.coders, *(adversary.network for adversary in self.adversaries.values())]

    def _all_optimisers(self) -> list[torch.optim.Optimizer]:
        return [*self.optimisers, *(adversary.optimiser for adversary in self.adversaries.values())]

    def _work(self, stage: Stage, batch: Mapping[str, Tensor]) -> None:
        recipe = self.recipe
        rate, ease, point = batch["schedule"]
        self.coders.train(not stage.frozen)
        *earlier, (cover, bits) = zip(
            planes(batch["covers"]), 2 * planes(batch["bits"]) - 1, strict=True
        )
        for pair in () if stage.teaching else earlier:
            self._train_adversaries(*pair)

        with self._autocast:
            residual = self.coders.generator(cover, bits)
        if stage.teaching:
            move = self._teacher.move(cover, bits)
            stego, mse = self._stego(cover, move), move.square().mean()
            loss = recipe.message_weight * functional.smooth_l1_loss(residual, move, beta=0.2)
        else:
            stego = self._stego(cover, batch["gain"] * residual)
            change = (stego - cover) / batch["gain"]
            mse = losses.power_mean_error(change, recipe.image_power)
            loss = ease * self._appearance_loss(stage, cover, stego, change, mse)
        if stage.noise:
            stego = noise.LAYERS[stage.noise](stego, cover, batch["chance"])
        with self._autocast:
            logits = self.coders.extractor(stego)
        loss = loss + self._message_loss(cover, bits, logits)

        accuracy = (logits * bits > 0).float().mean() / recipe.carried_share
        figures = torch.stack([mse, accuracy, loss, self.image_weight]).detach()
        self._descend(loss, rate, figures)
        self.history.add(point, figures)
        if recipe.target_psnr and not stage.teaching:
            excess = figures[0] / mse_of(recipe.target_psnr) - 1
            self.image_weight *= (0.01 * excess.clamp(max=1)).exp()

    def _stego(self, cover: Tensor, residual: Tensor) -> Tensor:
        stego = (cover + residual).clamp(0, 255)
        return stego + (stego.round() - stego).detach() if self.recipe.rounding else stego

    def _train_adversaries(self, cover: Tensor, bits: Tensor) -> None:
        with torch.no_grad(), self._autocast:
            stego = self._stego(cover, self.coders.generator(cover, bits))
            pairs = {"photos": (cover, stego)}
            if "messages" in self.adversaries:
                pairs["messages"] = _as_pictures(bits, self.coders.extractor(stego))
        for name, adversary in self.adversaries.items():
            adversary.learn(*pairs[name])

    def _appearance_loss(
        self, stage: Stage, cover: Tensor, stego: Tensor, change: Tensor, mse: Tensor
    ) -> Tensor:
        recipe = self.recipe
        if recipe.low_frequency_weight:
            mse = mse + recipe.low_frequency_weight * losses.low_frequency_error(change)
        loss = self.image_weight * mse
        if self._vgg is not None and stage.perceptual:
            with self._autocast:
                loss = loss + recipe.vgg_weight * self._vgg(cover, stego)
        if adversary := self.adversaries.get("photos"):
            loss = loss + recipe.adversarial_weight * adversary.loss(cover, stego)
        return loss

    def _message_loss(self, cover: Tensor, bits: Tensor, logits: Tensor) -> Tensor:
        recipe = self.recipe
        loss = recipe.message_weight * losses.message_loss(logits, bits, recipe)
        if adversary := self.adversaries.get("messages"):
            told_apart = adversary.loss(*_as_pictures(bits, logits))
            loss = loss + recipe.message_adversarial_weight * told_apart
        if recipe.inconsistency_weight:
            with self._autocast:
                of_cover = self.coders.extractor(cover)
            loss = loss + recipe.inconsistency_weight * losses.inconsistency_loss(of_cover, logits)
        return loss

    def _descend(self, loss: Tensor, rate: Tensor, figures: Tensor) -> None:
        self.coders.zero_grad()
        torch.autograd.backward(loss, inputs=self._weights)
        gradients = [weight.grad for weight in self._weights if weight.grad is not None]
        statistics = [b for name, b in self.coders.named_buffers() if "running_" in name]
        self.team.average([*gradients, *statistics, figures])
        if self.recipe.optimiser == "muon":
            nn.utils.clip_grad_norm_(self._weights, self.recipe.message_weight)
        for optimiser, full_rate in self.optimisers.items():
            optimiser.param_groups[0]["lr"].copy_(full_rate * rate)
            optimiser.step()


def _as_pictures(bits: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
    """The message, and what was read of it, in grey levels."""
    return HALF_RANGE * (bits + 1), 2 * HALF_RANGE * logits.sigmoid()
