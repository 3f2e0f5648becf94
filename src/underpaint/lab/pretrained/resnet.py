"""ResNet-50 (He et al., 2016) up to its last feature maps, for ABDH's attention mask."""

from torch import Tensor, nn

from underpaint.lab.pretrained import FrozenConv, Standardised, read_weights

WEIGHTS = "timm/resnet50.a1_in1k"


class ResNet50(nn.Sequential):
    """Grey levels to 2,048 maps at a 32nd of the size."""

    def __init__(self) -> None:
        weights = read_weights(WEIGHTS, "ABDH cannot be trained without it")
        super().__init__(
            Standardised(),
            FrozenConv(weights, "conv1", "bn1", stride=2),
            nn.ReLU(),
            nn.MaxPool2d(3, stride=2, padding=1),
            *(
                _Bottleneck(weights, f"layer{stage}.{index}", 2 if stage > 1 and not index else 1)
                for stage, count in enumerate((3, 4, 6, 3), 1)
                for index in range(count)
            ),
        )


class _Bottleneck(nn.Module):
    def __init__(self, weights: dict[str, Tensor], name: str, stride: int) -> None:
        super().__init__()
        first, second, third = (
            FrozenConv(weights, f"{name}.conv{n}", f"{name}.bn{n}", stride=stride if n == 2 else 1)
            for n in (1, 2, 3)
        )
        self.branch = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), third)
        self.shortcut = (
            FrozenConv(weights, f"{name}.downsample.0", f"{name}.downsample.1", stride=stride)
            if name.endswith(".0")
            else nn.Identity()
        )

    def forward(self, features: Tensor) -> Tensor:
        total: Tensor = self.branch(features) + self.shortcut(features)
        return total.relu()
