"""UT-6HPF-GAN (Yang, Ruan, Huang, Kang and Shi, IEEE TIFS 15, 2020): learned costs for ±1."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.analysis import srm
from underpaint.lab.networks.xunet import XuNet

_WIDTHS = (16, 32, 64, 128, 128, 128, 128, 128)
_DROPPED_FROM = 5
"""The maps of this level and deeper get dropout on the way up."""
_SLOPE = 60


class UNet(nn.Module):
    """Grey levels to each pixel's chance of a change, from 0 to 0.5. The paper has 8 levels."""

    def __init__(self, levels: int) -> None:
        super().__init__()
        widths = _WIDTHS[:levels]
        self.down = nn.ModuleList(
            nn.Sequential(nn.Conv2d(inputs, outputs, 3, 2, 1, bias=False), nn.BatchNorm2d(outputs))
            for inputs, outputs in pairwise((1, *widths))
        )
        inputs, ups = widths[-1], []
        for level in range(levels - 1, 0, -1):
            width, dropout = widths[level - 1], nn.Dropout(0.5 * (level >= _DROPPED_FROM))
            ups.append(nn.Sequential(_doubling(inputs, width), nn.BatchNorm2d(width), dropout))
            inputs = 2 * width
        self.up, self.last = nn.ModuleList(ups), _doubling(inputs, 1)
        for part in self.modules():
            if isinstance(part, nn.Conv2d | nn.ConvTranspose2d):
                nn.init.normal_(part.weight, std=0.02)

    def forward(self, cover: Tensor) -> Tensor:
        """Its sides must be multiples of 2 to the power of the levels."""
        maps = [self.down[0](cover / 255)]
        for down in self.down[1:]:
            maps.append(down(functional.leaky_relu(maps[-1], 0.2)))
        features = maps.pop()
        for up in self.up:
            features = torch.cat([up(features.relu()), maps.pop()], 1)
        logits: Tensor = self.last(features.relu())
        return (logits.sigmoid() - 0.5).relu()


def double_tanh(chance: Tensor, draws: Tensor) -> Tensor:
    """About -1 where a uniform draw is under chance / 2, +1 where it is that near 1, else 0."""
    up, down = ((_SLOPE * (chance - 2 * draw)).tanh() for draw in (1 - draws, draws))
    return (up - down) / 2


def discriminator() -> XuNet:
    """XuNet behind six filters: first and second differences, across and down, then KB and KV."""
    return XuNet(1, np.take(srm.kernels(), [2, 4, 10, 8, 20, 25], axis=0))


def _doubling(inputs: int, outputs: int) -> nn.ConvTranspose2d:
    return nn.ConvTranspose2d(inputs, outputs, 5, 2, 2, output_padding=1, bias=False)
