"""CHAT-GAN's generator and extractor.

Tan et al., "Channel Attention Image Steganography With Generative Adversarial Networks", IEEE TNSE
9(2), 2022, Table I. Pixels are (batch, channels, height, width) in grey levels, 0 to 255. Bits are
(batch, depth, height, width), each -1 or +1.
"""

import torch
from torch import Tensor, nn

from underpaint.lab.lattice import Lattice

WIDTH = 32
REDUCTION = 16


class ChannelAttention(nn.Module):
    """Scales channels by s = sigmoid(MLP(mean) + MLP(max)), with one shared MLP (Eq. 3 to 6)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean = nn.AdaptiveAvgPool2d(1)
        self.max = nn.AdaptiveMaxPool2d(1)
        self.mlp = nn.Sequential(
            nn.Linear(width, width // REDUCTION, bias=False),
            nn.ReLU(),
            nn.Linear(width // REDUCTION, width, bias=False),
        )

    def forward(self, features: Tensor) -> Tensor:
        pooled = torch.stack([self.mean(features), self.max(features)]).flatten(2)
        gates = torch.sigmoid(self.mlp(pooled).sum(0))
        return features * gates[:, :, None, None]


class PixelConv(nn.Conv2d):
    """The convolution that reads pixels.

    Padding repeats the border, since a frame of zeros would be an edge far stronger than the
    message. It stays in single precision: the message is a small difference of large values.
    """

    def __init__(self, channels: int) -> None:
        super().__init__(channels, WIDTH, 3, padding=1, padding_mode="replicate")

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            features = super().forward(input / 127.5 - 1)
        return _lowered(features)


class DenseNet(nn.Module):
    """Three ConvBlock-CA groups and a convolution; the side planes join all but the first."""

    def __init__(self, channels: int, side: int, outputs: int) -> None:
        super().__init__()
        self.first = _group(PixelConv(channels))
        self.second = _group(nn.Conv2d(WIDTH + side, WIDTH, 3, padding=1))
        self.third = _group(nn.Conv2d(2 * WIDTH + side, WIDTH, 3, padding=1))
        self.last = nn.Conv2d(3 * WIDTH + side, outputs, 3, padding=1)

    def forward(self, pixels: Tensor, side: list[Tensor]) -> Tensor:
        side = [_lowered(planes) for planes in side]
        x1 = self.first(pixels)
        x2 = self.second(torch.cat([x1, *side], dim=1))
        x3 = self.third(torch.cat([x1, x2, *side], dim=1))
        output: Tensor = self.last(torch.cat([x1, x2, x3, *side], dim=1))
        return output.float()


class Generator(nn.Module):
    """Cover and bits to the residual in grey levels, truncated to plus or minus ``truncation``."""

    def __init__(self, channels: int, depth: int, truncation: float, phase: bool = False) -> None:
        super().__init__()
        self.truncation = truncation
        self.lattice = Lattice(channels, depth) if phase else None
        self.net = DenseNet(channels, depth + (3 * channels if phase else 0), channels)

    def forward(self, cover: Tensor, bits: Tensor) -> Tensor:
        side = [bits]
        if self.lattice is not None:
            side += [self.lattice(cover), self.lattice.move(cover, bits)]
        residual: Tensor = self.net(cover, side)
        return residual.clamp(-self.truncation, self.truncation)


class Extractor(nn.Module):
    """Stego to logits, log P(1)/P(0); the paper's final sigmoid is left to the loss."""

    def __init__(self, channels: int, depth: int, phase: bool = False) -> None:
        super().__init__()
        self.lattice = Lattice(channels, depth) if phase else None
        self.net = DenseNet(channels, 2 * channels if phase else 0, depth)

    def forward(self, stego: Tensor) -> Tensor:
        logits: Tensor = self.net(stego, [] if self.lattice is None else [self.lattice(stego)])
        return logits


def _group(conv: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(
        conv, nn.LeakyReLU(), nn.BatchNorm2d(WIDTH, momentum=0.02), ChannelAttention(WIDTH)
    )


def _lowered(tensor: Tensor) -> Tensor:
    """In the autocast type and channels last, so that concatenation promotes nothing."""
    device = tensor.device.type
    if not torch.is_autocast_enabled(device):
        return tensor
    return tensor.to(torch.get_autocast_dtype(device), memory_format=torch.channels_last)
