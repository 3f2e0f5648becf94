"""The perceptual loss (CHAT-GAN's Eq. 8): the distance between VGG-16 feature maps."""

import torch
from torch import Tensor, nn

from underpaint.lab.precision import single_precision
from underpaint.lab.pretrained import Standardised, read_weights

WEIGHTS = "timm/vgg16.tv_in1k"
LEAST_SIDE = 8
_STAGES = ((64, 64), (128, 128), (256, 256, 256), (512, 512, 512))
_SCALE = 100.0
"""Brings the loss to about ten times the pixel MSE, the proportion that the paper reports."""


class VggLoss(nn.Module):
    """The summed MSE at relu1_2, relu2_2, relu3_3 and relu4_3, for photos in grey levels."""

    def __init__(
        self, remedy: str = "set vgg_weight = 0 in the recipe to train without it"
    ) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        inputs = 3
        for stage in _STAGES:
            for width in stage:
                layers += [nn.Conv2d(inputs, width, 3, padding=1), nn.ReLU(inplace=True)]
                inputs = width
            layers.append(nn.MaxPool2d(2))
        self.standardised = Standardised()
        self.features = nn.Sequential(*layers[:-1])
        self.load_state_dict(read_weights(WEIGHTS, remedy, list(self.state_dict())))
        self.requires_grad_(False).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, cover: Tensor, stego: Tensor) -> Tensor:
        return self.between(self.maps(cover), self.maps(stego))

    def maps(self, pixels: Tensor) -> list[Tensor]:
        # Under mixed precision, rounding the pixels would change them as much as a message does.
        with single_precision(pixels.device):
            features = self.features[0](self.standardised(pixels))
        found = []
        for layer in list(self.features)[1:]:
            if isinstance(layer, nn.MaxPool2d):
                found.append(features)
            features = layer(features)
        return [*found, features]

    @staticmethod
    def between(first: list[Tensor], second: list[Tensor]) -> Tensor:
        distances = [(a - b).float().square().mean() for a, b in zip(first, second, strict=True)]
        return _SCALE * torch.stack(distances).sum()
