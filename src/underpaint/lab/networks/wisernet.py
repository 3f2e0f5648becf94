"""WISERNet (Zeng, Tan, Liu, Li and Huang, IEEE TIFS 14(10), 2019), a detector for colour photos."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from underpaint.analysis import srm
from underpaint.lab.precision import lowered, single_precision


class WiserNet(nn.Module):
    """Grey levels to one score per photo: the difference of the paper's two outputs."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        # Each colour is filtered apart, since summing them would weaken the changes.
        self.high_pass = nn.Conv2d(channels, 30 * channels, 5, 1, 2, groups=channels, bias=False)
        self.first = nn.Conv2d(30 * channels, 72, 5, 2, 2, bias=False)
        self.rest = nn.Sequential(
            *(nn.BatchNorm2d(72), nn.Tanh(), nn.AvgPool2d(5, 2, 1, ceil_mode=True)),
            *(nn.Conv2d(72, 288, 3, padding=1, bias=False), nn.BatchNorm2d(288), nn.ReLU()),
            nn.AvgPool2d(5, 4, ceil_mode=True),
            *(nn.Conv2d(288, 1152, 3, padding=1, bias=False), nn.BatchNorm2d(1152), nn.ReLU()),
            *(nn.AdaptiveAvgPool2d(1), nn.Flatten()),
        )
        for widths in pairwise((1152, 800, 400, 200)):
            self.rest.extend([nn.Linear(*widths), nn.ReLU()])
        self.last = nn.Linear(200, 2)
        with torch.no_grad():
            for part in self.modules():
                if isinstance(part, nn.Conv2d):
                    part.weight.normal_(std=0.01)
            kernels = torch.from_numpy(srm.kernels())[:, None]
            self.high_pass.weight.copy_(kernels.repeat(channels, 1, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        with single_precision(pixels.device):
            residuals = self.high_pass(pixels)
        outputs: Tensor = self.last(self.rest(self.first(lowered(residuals)).abs())).float()
        return outputs[:, 1] - outputs[:, 0]
