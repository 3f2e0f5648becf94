"""Inception v3 (Szegedy et al., 2016), for the Inception Score."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.lab.pretrained import FrozenConv, read_weights

WEIGHTS = "timm/inception_v3.tv_in1k"
SIDE = 299


class Inception(nn.Module):
    """Grey levels, at any size, to the probabilities of ImageNet's 1,000 classes."""

    def __init__(self, remedy: str) -> None:
        super().__init__()
        weights = read_weights(WEIGHTS, remedy)
        self.net = nn.Sequential(*_layers(weights), nn.AdaptiveAvgPool2d(1), nn.Flatten())
        self.last = nn.Linear(2048, 1000).requires_grad_(False)
        self.last.load_state_dict({name: weights[f"fc.{name}"] for name in ("weight", "bias")})
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, pixels: Tensor) -> Tensor:
        resized = functional.interpolate(pixels, (SIDE, SIDE), mode="bilinear", antialias=True)
        logits: Tensor = self.last(self.net(resized.expand(-1, 3, -1, -1) / 127.5 - 1))
        return logits.softmax(1)


class _Side(nn.ModuleList):
    """Branches side by side."""

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([branch(features) for branch in self], dim=1)


def _layers(weights: dict[str, Tensor]) -> list[nn.Module]:
    def unit(name: str, stride: int = 1, padded: bool = True) -> nn.Module:
        conv = FrozenConv(
            weights, f"{name}.conv", f"{name}.bn", stride=stride, padded=padded, epsilon=1e-3
        )
        return nn.Sequential(conv, nn.ReLU())

    def chain(name: str, count: int, *ending: nn.Module) -> nn.Module:
        return nn.Sequential(*(unit(f"{name}_{n}") for n in range(1, count + 1)), *ending)

    def forked(name: str, count: int) -> nn.Module:
        return chain(name, count, _Side(unit(f"{name}_{count + 1}{half}") for half in "ab"))

    def halving(name: str, count: int) -> nn.Module:
        return chain(name, count, unit(f"{name}_{count + 1}", 2, False))

    def mixed(name: str, *middle: nn.Module) -> nn.Module:
        pooled = nn.Sequential(nn.AvgPool2d(3, stride=1, padding=1), unit(f"{name}_pool"))
        return _Side([unit(f"{name}1x1"), *middle, pooled])

    def stage(names: str) -> list[str]:
        return [f"Mixed_{name}.branch" for name in names.split()]

    pool = nn.MaxPool2d(3, stride=2)
    first, second = stage("6a 7a")
    return [
        *(unit("Conv2d_1a_3x3", 2, False), unit("Conv2d_2a_3x3", 1, False), unit("Conv2d_2b_3x3")),
        *(pool, unit("Conv2d_3b_1x1"), unit("Conv2d_4a_3x3", 1, False), pool),
        *(mixed(n, chain(f"{n}5x5", 2), chain(f"{n}3x3dbl", 3)) for n in stage("5b 5c 5d")),
        _Side([unit(f"{first}3x3", 2, False), halving(f"{first}3x3dbl", 2), pool]),
        *(mixed(n, chain(f"{n}7x7", 3), chain(f"{n}7x7dbl", 5)) for n in stage("6b 6c 6d 6e")),
        _Side([halving(f"{second}3x3", 1), halving(f"{second}7x7x3", 3), pool]),
        *(mixed(n, forked(f"{n}3x3", 1), forked(f"{n}3x3dbl", 2)) for n in stage("7b 7c")),
    ]
