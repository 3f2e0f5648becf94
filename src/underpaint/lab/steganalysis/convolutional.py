"""Training a network to detect. Each cover shares a batch with its own stego photo."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from underpaint.lab.networks.srnet import SRNet
from underpaint.lab.networks.wisernet import WiserNet
from underpaint.lab.networks.xunet import XuNet
from underpaint.lab.networks.yenet import YeNet
from underpaint.lab.precision import best_device, has_bfloat16
from underpaint.photos.photo import Pixels
from underpaint.progress import Progress

SIDE = 64
"""It learns from crops of this size, and scores a photo by the mean over its tiles."""
NETWORKS: dict[str, Callable[[int], nn.Module]] = {
    "wisernet": WiserNet,
    "xunet": XuNet,
    "yenet": YeNet,
    "srnet": SRNet,
}

_PAIRS = 8
_RATE = 1e-3
_TILES_AT_ONCE = 64
_LEARNED = 0.6
"""The share of its own last training crops that a network must get right to have converged."""


class Detector:
    def __init__(
        self,
        name: str,
        covers: Sequence[Pixels],
        stegos: Sequence[Pixels],
        steps: int,
        seed: int,
        progress: Progress,
    ) -> None:
        self._device, rng = best_device(), np.random.default_rng(seed)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self._network = NETWORKS[name](covers[0].shape[2]).to(self._device)
        # The others meet raw grey levels in layers where bfloat16 would drown a change of one.
        self._lowered = name == "wisernet" and has_bfloat16(self._device)
        optimiser = torch.optim.AdamW(self._network.parameters(), _RATE, fused=True)
        right = []
        for step in range(steps):
            optimiser.param_groups[0]["lr"] = _RATE * min(
                (step + 1) / 20, 1, 2 * (1 - step / steps)
            )
            pairs = [
                _crop(covers[n], stegos[n], rng) for n in rng.integers(len(covers), size=_PAIRS)
            ]
            scores = self._run(np.stack(pairs, axis=1).reshape(2 * _PAIRS, SIDE, SIDE, -1))
            margins = torch.cat([-scores[:_PAIRS], scores[_PAIRS:]])
            optimiser.zero_grad()
            torch.autograd.backward(functional.softplus(-margins).mean())
            optimiser.step()
            right.append((margins > 0).float().mean())
            progress(f"Training {name}", step + 1, steps)
        self.converged = torch.stack(right[-max(1, steps // 5) :]).mean().item() > _LEARNED
        self._network.eval()

    @torch.no_grad()
    def scores(self, photos: Sequence[Pixels]) -> NDArray[np.float32]:
        found = []
        for pixels in photos:
            down, across = (size // SIDE for size in pixels.shape[:2])
            cut = pixels[: down * SIDE, : across * SIDE].reshape(down, SIDE, across, SIDE, -1)
            tiles = cut.swapaxes(1, 2).reshape(down * across, SIDE, SIDE, -1)
            parts = np.array_split(tiles, -(-len(tiles) // _TILES_AT_ONCE))
            found.append(torch.cat([self._run(part) for part in parts]).mean().item())
        return np.array(found, np.float32)

    def _run(self, tiles: Pixels) -> Tensor:
        planes = torch.tensor(tiles, device=self._device).movedim(-1, 1).float()
        with torch.autocast(self._device.type, torch.bfloat16, self._lowered):
            scores: Tensor = self._network(planes)
        return scores


def _crop(cover: Pixels, stego: Pixels, rng: np.random.Generator) -> Pixels:
    """Unturned, since a network's changes need not look the same every way up. On JPEG's grid."""
    top, left = (8 * rng.integers((size - SIDE) // 8 + 1) for size in cover.shape[:2])
    return np.stack([each[top : top + SIDE, left : left + SIDE] for each in (cover, stego)])
