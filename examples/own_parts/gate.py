"""An attention module of one's own. It is built with a block's width, and keeps the shape."""

from torch import nn


class DeviationGate(nn.Module):
    """Gates each channel by how much the channels vary."""

    def __init__(self, width):
        super().__init__()
        self.mix = nn.Linear(width, width)

    def forward(self, features):
        return features * self.mix(features.std((2, 3))).sigmoid()[:, :, None, None]
