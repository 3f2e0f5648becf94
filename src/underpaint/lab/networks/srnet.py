"""SRNet (Boroumand, Chen and Fridrich, IEEE TIFS 14(5), 2019), with one output."""

from itertools import pairwise

from torch import Tensor, nn


class SRNet(nn.Sequential):
    def __init__(self, channels: int) -> None:
        super().__init__(
            *(_normed(channels, 64), nn.ReLU(), _normed(64, 16), nn.ReLU()),
            *(_Sum(_pair(16, 16), nn.Identity()) for _ in range(5)),
            *(_reducing(*widths) for widths in pairwise((16, 16, 64, 128, 256))),
            *(_pair(256, 512), nn.AdaptiveAvgPool2d(1), nn.Flatten()),
            *(nn.Linear(512, 1), nn.Flatten(0)),
        )


class _Sum(nn.Module):
    def __init__(self, branch: nn.Module, shortcut: nn.Module) -> None:
        super().__init__()
        self.branch, self.shortcut = branch, shortcut

    def forward(self, features: Tensor) -> Tensor:
        total: Tensor = self.branch(features) + self.shortcut(features)
        return total


def _normed(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


def _pair(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(_normed(inputs, outputs), nn.ReLU(), _normed(outputs, outputs))


def _reducing(inputs: int, outputs: int) -> nn.Module:
    pooled = nn.Sequential(_pair(inputs, outputs), nn.AvgPool2d(3, stride=2, padding=1))
    return _Sum(pooled, _normed(inputs, outputs, size=1, stride=2))
