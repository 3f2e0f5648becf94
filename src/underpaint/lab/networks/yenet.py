"""YeNet (Ye, Ni and Yi, IEEE TIFS 12(11), 2017), with one output."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.analysis import srm

SIDE = 256
_THRESHOLD = 3


class YeNet(nn.Module):
    """As published it pads nowhere, and so needs 256 pixels a side. A smaller crop is padded."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.high_pass = nn.Conv2d(channels, 30, 5)
        layers: list[nn.Module] = [*(nn.Conv2d(30, 30, 3) for _ in range(3)), nn.AvgPool2d(2)]
        for inputs in (30, 32, 32):
            layers += [nn.Conv2d(inputs, 32, 5), nn.AvgPool2d(3, stride=2)]
        self.layers = nn.ModuleList([*layers, nn.Conv2d(32, 16, 3), nn.Conv2d(16, 16, 3, stride=3)])
        self.last = nn.Linear(16 * 3 * 3, 1)
        with torch.no_grad():
            for layer in self.layers:
                if isinstance(layer, nn.Conv2d) and layer.bias is not None:
                    nn.init.xavier_uniform_(layer.weight)
                    layer.bias.fill_(0.2)
            self.high_pass.weight.copy_(torch.from_numpy(srm.kernels())[:, None])

    def forward(self, pixels: Tensor) -> Tensor:
        features = self.high_pass(pixels).clamp(-_THRESHOLD, _THRESHOLD)
        small = min(pixels.shape[2:]) < SIDE
        for layer in self.layers:
            if isinstance(layer, nn.Conv2d):
                features = layer(
                    functional.pad(features, [layer.kernel_size[0] // 2 * small] * 4)
                ).relu()
            else:
                features = layer(functional.pad(features, [int(small)] * 4))
        scores: Tensor = self.last(functional.adaptive_avg_pool2d(features, 3).flatten(1))
        return scores.squeeze(1)
