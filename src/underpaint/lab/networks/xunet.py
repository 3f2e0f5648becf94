"""XuNet (Xu, Wu and Shi, IEEE SPL 23(5), 2016), as CHAT-GAN adapts it for its discriminator."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from underpaint.analysis.srm import KV


class XuNet(nn.Module):
    """Grey levels to one score per photo. Fixed 5x5 filters read each colour apart."""

    high_pass: Tensor

    def __init__(self, channels: int, filters: NDArray[np.number] = KV[None] / 12) -> None:
        super().__init__()
        self.channels = channels
        self.register_buffer(
            "high_pass", torch.tensor(filters).float().repeat(channels, 1, 1)[:, None]
        )
        self.first = nn.Conv2d(len(self.high_pass), 8, 5, padding=2, bias=False)
        layers: list[nn.Module] = [nn.BatchNorm2d(8), nn.Tanh()]
        for width, size, activation in (
            (16, 5, nn.Tanh),
            (32, 1, nn.ReLU),
            (64, 1, nn.ReLU),
            (128, 1, nn.ReLU),
        ):
            layers += [
                nn.AvgPool2d(5, stride=2, padding=2),
                nn.Conv2d(width // 2, width, size, padding=size // 2, bias=False),
                nn.BatchNorm2d(width),
                activation(),
            ]
        self.rest = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(128, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        padded = functional.pad(pixels, (2, 2, 2, 2), mode="reflect")
        residuals = functional.conv2d(padded, self.high_pass, groups=self.channels)
        scores: Tensor = self.rest(self.first(residuals).abs())
        return scores.squeeze(1)
