"""The networks of `chat-gan-phase`: CHAT-GAN's dense blocks and attention, on cells of pixels.

`embedding.network.phase.channel` says what they are for. Pixels are (tiles, channels, height,
width) in grey levels. A setting is (tiles, 2, 1, 1): the slots that a pixel has, and the care.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.lab.networks.blocks import HALF_RANGE, Attend, DenseNet, padded
from underpaint.models.model import CELL
from underpaint.photos.quality import C2

_FEATURES = 6
_OVERSHOOT = 0.15
"""A load may pass its range by this share, so that a cell can be clearly full or clearly idle."""


class Generator(nn.Module):
    """Gives each cell's load."""

    def __init__(self, attend: Attend) -> None:
        super().__init__()
        self.net = _Cells(1, attend)

    def forward(self, cover: Tensor, setting: Tensor) -> Tensor:
        return _load(self.net(cover, setting), setting)


class Extractor(nn.Module):
    """Gives the load below which a slot is believed, and the logit gained per bit below that."""

    def __init__(self, attend: Attend) -> None:
        super().__init__()
        self.net = _Cells(2, attend)

    def forward(self, stego: Tensor, setting: Tensor) -> Tensor:
        load, sharpness = self.net(stego, setting).chunk(2, dim=1)
        return torch.cat([_load(load, setting), (1 + 3 * sharpness).clamp(max=6).exp()], dim=1)


class _Cells(nn.Module):
    def __init__(self, outputs: int, attend: Attend) -> None:
        super().__init__()
        self.dense = DenseNet(_FEATURES, 0, outputs, attend)
        nn.init.zeros_(self.dense.last.weight)
        # Zeros beyond the border would give a sky's tiles a frame.
        for part in self.dense.modules():
            if isinstance(part, nn.Conv2d):
                part.padding_mode = "replicate"

    def forward(self, pixels: Tensor, setting: Tensor) -> Tensor:
        texture = _texture(padded(pixels, CELL) - HALF_RANGE)
        reach, care = (setting + torch.zeros_like(texture[:, :1])).chunk(2, dim=1)
        features = torch.cat([texture / 2 - 0.5, reach / 4 - 1, 4 * care - 2], dim=1)
        outputs: Tensor = self.dense(HALF_RANGE * (features + 1))
        return outputs


def _load(raw: Tensor, setting: Tensor) -> Tensor:
    return setting[:, :1] * ((1 + 2 * _OVERSHOOT) * raw.sigmoid() - _OVERSHOOT)


def _texture(pixels: Tensor) -> Tensor:
    """Log variances in and around each cell. Each averages more of the changes away."""
    grey = pixels.mean(1, keepdim=True)
    halved = functional.avg_pool2d(grey, 2)
    means = functional.pad(functional.avg_pool2d(halved, CELL // 2), [1] * 4, mode="replicate")
    variances = [
        _variance(pixels, CELL).mean(1, keepdim=True),
        _variance(grey, CELL),
        _variance(halved, CELL // 2),
        _variance(means, 3, stride=1),
    ]
    return (1 + 2 / C2 * torch.cat(variances, dim=1)).log()


def _variance(planes: Tensor, side: int, stride: int | None = None) -> Tensor:
    squares, means = (functional.avg_pool2d(x, side, stride) for x in (planes * planes, planes))
    return squares - means * means
