"""HiDDeN (Zhu, Kaplan, Johnson and Fei-Fei, 2018).

Its message is a vector for a whole picture. As in the CHAT-GAN paper, each square patch is such a
picture. A patch's vector is the first of its bits, plane by plane and row by row; the other bits
are not carried, and their logits are zero.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.lab.networks.blocks import (
    HALF_RANGE,
    Attend,
    PixelConv,
    centred,
    conv,
    norm,
    padded,
    trimmed,
)
from underpaint.lab.precision import lowered

WIDTH = 64


class Encoder(nn.Module):
    """It draws the whole stego patch, with no skip connection."""

    def __init__(self, channels: int, patch: int, length: int, attend: Attend) -> None:
        super().__init__()
        self.patch, self.length = patch, length
        self.features = _units(channels, 4, attend)
        self.rest = nn.Sequential(
            _unit(conv(WIDTH + channels + length, WIDTH), attend), nn.Conv2d(WIDTH, channels, 1)
        )

    def forward(self, cover: Tensor, bits: Tensor) -> Tensor:
        patches = _cut(cover, self.patch)
        message = lowered(_cut(bits, self.patch).flatten(1)[:, : self.length, None, None])
        side = [lowered(centred(patches)), message.expand(-1, -1, self.patch, self.patch)]
        drawn = self.rest(torch.cat([self.features(patches), *side], dim=1))
        return HALF_RANGE * (_joined(drawn, cover) - centred(cover))


class Decoder(nn.Module):
    def __init__(self, channels: int, depth: int, patch: int, length: int, attend: Attend) -> None:
        super().__init__()
        self.shape, self.unused = (depth, patch, patch), depth * patch**2 - length
        self.net = nn.Sequential(
            _units(channels, 7, attend),
            _unit(conv(WIDTH, length), nn.Identity),
            _head(length, length),
        )

    def forward(self, stego: Tensor) -> Tensor:
        logits = functional.pad(self.net(_cut(stego, self.shape[1])), (0, self.unused))
        return _joined(logits.view(-1, *self.shape), stego)


class Discriminator(nn.Sequential):
    def __init__(self, channels: int) -> None:
        super().__init__(_units(channels, 3, nn.Identity), _head(WIDTH, 1), nn.Flatten(0))


def _unit(first: nn.Conv2d, attend: Attend) -> nn.Sequential:
    return nn.Sequential(first, norm(first.out_channels), nn.ReLU(), attend(first.out_channels))


def _units(channels: int, count: int, attend: Attend) -> nn.Sequential:
    convs = [PixelConv(channels, WIDTH), *(conv(WIDTH, WIDTH) for _ in range(count - 1))]
    return nn.Sequential(*(_unit(each, attend) for each in convs))


def _head(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(inputs, outputs))


def _cut(planes: Tensor, patch: int) -> Tensor:
    """As (batch x rows x columns, planes, patch, patch)."""
    folded = functional.pixel_unshuffle(padded(planes, patch), patch)
    return folded.permute(0, 2, 3, 1).reshape(-1, planes.shape[1], patch, patch)


def _joined(patches: Tensor, like: Tensor) -> Tensor:
    patch = patches.shape[2]
    rows, columns = ((size + patch - 1) // patch for size in like.shape[2:])
    folded = patches.reshape(like.shape[0], rows, columns, patches.shape[1] * patch**2)
    return trimmed(functional.pixel_shuffle(folded.permute(0, 3, 1, 2), patch), like)
