"""The terms of the coders' loss that need no network of their own."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from underpaint.lab import dct
from underpaint.lab.bands import BANDS
from underpaint.lab.recipe import Recipe
from underpaint.photos.quality import C2, WINDOW


def message_loss(logits: Tensor, bits: Tensor, recipe: Recipe) -> Tensor:
    """Per bit carried: the cross-entropy in bits, or HiDDeN's squared error on bits of 0 and 1."""
    if recipe.message_loss == "squared":
        # HiDDeN's output y stands for the logit 4(y - 1/2), which has the sigmoid's slope at 0.
        loss, at_zero = functional.mse_loss(logits / 4, bits / 2), 0.25
    else:
        loss, at_zero = functional.softplus(-logits * bits).mean() / math.log(2), 1
    return (loss - (1 - recipe.carried_share) * at_zero) / recipe.carried_share


def power_mean_error(residual: Tensor, power: float) -> Tensor:
    """The MSE. A power above 1 evens the distortion across crops, as a floor per photo does."""
    errors = residual.square().mean((1, 2, 3)) + 1e-4
    return errors.pow(power).mean().pow(1 / power)


def low_frequency_error(residual: Tensor) -> Tensor:
    """AFHS-GAN's low-frequency loss: the part of the MSE in the lowest of the 7x7 DCT bands."""
    down, across = (
        dct.basis(places[: len(places) // BANDS], places)
        for places in (torch.arange(n, device=residual.device).float() for n in residual.shape[2:])
    )
    return (down @ residual @ across.T).square().sum() / residual.numel()


def ssim_weights(cover: Tensor) -> Tensor:
    """The SSIM that faint noise in each pixel costs, as a share of what it costs in a sky."""
    reach, places = len(WINDOW) // 2, (torch.arange(side) for side in cover.shape[2:])
    down, across = (
        cover.new_tensor(np.pad(WINDOW, 1))[(at[:, None] - at + reach + 1).clamp(0, 2 * reach + 2)]
        for at in places
    )

    def blurred(planes: Tensor) -> Tensor:
        return (down / down.sum(1, keepdim=True)) @ planes @ (across / across.sum(0))

    variance = blurred(cover * cover) - blurred(cover).square()
    return blurred(C2 / (2 * variance + C2)).mean(1, keepdim=True)


def inconsistency_loss(of_cover: Tensor, of_stego: Tensor) -> Tensor:
    """ABDH's: what the extractor reads from a clean cover must not resemble the message."""
    return -functional.l1_loss(of_cover.sigmoid(), of_stego.sigmoid())
