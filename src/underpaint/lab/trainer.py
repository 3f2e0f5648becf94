"""One step of training: Algorithm 1 of the CHAT-GAN paper, with the recipe's changes to it."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.errors import UsageError
from underpaint.lab.chat_gan import Extractor, Generator, PixelConv
from underpaint.lab.data import Photos
from underpaint.lab.optimisers import make_optimisers, rate_factor, whiten
from underpaint.lab.recipe import Recipe
from underpaint.lab.vgg import VggLoss
from underpaint.lab.xunet import XuNet
from underpaint.photos.quality import mse_of, psnr_of

_WHITENING_SAMPLES = 1 << 19


class Trainer:
    """Every random draw follows from the seed and the step, so a resumed run equals a whole one."""

    def __init__(self, recipe: Recipe, photos: Photos, device: torch.device) -> None:
        self.recipe, self.photos, self.device = recipe, photos, device
        self.steps_done = 0
        self.image_weight = float(recipe.image_weight)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            self.generator = Generator(
                recipe.channels, recipe.depth, recipe.truncation, recipe.phase
            )
            self.extractor = Extractor(recipe.channels, recipe.depth, recipe.phase)
            self.discriminator = XuNet(recipe.channels).to(device)
            self.vgg = VggLoss().to(device) if recipe.vgg_weight else None
        self.coders = nn.ModuleList([self.generator, self.extractor])
        self.coders.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if recipe.whiten:
            count = max(64, _WHITENING_SAMPLES // recipe.crop**2)
            covers = photos.batch(np.random.default_rng(recipe.seed), count)[:, :, :32, :32]
            for conv in [part for part in self.coders.modules() if isinstance(part, PixelConv)]:
                whiten(conv, covers, mse_of(recipe.target_psnr or 46))
        self.optimisers = make_optimisers(list(self.coders.parameters()), recipe)
        self.discriminator_optimiser = torch.optim.Adam(
            self.discriminator.parameters(), recipe.discriminator_rate
        )
        # Without hardware for it, bfloat16 is far slower than single precision.
        supported = (
            torch.cuda.is_bf16_supported(including_emulation=False)
            if device.type == "cuda"
            else bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        )
        self._autocast = torch.autocast(device.type, torch.bfloat16, recipe.bfloat16 and supported)

    def step(self) -> tuple[float, float]:
        """Train on one batch. Returns its PSNR and its share of bits read right."""
        recipe = self.recipe
        rng = np.random.default_rng([recipe.seed, self.steps_done + 1])
        teaching = self.steps_done < round(recipe.teaching_share * recipe.steps)
        # Late steps use the batch norms' running statistics, as hiding will.
        self.coders.train(self.steps_done < (1 - recipe.frozen_share) * recipe.steps)
        if recipe.adversarial_weight and not teaching:
            for _ in range(recipe.discriminator_steps):
                self._train_discriminator(rng)

        cover, bits = self._draw(rng)
        with self._autocast:
            residual = self.generator(cover, bits)
        if teaching:
            assert self.generator.lattice is not None
            move = self.generator.lattice.move(cover, bits)
            stego = cover + move
            mse = move.square().mean()
            loss = recipe.message_weight * functional.smooth_l1_loss(residual, move, beta=0.2)
        else:
            decibels = rng.uniform(-recipe.gain_jitter, recipe.gain_jitter, (len(cover), 1, 1, 1))
            gain = torch.from_numpy(10 ** (decibels / 20)).to(cover)
            stego = self._stego(cover, gain * residual)
            # A power above 1 evens the distortion across crops, as a PSNR floor per photo does.
            errors = ((stego - cover) / gain).square().mean((1, 2, 3)) + 1e-4
            mse = errors.pow(recipe.image_power).mean().pow(1 / recipe.image_power)
            loss = self.image_weight * mse + self._appearance_loss(cover, stego)
        with self._autocast:
            logits = self.extractor(stego)
        nats = functional.binary_cross_entropy_with_logits(logits, (bits + 1) / 2)
        self._descend(loss + recipe.message_weight * nats / math.log(2))

        if recipe.target_psnr and not teaching:
            excess = mse.item() / mse_of(recipe.target_psnr) - 1
            self.image_weight *= math.exp(0.01 * min(excess, 1))
        self.steps_done += 1
        return psnr_of(mse.item()), (logits * bits > 0).float().mean().item()

    def state(self) -> dict[str, Any]:
        parts = [part.state_dict() for part in self._parts()]
        return {"steps_done": self.steps_done, "image_weight": self.image_weight, "parts": parts}

    def restore(self, state: dict[str, Any]) -> None:
        self.steps_done, self.image_weight = state["steps_done"], state["image_weight"]
        for part, saved in zip(self._parts(), state["parts"], strict=True):
            part.load_state_dict(saved)

    def _parts(self) -> list[nn.Module | torch.optim.Optimizer]:
        return [self.coders, self.discriminator, self.discriminator_optimiser, *self.optimisers]

    def _draw(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        recipe = self.recipe
        cover = self.photos.batch(rng, recipe.batch).to(self.device)
        bits = rng.integers(2, size=(recipe.batch, recipe.crop, recipe.crop, recipe.depth))
        return cover, torch.from_numpy(2 * bits - 1).to(cover).permute(0, 3, 1, 2)

    def _stego(self, cover: Tensor, residual: Tensor) -> Tensor:
        stego = (cover + residual).clamp(0, 255)
        return stego + (stego.round() - stego).detach() if self.recipe.rounding else stego

    def _scores(self, cover: Tensor, stego: Tensor) -> tuple[Tensor, Tensor]:
        # One batch for both: normalised apart, their difference would be normalised away.
        of_cover, of_stego = self.discriminator(torch.cat([cover, stego])).chunk(2)
        return of_cover.mean(), of_stego.mean()

    def _train_discriminator(self, rng: np.random.Generator) -> None:
        cover, bits = self._draw(rng)
        with torch.no_grad(), self._autocast:
            stego = self._stego(cover, self.generator(cover, bits))
        of_cover, of_stego = self._scores(cover, stego)
        self.discriminator_optimiser.zero_grad()
        torch.autograd.backward(of_cover - of_stego)
        self.discriminator_optimiser.step()
        clip = self.recipe.discriminator_clip
        with torch.no_grad():
            for weight in self.discriminator.parameters():
                weight.clamp_(-clip, clip)

    def _appearance_loss(self, cover: Tensor, stego: Tensor) -> Tensor:
        loss = cover.new_zeros(())
        # The VGG loss makes a step four times as slow, so a recipe may save it for the end.
        waiting = self.recipe.polish_steps and self.steps_done < self.recipe.steps
        if self.vgg is not None and not waiting:
            loss = loss + self.recipe.vgg_weight * self.vgg(cover, stego)
        if self.recipe.adversarial_weight:
            loss = loss + self.recipe.adversarial_weight * self._scores(cover, stego)[1]
        return loss

    def _descend(self, loss: Tensor) -> None:
        if not loss.isfinite():
            raise UsageError(
                f"training diverged at step {self.steps_done}; lower the recipe's 'learning_rate'"
            )
        self.coders.zero_grad()
        torch.autograd.backward(loss)
        if self.recipe.optimiser == "muon":
            nn.utils.clip_grad_norm_(self.coders.parameters(), self.recipe.message_weight)
        for optimiser in self.optimisers:
            group = optimiser.param_groups[0]
            group["lr"] = group["initial_lr"] * rate_factor(self.steps_done, self.recipe)
            optimiser.step()
