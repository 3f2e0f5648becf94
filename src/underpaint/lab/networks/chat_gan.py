"""CHAT-GAN's generator and extractor, which are dense networks, with phase inputs.

Tan et al., "Channel Attention Image Steganography With Generative Adversarial Networks", IEEE TNSE
9(2), 2022, Table I. The paper's own pair is `blocks.DenseNet` with attention and nothing else.
"""

from torch import Tensor, nn

from underpaint.lab.networks.blocks import Attend, DenseNet
from underpaint.lab.networks.lattice import Lattice


class PhaseGenerator(nn.Module):
    """Beside the bits, it sees each sample's phase and the move that the lattice would make."""

    def __init__(self, channels: int, depth: int, attend: Attend) -> None:
        super().__init__()
        self.lattice = Lattice(channels, depth)
        self.net = DenseNet(channels, depth + 3 * channels, channels, attend)

    def forward(self, cover: Tensor, bits: Tensor) -> Tensor:
        residual: Tensor = self.net(
            cover, bits, self.lattice(cover), self.lattice.move(cover, bits)
        )
        return residual


class PhaseExtractor(nn.Module):
    def __init__(self, channels: int, depth: int, attend: Attend) -> None:
        super().__init__()
        self.lattice = Lattice(channels, depth)
        self.net = DenseNet(channels, 2 * channels, depth, attend)

    def forward(self, stego: Tensor) -> Tensor:
        logits: Tensor = self.net(stego, self.lattice(stego))
        return logits
