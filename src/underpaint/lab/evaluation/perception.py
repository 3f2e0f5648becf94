"""The two measures that need a pretrained network, on a GPU if there is one."""

import math

import torch
from torch import Tensor

from underpaint.lab.precision import best_device, single_precision
from underpaint.lab.pretrained.inception import Inception
from underpaint.lab.pretrained.vgg import LEAST_SIDE, VggLoss
from underpaint.photos.photo import Photo

_BLOCK = 512


class Perception:
    def __init__(self, vgg: bool, inception: bool, remedy: str = "") -> None:
        self._device = best_device()
        with torch.random.fork_rng(devices=[]):
            self._vgg = VggLoss(remedy or "use --no-vgg").to(self._device) if vgg else None
            self._inception = (
                Inception(remedy or "use --no-inception").to(self._device) if inception else None
            )

    @torch.no_grad()
    def distance(self, cover: Photo, stego: Photo) -> float | None:
        """The VGG loss. To bound memory, a large photo is the mean of blocks."""
        if self._vgg is None or min(cover.pixels.shape[:2]) < LEAST_SIDE:
            return None
        down, across = (math.ceil(size / _BLOCK) for size in cover.pixels.shape[:2])
        blocks = (
            [
                b
                for row in self._planes(photo).tensor_split(down, 2)
                for b in row.tensor_split(across, 3)
            ]
            for photo in (cover, stego)
        )
        with single_precision(self._device):
            losses = [self._vgg(x.float(), s.float()) for x, s in zip(*blocks, strict=True)]
        return torch.stack(losses).mean().item()

    @torch.no_grad()
    def classes(self, photo: Photo) -> list[float]:
        """Inception v3's probabilities, if it is in use."""
        if self._inception is None:
            return []
        probabilities: list[float] = self._inception(self._planes(photo).float())[0].tolist()
        return probabilities

    def _planes(self, photo: Photo) -> Tensor:
        return torch.from_numpy(photo.pixels.copy()).to(self._device)[None].movedim(3, 1)
