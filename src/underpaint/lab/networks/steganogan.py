"""SteganoGAN (Zhang, Cuesta-Infante, Xu and Veeramachaneni, 2019).

Its dense encoder and decoder are `blocks.DenseNet` with no attention.
"""

import torch
from torch import Tensor, nn

from underpaint.lab.networks.blocks import (
    HALF_RANGE,
    WIDTH,
    Attend,
    PixelConv,
    block,
    centred,
    conv,
)
from underpaint.lab.precision import lowered


class PlainNet(nn.Module):
    """Three blocks and a convolution in a row: the residual encoder, and the basic decoder."""

    def __init__(self, channels: int, side: int, outputs: int, attend: Attend) -> None:
        super().__init__()
        self.first = block(PixelConv(channels), attend)
        self.rest = nn.Sequential(
            block(conv(WIDTH + side), attend), block(conv(WIDTH), attend), conv(WIDTH, outputs)
        )

    def forward(self, pixels: Tensor, *side: Tensor) -> Tensor:
        output: Tensor = self.rest(torch.cat([self.first(pixels), *map(lowered, side)], dim=1))
        return output.float()


class BasicEncoder(PlainNet):
    """It draws the whole stego photo, through a tanh."""

    def forward(self, pixels: Tensor, *side: Tensor) -> Tensor:
        return HALF_RANGE * (super().forward(pixels, *side).tanh() - centred(pixels))


class Critic(nn.Module):
    """AFHS-GAN's too. It does not pad."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        blocks = (block(nn.Conv2d(n, WIDTH, 3), nn.Identity) for n in (channels, WIDTH, WIDTH))
        self.net = nn.Sequential(*blocks, nn.Conv2d(WIDTH, 1, 3))

    def forward(self, pixels: Tensor) -> Tensor:
        scores: Tensor = self.net(centred(pixels))
        return scores.mean((1, 2, 3))
