"""ABDH (Yu, AAAI 2020), with random bits for its secret image as in the CHAT-GAN paper.

All of it is a reconstruction: docs/departures.md says from what.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.lab.networks.blocks import Attend, PixelConv, centred, conv, padded, trimmed
from underpaint.lab.pretrained.resnet import ResNet50

_WIDTHS = (16, 32, 64)
_LEAST_SIDE = 8
"""Two halvings must leave an instance norm more than one value."""


class Generator(nn.Module):
    """It sees the cover, the bits, and a mask of what a ResNet-50 attends to."""

    def __init__(self, channels: int, depth: int, attend: Attend) -> None:
        super().__init__()
        self.backbone = ResNet50()
        first = nn.Conv2d(channels + depth + 1, _WIDTHS[0], 7, padding=3, padding_mode="replicate")
        self.net = Translator(first, channels, attend)

    def forward(self, cover: Tensor, bits: Tensor) -> Tensor:
        heat = self.backbone(cover).float().mean(1, keepdim=True)
        heat = heat - heat.amin((2, 3), keepdim=True)
        heat = heat / (heat.amax((2, 3), keepdim=True) + 1e-6)
        mask = functional.interpolate(heat, cover.shape[2:], mode="bilinear")
        residual: Tensor = self.net(torch.cat([centred(cover), bits, mask], dim=1))
        return residual


def extractor(channels: int, depth: int, attend: Attend) -> nn.Module:
    return Translator(PixelConv(channels, _WIDTHS[0], 7), depth, attend)


class Translator(nn.Module):
    """CycleGAN's generator: two halvings, nine residual blocks and two doublings."""

    def __init__(self, first: nn.Conv2d, outputs: int, attend: Attend) -> None:
        super().__init__()
        narrow, middle, wide = _WIDTHS
        self.net = nn.Sequential(
            _normed(first),
            _normed(nn.Conv2d(narrow, middle, 3, stride=2, padding=1)),
            _normed(nn.Conv2d(middle, wide, 3, stride=2, padding=1)),
            *(_Residual(wide, attend) for _ in range(9)),
            _normed(nn.ConvTranspose2d(wide, middle, 3, stride=2, padding=1, output_padding=1)),
            _normed(nn.ConvTranspose2d(middle, narrow, 3, stride=2, padding=1, output_padding=1)),
            nn.Conv2d(narrow, outputs, 7, padding=3),
        )

    def forward(self, stego: Tensor) -> Tensor:
        return trimmed(self.net(padded(stego, _LEAST_SIDE)), stego)


class _Residual(nn.Module):
    def __init__(self, width: int, attend: Attend) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            _normed(conv(width, width)), conv(width, width), _instance_norm(width), attend(width)
        )

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.branch(features)
        return features + change


class PatchGan(nn.Module):
    """Scores overlapping patches, and gives their mean (Isola et al., 2017), at a quarter width."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Conv2d(channels, 16, 4, 2, 1), nn.LeakyReLU(0.2)]
        for width, stride in ((32, 2), (64, 2), (128, 1)):
            halve = nn.Conv2d(width // 2, width, 4, stride, 2)
            layers += [halve, _instance_norm(width), nn.LeakyReLU(0.2)]
        self.net = nn.Sequential(*layers, nn.Conv2d(128, 1, 4, padding=2))

    def forward(self, pixels: Tensor) -> Tensor:
        scores: Tensor = self.net(centred(pixels))
        return scores.mean((1, 2, 3))


def _instance_norm(width: int) -> nn.Module:
    return nn.InstanceNorm2d(width, affine=True)


def _normed(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(layer, _instance_norm(layer.out_channels), nn.ReLU())
