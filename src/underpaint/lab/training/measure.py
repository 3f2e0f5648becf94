"""The figures on a model's card."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

from underpaint.embedding.network.tiles import TILE
from underpaint.lab.bands import BANDS
from underpaint.lab.networks.attention import AFcaNet
from underpaint.lab.networks.catalogue import Coders
from underpaint.lab.recipe import Recipe
from underpaint.photos.photo import Pixels
from underpaint.photos.quality import psnr_of, ssim

TILES_A_SIDE = 4


def centre_tiles(photo: Pixels) -> Tensor:
    """The centre, up to 256 pixels a side, as (tiles, channels, side, side)."""
    side = min(TILE, *photo.shape[:2])
    down, across = (min(size // side, TILES_A_SIDE) for size in photo.shape[:2])
    top, left = (photo.shape[0] - down * side) // 2, (photo.shape[1] - across * side) // 2
    centre = torch.tensor(photo[top : top + down * side, left : left + across * side]).float()
    return centre.view(down, side, across, side, -1).permute(0, 2, 4, 1, 3).flatten(0, 1)


@torch.no_grad()
def measure(coders: Coders, recipe: Recipe, photos: list[Pixels]) -> dict[str, Any]:
    """Means over the photos, filled at gain 1 and rounded to 8 bits, before error correction."""
    rng = torch.Generator().manual_seed(0)
    weight = next(coders.parameters())
    rows = []
    for photo in photos:
        cover = centre_tiles(photo).to(weight)
        shape = (len(cover), recipe.depth, *cover.shape[2:])
        bits = 2 * torch.randint(2, shape, generator=rng).to(weight) - 1
        stego = (cover + coders.generator(cover, bits)).clamp(0, 255).round()
        agreement = coders.extractor(stego) * bits
        rows.append(
            (
                *quality(cover, stego),
                (agreement > 0).float().mean().item() / recipe.carried_share,
                recipe.depth * (1 - functional.softplus(-agreement).mean().item() / math.log(2)),
            )
        )
    psnr, similarity, accuracy, bound = np.array(rows).mean(0).tolist()
    measured = {
        "psnr": round(psnr, 2),
        "ssim": round(similarity, 5),
        "bit_accuracy": round(accuracy, 5),
        "information_bound_bpp": round(bound, 3),
        **cost(coders, recipe),
    }
    maps = {
        f"{name} {index}": weights
        for name, network in coders.named_children()
        for index, weights in enumerate(_frequency_weights(network), 1)
    }
    return measured | ({"frequency_weights": maps} if maps else {})


def quality(cover: Tensor, stego: Tensor) -> tuple[float, float]:
    """The PSNR and the SSIM of some tiles."""
    tiles = (t.permute(0, 2, 3, 1).byte().cpu().numpy() for t in (cover, stego))
    similarity = np.mean([ssim(*pair) or 0 for pair in zip(*tiles, strict=True)])
    return psnr_of(max(functional.mse_loss(stego, cover).item(), 1e-6)), float(similarity)


def cost(coders: Coders, recipe: Recipe) -> dict[str, int]:
    """Of both networks, frozen parts included."""
    weight = next(coders.parameters())
    cover, bits = (weight.new_zeros(1, n, TILE, TILE) for n in (recipe.channels, recipe.depth))
    return {
        "parameters": sum(weights.numel() for weights in coders.parameters()),
        "flops_per_pixel": round(
            (flops(coders.generator, cover, bits) + flops(coders.extractor, cover)) / TILE**2
        ),
    }


def discriminator_cost(network: nn.Module, recipe: Recipe) -> dict[str, int]:
    """For one photo of 256 pixels a side; a user's own may take only the crop's size."""
    side = recipe.crop if "discriminator" in recipe.plugged else TILES_A_SIDE * TILE
    photo = next(network.parameters()).new_zeros(1, recipe.channels, side, side)
    return {
        "discriminator_parameters": sum(weights.numel() for weights in network.parameters()),
        "discriminator_flops": flops(network.eval(), photo),
    }


@torch.no_grad()
def flops(network: nn.Module, *inputs: Tensor) -> int:
    """Two for each multiply-add of a convolution or a matrix product."""
    with FlopCounterMode(display=False) as counter:
        network(*inputs)
    return int(counter.get_total_flops())


def _frequency_weights(network: nn.Module) -> list[list[list[float]]]:
    """Each AFcaNet's 7x7 weights, in order."""
    return [
        part.frequency_weights.view(BANDS, BANDS).double().round(decimals=4).tolist()
        for part in network.modules()
        if isinstance(part, AFcaNet)
    ]
