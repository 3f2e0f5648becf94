"""HiDDeN's noise layers, which stand between the generator and the extractor in training.

Each takes the stego and cover crops, in grey levels, and ``chance``: a uniform random number for
every pixel, of shape (batch, 1, side, side). Each keeps the crop's size.
"""

import math
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from underpaint.lab import dct
from underpaint.lab.networks.blocks import padded, trimmed

_BLUR_DEVIATION = 2
_CROP_AREA = 0.035
_KEPT_SHARE = 0.3
_TO_YUV = ((0.299, 0.587, 0.114), (-0.14713, -0.28886, 0.436), (0.615, -0.51499, -0.10001))


def blur(stego: Tensor, cover: Tensor, chance: Tensor) -> Tensor:
    reach, channels = 3 * _BLUR_DEVIATION, stego.shape[1]
    offsets = torch.arange(-reach, reach + 1, device=stego.device)
    taps = (-0.5 * (offsets / _BLUR_DEVIATION) ** 2).softmax(0)
    kernel = taps.outer(taps).expand(channels, 1, -1, -1)
    return functional.conv2d(
        functional.pad(stego, [reach] * 4, "replicate"), kernel, groups=channels
    )


def crop(stego: Tensor, cover: Tensor, chance: Tensor) -> Tensor:
    """Keeps one random square, repeated to fill the crop."""
    side, (top, left) = _square(chance, _CROP_AREA)
    within = torch.arange(stego.shape[2], device=stego.device) % side
    rows = stego.take_along_dim((top + within)[:, None, :, None], dim=2)
    return rows.take_along_dim((left + within)[:, None, None, :], dim=3)


def dropout(stego: Tensor, cover: Tensor, chance: Tensor) -> Tensor:
    """Keeps random pixels, and puts the cover's in the others."""
    return stego.where(chance < _KEPT_SHARE, cover)


def cropout(stego: Tensor, cover: Tensor, chance: Tensor) -> Tensor:
    """Keeps one random square, and puts the cover around it."""
    side, corners = _square(chance, _KEPT_SHARE)
    places = torch.arange(stego.shape[2], device=stego.device)
    rows, columns = ((corner <= places) & (places < corner + side) for corner in corners)
    return stego.where(rows[:, None, :, None] & columns[:, None, None, :], cover)


def jpeg_mask(stego: Tensor, cover: Tensor, chance: Tensor) -> Tensor:
    """Keeps the lowest 5x5 coefficients of brightness, and 3x3 of each colour, in every block."""
    frequencies = torch.arange(8, device=stego.device)
    highest = frequencies.maximum(frequencies[:, None]).flatten()
    kept = torch.stack([highest < limit for limit in (5, 3, 3)[: stego.shape[1]]])
    return _in_blocks(stego, kept[:, :, None, None])


def jpeg_drop(stego: Tensor, cover: Tensor, chance: Tensor) -> Tensor:
    """Zeroes coefficients at random: never the mean, always the finest, and colour sooner."""
    frequencies = torch.arange(8, device=stego.device)
    fineness = (frequencies + frequencies[:, None]).flatten() / 14
    odds = torch.stack([fineness * factor for factor in (1, 2, 2)[: stego.shape[1]]])
    draws = functional.pixel_unshuffle(padded(chance, 8), 8)
    return _in_blocks(stego, draws[:, None] >= odds[:, :, None, None])


LAYERS: dict[str, Callable[[Tensor, Tensor, Tensor], Tensor]] = {
    "identity": lambda stego, cover, chance: stego,
    "blur": blur,
    "crop": crop,
    "dropout": dropout,
    "cropout": cropout,
    "jpeg-mask": jpeg_mask,
    "jpeg-drop": jpeg_drop,
}


def _square(chance: Tensor, area: float) -> tuple[int, list[Tensor]]:
    """Its side, and its top and left in each crop, as (batch, 1)."""
    size = chance.shape[2]
    side = round(size * math.sqrt(area))
    return side, [(chance[:, :, 0, axis] * (size - side + 1)).long() for axis in (0, 1)]


def _in_blocks(pixels: Tensor, kept: Tensor) -> Tensor:
    """Through YUV and the 8x8 DCT. ``kept`` broadcasts to (batch, channels, 64, rows, columns)."""
    channels = pixels.shape[1]
    forward, back = _block_transforms(channels, pixels.device)
    blocks = functional.pixel_unshuffle(padded(pixels, 8), 8)
    coefficients = torch.unflatten(
        torch.einsum("ij,bjyx->biyx", forward, blocks), 1, (channels, 64)
    )
    blocks = torch.einsum("ij,bjyx->biyx", back, (coefficients * kept).flatten(1, 2))
    return trimmed(functional.pixel_shuffle(blocks, 8), pixels)


@cache
def _block_transforms(channels: int, device: torch.device) -> tuple[Tensor, Tensor]:
    waves = dct.basis(torch.arange(8.0), torch.arange(8.0))
    colours = torch.tensor(_TO_YUV) if channels == 3 else torch.ones(1, 1)
    forward = colours.kron(waves.kron(waves))
    return forward.to(device), forward.inverse().to(device)
