"""The classical amplitude code that a generator may be taught first.

Unaided, gradient descent seldom finds a third bit in one sample, and leaves those planes at chance.
"""

import math

import torch
from torch import Tensor, nn

_DIRECTIONS = ((1, 0, -1), (1, -2, 1), (1, 1, 1))
"""Two of colour, in which photos are quiet, and then brightness."""


class Ladder(nn.Module):
    """A pixel's bits choose, in Gray code, one of evenly spaced levels along each direction."""

    directions: Tensor

    def __init__(self, channels: int, depth: int, mse: float) -> None:
        super().__init__()
        used = min(channels, depth)
        self.shares = [len(range(first, depth, used)) for first in range(used)]
        directions = torch.tensor(_DIRECTIONS[:used] if channels == 3 else [[1]]).float()
        lengths = directions.norm(dim=1, keepdim=True) / math.sqrt(mse * channels / used)
        self.register_buffer("directions", directions / lengths, persistent=False)

    def move(self, pixels: Tensor, bits: Tensor) -> Tensor:
        """The residual. It does not depend on the cover."""
        levels = []
        for planes in torch.split(bits, self.shares, dim=1):
            level = torch.zeros_like(planes[:, 0])
            for power, plane in enumerate(reversed(planes.unbind(1))):
                level = plane * (2**power + level)
            levels.append(level / math.sqrt((4 ** planes.shape[1] - 1) / 3))
        return torch.einsum("bkyx,kc->bcyx", torch.stack(levels, dim=1), self.directions)
