"""What makes training take minutes: orthogonalised updates and a whitened first layer."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize
from torch.nn.utils.rnn import pad_sequence

from underpaint.lab.networks.blocks import HALF_RANGE, centred
from underpaint.lab.recipe import Recipe

_WARM_UP_STEPS = 50
_POLISH_RATE = 0.15
_MOMENTUM = 0.9
_DECAY = 0.01
_WIDTH_STEP = 1024
_MUON_TO_ADAM = 5
"""Muon's learning rate over that of the Adam which trains the biases, norms and attention."""


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised by five Newton-Schulz steps (Jordan et al., 2024).

    torch's own Muon takes only matrices; this one takes a convolution as (filters, the rest).
    """

    def __init__(self, weights: list[nn.Parameter], lr: float) -> None:
        super().__init__(weights, {"lr": weights[0].new_tensor(lr)})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        [group] = self.param_groups
        alike = defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                alike[len(weight), weight[0].numel() // _WIDTH_STEP].append(weight)
                if not self.state[weight]:
                    self.state[weight]["average"] = torch.zeros_like(weight)
        for weights in alike.values():
            gradients = [weight.grad for weight in weights]
            averages = [self.state[weight]["average"] for weight in weights]
            torch._foreach_lerp_(averages, gradients, 1 - _MOMENTUM)
            updates = _orthogonalised(torch._foreach_lerp(gradients, averages, _MOMENTUM))
            torch._foreach_mul_(weights, 1 - group["lr"] * _DECAY)
            for weight, update in zip(weights, updates, strict=True):
                weight.addcmul_(update, group["lr"], value=-1)


def _orthogonalised(updates: Sequence[Tensor]) -> list[Tensor]:
    """All at once. Padding them to one width with zeros changes nothing."""
    x = pad_sequence([update.flatten(1).T for update in updates], batch_first=True)
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x.mT @ x
        x = x.baddbmm(x, gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), beta=3.4445)
    return [done[: u[0].numel()].T.reshape(u.shape) for done, u in zip(x, updates, strict=True)]


def adam(weights: list[nn.Parameter], lr: float, decay: float = 0) -> torch.optim.Optimizer:
    """Like `Muon`, it keeps its rate in a tensor, which a recorded step can change."""
    rate = weights[0].new_tensor(lr)
    return torch.optim.AdamW(weights, rate, weight_decay=decay, fused=True, capturable=rate.is_cuda)


def make_optimisers(
    weights: list[nn.Parameter], recipe: Recipe
) -> dict[torch.optim.Optimizer, float]:
    """Each with its full learning rate."""
    rate = recipe.learning_rate
    if recipe.optimiser == "adam":
        return {adam(weights, rate): rate}
    optimisers: dict[torch.optim.Optimizer, float] = {}
    if kernels := [weight for weight in weights if weight.ndim == 4]:
        optimisers[Muon(kernels, rate)] = rate
    if others := [weight for weight in weights if weight.ndim != 4]:
        optimisers[adam(others, rate, _DECAY)] = rate / _MUON_TO_ADAM
    return optimisers


def rate_factor(step: int, recipe: Recipe) -> float:
    """The share of the learning rate in force at a step."""
    if step >= recipe.steps:
        warm_up = min((step - recipe.steps + 1) / _WARM_UP_STEPS, 1)
        return _POLISH_RATE * warm_up * (recipe.all_steps - step) / recipe.polish_steps
    if recipe.schedule == "constant":
        return 1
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
    """Learn ``conv`` in the basis that whitens the patches of covers, down to a tenth of ``mse``.

    A photo's quiet directions, where a message can live, are thousands of times weaker than its
    brightness. In this basis they learn as fast. The result is still a plain convolution.
    """
    patches = (
        functional.unfold(centred(covers), conv.kernel_size).transpose(0, 1).flatten(1).double()
    )
    powers, directions = torch.linalg.eigh(patches @ patches.T / patches.shape[1])
    basis = directions * (powers + 0.1 * mse / HALF_RANGE**2).rsqrt() @ directions.T
    parametrize.register_parametrization(conv, "weight", _Basis(basis.to(conv.weight)))
