"""Channel attention: each module scales a block's channels by gates from 0 to 1."""

import math
from functools import cache

import torch
from torch import Tensor, nn

from underpaint.lab import dct
from underpaint.lab.bands import BANDS

REDUCTION = 16
_FCA_BANDS = (
    *((0, 0), (0, 1), (6, 0), (0, 5), (0, 2), (1, 0), (1, 2), (4, 0)),
    *((5, 0), (1, 6), (3, 0), (0, 4), (0, 6), (0, 3), (3, 5), (2, 2)),
)


class _Gated(nn.Module):
    def excite(self, features: Tensor) -> Tensor:
        """The gates before their sigmoid, of shape (batch, channels)."""
        raise NotImplementedError

    def forward(self, features: Tensor) -> Tensor:
        return features * torch.sigmoid(self.excite(features))[:, :, None, None]


class SqueezeExcitation(_Gated):
    """SE (Hu, Shen and Sun, 2018): an MLP on each channel's mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(
            nn.Linear(width, width // REDUCTION, bias=False),
            nn.ReLU(),
            nn.Linear(width // REDUCTION, width, bias=False),
        )

    def squeeze(self, features: Tensor) -> Tensor:
        return _mean(features)

    def excite(self, features: Tensor) -> Tensor:
        gates: Tensor = self.mlp(self.squeeze(features))
        return gates


class ChannelAttention(SqueezeExcitation):
    """CHAT-GAN's (Eq. 3 to 6): MLP(mean) + MLP(max), with one shared MLP."""

    def squeeze(self, features: Tensor) -> Tensor:
        # On a CPU the pooling layer trains far faster, but not every exporter knows it.
        pool = features.is_cpu and not torch.compiler.is_exporting()
        largest = _MAX(features).flatten(1) if pool else features.amax((2, 3))
        return torch.stack([_mean(features), largest])

    def excite(self, features: Tensor) -> Tensor:
        return super().excite(features).sum(0, dtype=features.dtype)


class FcaNet(SqueezeExcitation):
    """Qin et al., 2021: SE, with each of 16 groups of channels squeezed to one DCT coefficient."""

    chosen: Tensor

    def __init__(self, width: int) -> None:
        super().__init__(width)
        bands = torch.tensor([BANDS * down + across for down, across in _FCA_BANDS])
        chosen = torch.eye(BANDS**2)[:, bands.repeat_interleave(width // len(bands))]
        self.register_buffer("chosen", chosen, persistent=False)

    def squeeze(self, features: Tensor) -> Tensor:
        return (band_coefficients(features) * self.chosen).sum(1)


class AFcaNet(SqueezeExcitation):
    """AFHS-GAN's: SE, with each channel squeezed to a learned mix of its 49 DCT coefficients."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        # It starts as one plus the mean, so that the ReLU is alive.
        self.frequency_weights = nn.Parameter(torch.eye(1, BANDS**2)[0])
        self.offset = nn.Parameter(torch.ones(1))

    def squeeze(self, features: Tensor) -> Tensor:
        return (self.frequency_weights[None] @ band_coefficients(features) + self.offset)[
            :, 0
        ].relu()


class Eca(_Gated):
    """ECA (Wang et al., 2020): a short convolution along the channels' means."""

    def __init__(self, width: int) -> None:
        super().__init__()
        size = int((math.log2(width) + 1) / 2) | 1
        self.conv = nn.Conv1d(1, 1, size, padding=size // 2, bias=False)

    def excite(self, features: Tensor) -> Tensor:
        gates: Tensor = self.conv(_mean(features)[:, None])
        return gates[:, 0]


class GSoP(_Gated):
    """Global second-order pooling (Gao et al., 2019): gates from the covariance of 128 maps."""

    def __init__(self, width: int, maps: int = 128) -> None:
        super().__init__()
        self.project = nn.Sequential(
            nn.ReLU(), nn.Conv2d(width, maps, 1), nn.BatchNorm2d(maps), nn.ReLU()
        )
        self.row_norm = nn.BatchNorm1d(maps)
        self.row_weights = nn.Parameter(torch.randn(maps, maps, 4) / math.sqrt(3 * maps))
        self.row_offsets = nn.Parameter(torch.zeros(4 * maps))
        self.last = nn.Linear(4 * maps, width)

    def excite(self, features: Tensor) -> Tensor:
        maps = self.project(features).flatten(2)
        maps = maps - maps.mean(2, keepdim=True)
        covariance = self.row_norm(maps @ maps.transpose(1, 2) / maps.shape[2])
        rows = (covariance.transpose(0, 1) @ self.row_weights).transpose(0, 1)
        gates: Tensor = self.last(rows.flatten(1) + self.row_offsets)
        return gates


_MAX = nn.AdaptiveMaxPool2d(1)


def _mean(features: Tensor) -> Tensor:
    return nn.functional.adaptive_avg_pool2d(features, 1).flatten(1)


def band_coefficients(features: Tensor) -> Tensor:
    """The lowest DCT coefficient of each of the 7x7 bands, as (batch, 49, channels).

    The first is divided by the root of the area. That makes it the mean, at any size.
    """
    _, channels, height, width = features.shape
    exporting = torch.compiler.is_exporting()
    waves = _band_waves.__wrapped__ if exporting else _band_waves
    down, across = waves(height, features.device), waves(width, features.device)
    rows = down @ features.permute(0, 2, 3, 1).flatten(2)
    coefficients = (across @ torch.unflatten(rows, 2, (width, channels))).flatten(1, 2)
    return torch.cat([_mean(features)[:, None], coefficients[:, 1:]], dim=1)


@cache
def _band_waves(size: int, device: torch.device) -> Tensor:
    positions = torch.arange(size, device=device).float()
    band = ((positions[-1] + 1.5) / BANDS).floor()
    return dct.basis(band * torch.arange(BANDS, device=device), positions)
