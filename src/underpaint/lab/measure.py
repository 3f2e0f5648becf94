"""The figures on a model's card."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.embedding.network.tiles import TILE
from underpaint.lab.chat_gan import Extractor, Generator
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
def measure(generator: Generator, extractor: Extractor, photos: list[Pixels]) -> dict[str, Any]:
    """Means over the photos, filled at gain 1 and rounded to 8 bits, before error correction."""
    rng = torch.Generator().manual_seed(0)
    depth = extractor.net.last.out_channels
    rows = []
    for photo in photos:
        cover = centre_tiles(photo)
        bits = 2.0 * torch.randint(2, (len(cover), depth, *cover.shape[2:]), generator=rng) - 1
        stego = (cover + generator(cover, bits)).clamp(0, 255).round()
        agreement = extractor(stego) * bits
        pairs = zip(*(t.permute(0, 2, 3, 1).byte().numpy() for t in (cover, stego)), strict=True)
        rows.append(
            (
                psnr_of(max(functional.mse_loss(stego, cover).item(), 1e-6)),
                np.mean([ssim(*pair) or 0 for pair in pairs]),
                (agreement > 0).float().mean().item(),
                depth * (1 - functional.softplus(-agreement).mean().item() / math.log(2)),
            )
        )
    psnr, similarity, accuracy, bound = np.array(rows).mean(0).tolist()
    return {
        "psnr": round(psnr, 2),
        "ssim": round(similarity, 5),
        "bit_accuracy": round(accuracy, 5),
        "information_bound_bpp": round(bound, 3),
        "parameters": sum(p.numel() for p in nn.ModuleList([generator, extractor]).parameters()),
    }
