"""AFHS-GAN's decoder. Its encoder is `blocks.DenseNet` with an AFcaNet after each block.

Zhang, Li, Li, Lu and Zuo, "A High-Capacity Steganography Algorithm Based on Adaptive Frequency
Channel Attention Networks", Sensors 22(20), 2022, section 2.3. The wiring is a reconstruction.
"""

from torch import Tensor, nn

from underpaint.lab.networks.blocks import WIDTH, Attend, DenseStage, PixelConv, block, conv


class DoubleDenseDecoder(nn.Sequential):
    """Six blocks: one that reads the pixels, and two dense stages with one between them."""

    def __init__(self, channels: int, depth: int, attend: Attend) -> None:
        super().__init__(
            block(PixelConv(channels), attend),
            DenseStage(0, attend),
            block(conv(3 * WIDTH), attend),
            DenseStage(0, attend),
            conv(3 * WIDTH, depth),
        )

    def forward(self, stego: Tensor) -> Tensor:
        logits: Tensor = super().forward(stego)  # type: ignore[no-untyped-call]
        return logits.float()
