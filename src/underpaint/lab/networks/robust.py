"""The robust method's networks, which work on cells and not on pixels.

A lattice carries each bit, as in Costa's scheme for writing on dirty paper. The generator learns
how far toward its lattice point each coefficient is worth moving, and the extractor how far to
trust it after a service has been at it.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.embedding.robust.bands import CARRIERS, STEPS, WAVES
from underpaint.lab.networks.blocks import Attend, conv

_BANDS = WAVES * WAVES
_WIDTH = 64
_CONTEXT = 8
_HEAD = 24
_WHITE = 8 * 255.0


class _Net(nn.Module):
    """A trunk with channel attention sees the cells around; a small head then serves each slot."""

    steps: Tensor

    def __init__(self, conditions: int, own: int, start: list[float], attend: Attend) -> None:
        super().__init__()
        self.register_buffer("steps", torch.tensor(STEPS), persistent=False)
        self.first = nn.Conv2d(_BANDS + 1 + conditions + len(CARRIERS), _WIDTH, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LeakyReLU(), conv(_WIDTH, _WIDTH), nn.LeakyReLU(), attend(_WIDTH))
            for _ in range(2)
        )
        self.context = nn.Conv2d(_WIDTH, _CONTEXT * len(CARRIERS), 1)
        self.head = nn.Sequential(
            nn.Linear(_CONTEXT + own, _HEAD),
            nn.LeakyReLU(),
            nn.Linear(_HEAD, _HEAD),
            nn.LeakyReLU(),
            last := nn.Linear(_HEAD, len(start)),
        )
        with torch.no_grad():
            last.weight.mul_(0.1)
            last.bias.copy_(torch.tensor(start))

    def periods(self, cells: Tensor) -> Tensor:
        return cells[:, CARRIERS] / self.steps

    def forward(self, cells: Tensor, on_lattice: Tensor, own: list[Tensor]) -> list[Tensor]:
        """``on_lattice``, each of ``own`` and each output have a plane for each carrier."""
        level, detail, plainness, conditions = cells.tensor_split([1, _BANDS, _BANDS + 1], dim=1)
        seen = [
            4 * level.abs() / _WHITE - 2,
            (detail.abs() + 1).log() - 1.5,
            (plainness + 0.005).log() / 1.5 + 1.5,
            4 * conditions - 2,
            on_lattice,
        ]
        features = self.first(torch.cat(seen, dim=1).contiguous(memory_format=torch.channels_last))
        for block in self.blocks:
            features = features + block(features)
        context = self.context(functional.leaky_relu(features)).movedim(1, -1)
        context = torch.unflatten(context, -1, (len(CARRIERS), _CONTEXT))
        slots = torch.stack([plane.movedim(1, -1) for plane in own], dim=-1)
        outputs: Tensor = self.head(torch.cat([context, slots.to(context.dtype)], dim=-1))
        return list(outputs.float().movedim(3, 1).unbind(-1))


class Generator(nn.Module):
    """Cells, then the strength and the photo's scale, and bits, to each carrier's change."""

    def __init__(self, attend: Attend) -> None:
        super().__init__()
        self.net = _Net(2, 4, [0.5, 0], attend)

    def forward(self, cover: Tensor, bits: Tensor) -> Tensor:
        # Turned by its bit, so that every slot wants a one.
        periods = self.net.periods(cover) * bits
        move = torch.round(periods - 0.25) + 0.25 - periods
        own = [4 * move, 8 * move.abs() - 2, torch.tanh(periods), torch.tanh(4 * periods)]
        share, extra = self.net(cover, torch.tanh(periods.abs()), own)
        change = torch.sigmoid(2 * share) * (move + 0.5 * torch.tanh(extra))
        return torch.mul(change * bits, self.net.steps)


class Extractor(nn.Module):
    """Cells, then the strength, to each carrier's LLR. It is odd in that carrier's coefficient."""

    def __init__(self, attend: Attend) -> None:
        super().__init__()
        self.net = _Net(1, 4, [0.5, 0], attend)

    def forward(self, stego: Tensor) -> Tensor:
        periods = self.net.periods(stego)
        phase, size = 2 * math.pi * periods, periods.abs()
        on_lattice = -torch.cos(2 * phase)
        own = [on_lattice, torch.cos(phase), 2 * torch.tanh(2 * size) - 1, torch.log(size + 0.5)]
        wave, step = self.net(stego, on_lattice, own)
        return 3 * torch.add(wave * phase.sin(), step * torch.tanh(16 * periods) * torch.exp(-size))


class Coders(nn.Module):
    def __init__(self, attend: Attend) -> None:
        super().__init__()
        self.generator, self.extractor = Generator(attend), Extractor(attend)
