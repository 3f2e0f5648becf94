"""The layers that the generators and extractors share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.lab.precision import lowered, single_precision

WIDTH = 32
HALF_RANGE = 127.5

Attend = Callable[[int], nn.Module]
"""Given a block's width, what follows that block. A network calls it once per block, in order."""


def centred(pixels: Tensor) -> Tensor:
    """From grey levels to [-1, 1]."""
    return pixels / HALF_RANGE - 1


class PixelConv(nn.Conv2d):
    """The convolution that reads pixels.

    Padding repeats the border, since a frame of zeros would be an edge far stronger than the
    message. It stays in single precision: the message is a small difference of large values.
    """

    def __init__(self, channels: int, width: int = WIDTH, size: int = 3) -> None:
        super().__init__(channels, width, size, padding=size // 2, padding_mode="replicate")

    def forward(self, input: Tensor) -> Tensor:
        with single_precision(input.device):
            features = super().forward(centred(input))
        return lowered(features)


def conv(inputs: int, outputs: int = WIDTH) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1)


def norm(width: int) -> nn.BatchNorm2d:
    """With a long memory, since batches are small."""
    return nn.BatchNorm2d(width, momentum=0.02)


def block(first: nn.Conv2d, attend: Attend) -> nn.Sequential:
    """The block of SteganoGAN, which both papers take over and follow with attention."""
    return nn.Sequential(first, nn.LeakyReLU(), norm(WIDTH), attend(WIDTH))


class DenseNet(nn.Module):
    """Three blocks and a convolution, densely connected. Side planes join all but the first."""

    def __init__(self, channels: int, side: int, outputs: int, attend: Attend) -> None:
        super().__init__()
        self.first = block(PixelConv(channels), attend)
        self.rest = DenseStage(side, attend)
        self.last = conv(3 * WIDTH + side, outputs)

    def forward(self, pixels: Tensor, *side: Tensor) -> Tensor:
        output: Tensor = self.last(self.rest(self.first(pixels), *map(lowered, side)))
        return output.float()


class DenseStage(nn.Module):
    """Features a, and side planes, to [a, b, c, side], by two densely connected blocks."""

    def __init__(self, side: int, attend: Attend) -> None:
        super().__init__()
        self.second = block(conv(WIDTH + side), attend)
        self.third = block(conv(2 * WIDTH + side), attend)

    def forward(self, a: Tensor, *side: Tensor) -> Tensor:
        b = self.second(torch.cat([a, *side], dim=1))
        c = self.third(torch.cat([a, b, *side], dim=1))
        return torch.cat([a, b, c, *side], dim=1)


def padded(planes: Tensor, multiple: int) -> Tensor:
    """With the last row and column repeated, until both sides are multiples of ``multiple``."""
    down, across = ((size + multiple - 1) // multiple * multiple for size in planes.shape[2:])
    overhang = (0, across - planes.shape[3], 0, down - planes.shape[2])
    return functional.pad(planes, overhang, mode="replicate")


def trimmed(planes: Tensor, like: Tensor) -> Tensor:
    """Undoes `padded`. Negative padding, unlike a slice, exports at any size."""
    cut = (0, like.shape[3] - planes.shape[3], 0, like.shape[2] - planes.shape[2])
    return functional.pad(planes.float(), cut)
