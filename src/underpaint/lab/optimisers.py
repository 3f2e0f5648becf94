"""What makes training take minutes: orthogonalised updates and a whitened first layer."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from underpaint.lab.recipe import Recipe

_WARM_UP_STEPS = 50
_POLISH_RATE = 0.15
_MUON_TO_ADAM = 5
"""Muon's learning rate over that of the Adam which trains the biases, norms and attention."""


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised by five Newton-Schulz steps (Jordan et al., 2024).

    torch's own Muon takes only matrices; this one takes a convolution as (filters, the rest).
    """

    def __init__(self, weights: Iterable[Tensor], lr: float) -> None:
        super().__init__(weights, {"lr": lr, "momentum": 0.9, "decay": 0.01})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                average = self.state[weight].setdefault("average", torch.zeros_like(weight))
                average.lerp_(weight.grad, 1 - group["momentum"])
                update = weight.grad.lerp(average, group["momentum"]).flatten(1)
                update = update / (update.norm() + 1e-12)
                for _ in range(5):
                    gram = update @ update.T
                    update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
                weight.mul_(1 - group["lr"] * group["decay"])
                weight.sub_(update.view(weight.shape), alpha=group["lr"])


def make_optimisers(weights: list[nn.Parameter], recipe: Recipe) -> list[torch.optim.Optimizer]:
    rate = recipe.learning_rate
    if recipe.optimiser == "adam":
        optimisers: list[torch.optim.Optimizer] = [torch.optim.Adam(weights, rate, fused=True)]
    else:
        optimisers = [
            Muon([weight for weight in weights if weight.ndim == 4], rate),
            torch.optim.AdamW(
                [w for w in weights if w.ndim != 4], rate / _MUON_TO_ADAM, fused=True
            ),
        ]
    for optimiser in optimisers:
        optimiser.param_groups[0]["initial_lr"] = optimiser.param_groups[0]["lr"]
    return optimisers


def rate_factor(step: int, recipe: Recipe) -> float:
    """The share of the learning rate in force at a step."""
    if step >= recipe.steps:
        warm_up = min((step - recipe.steps + 1) / _WARM_UP_STEPS, 1)
        return _POLISH_RATE * warm_up * (recipe.all_steps - step) / recipe.polish_steps
    if recipe.schedule == "thirds":
        return 0.1 ** (3 * step // recipe.steps)
    return min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / recipe.steps) / 0.7)


class _Basis(nn.Module):
    basis: Tensor

    def __init__(self, basis: Tensor) -> None:
        super().__init__()
        self.register_buffer("basis", basis)

    def forward(self, weight: Tensor) -> Tensor:
        return (weight.flatten(1) @ self.basis).view(weight.shape)


def whiten(conv: nn.Conv2d, covers: Tensor, mse: float) -> None:
    """Learn ``conv`` in the basis that whitens 3x3 patches of covers, down to a tenth of ``mse``.

    A photo's quiet directions, where a message can live, are thousands of times weaker than its
    brightness. In this basis they learn as fast. The result is still a plain convolution.
    """
    patches = functional.unfold(covers / 127.5 - 1, 3).transpose(0, 1).flatten(1).double()
    powers, directions = torch.linalg.eigh(patches @ patches.T / patches.shape[1])
    basis = directions * (powers + 0.1 * mse / 127.5**2).rsqrt() @ directions.T
    parametrize.register_parametrization(conv, "weight", _Basis(basis.to(conv.weight)))
