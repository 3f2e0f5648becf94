"""The classical lattice code that the phase networks are taught before they train.

A sample's phase is its value modulo a period, and the phase spells the sample's bits in Gray code.
Pixels are (batch, channels, height, width) in grey levels; bits are (batch, depth, height, width),
each -1 or +1.
"""

import math

import torch
from torch import Tensor, nn


class Lattice(nn.Module):
    """Shares ``depth`` bits among a pixel's samples. Spare bits go to blue first, then red."""

    periods: Tensor

    def __init__(self, channels: int, depth: int) -> None:
        super().__init__()
        self.shares = [depth // channels] * channels
        for channel in (2, 0)[: depth % channels]:
            self.shares[channel] += 1
        # At period 2 the phase has no slope on whole values, so a lone bit uses period 4.
        periods = torch.tensor([max(4.0, 2.0**share) for share in self.shares])
        self.register_buffer("periods", periods.view(1, -1, 1, 1), persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        """The cosine and sine of each sample's phase."""
        turns = (pixels + 1.5) / self.periods
        angle = 2 * math.pi * (turns - turns.floor())
        return torch.cat([angle.cos(), angle.sin()], dim=1)

    def move(self, pixels: Tensor, bits: Tensor) -> Tensor:
        """The smallest change, within 0..255, after which each sample spells its bits."""
        moves = []
        for value, planes in zip(
            pixels.unbind(1), torch.split(bits, self.shares, dim=1), strict=True
        ):
            share = planes.shape[1]
            symbol, parity = torch.zeros_like(value), torch.ones_like(value)
            for plane in planes.unbind(1):
                parity = parity * -plane
                symbol = 2 * symbol + (1 - parity) / 2
            if share == 1:
                # Values pair up as (255, 0), (1, 2), ...: the other bit is always one step away.
                wrong = (((value + 1) / 2).floor() + symbol) % 2
                moves.append(wrong * (1 - 2 * (value % 2)))
                continue
            period = 2.0**share
            step = (symbol - value - 1 + period / 2) % period - period / 2
            # A neighbour's bit settles ties. Any rule from the value alone would band a sky.
            up = ((step == -period / 2) & (planes[:, 0].roll(1, -1) > 0)) | (value + step < 0)
            step = step + period * up
            moves.append(step - period * (value + step > 255))
        return torch.stack(moves, dim=1)
