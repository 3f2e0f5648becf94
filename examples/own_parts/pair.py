"""Networks of one's own. They must take any size of tile, and export to ONNX.

Calling `attend(width)` marks the end of a block, where the recipe may put attention.
"""

import torch
from torch import nn

from underpaint.lab.networks.blocks import PixelConv


class Generator(nn.Module):
    """The cover in grey levels and bits of -1 or +1, to the residual in grey levels."""

    def __init__(self, channels, depth, attend):
        super().__init__()
        self.see = PixelConv(channels, 16)
        self.mix = nn.Sequential(
            nn.Conv2d(16 + depth, 32, 3, padding=1),
            nn.GELU(),
            attend(32),
            nn.Conv2d(32, channels, 3, padding=1),
        )

    def forward(self, cover, bits):
        return self.mix(torch.cat([self.see(cover), bits], dim=1))


class Extractor(nn.Module):
    """The stego photo in grey levels, to a logit for each bit."""

    def __init__(self, channels, depth, attend):
        super().__init__()
        self.net = nn.Sequential(
            PixelConv(channels, 32), nn.GELU(), attend(32), nn.Conv2d(32, depth, 3, padding=1)
        )

    def forward(self, stego):
        return self.net(stego)
