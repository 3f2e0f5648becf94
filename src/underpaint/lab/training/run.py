"""What the training loop needs of any kind of run."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from underpaint.lab.recipe import Recipe
from underpaint.lab.training.history import Figures, History
from underpaint.lab.training.optimisers import rate_factor
from underpaint.lab.training.team import Team
from underpaint.models.card import Card


class Run(ABC):
    def __init__(self, recipe: Recipe, team: Team) -> None:
        self.recipe, self.team = recipe, team
        self.steps_done = 0
        self.history = History(recipe.all_steps, team.device)

    @abstractmethod
    def step(self) -> None:
        """Train on one batch. On a GPU this returns before the work is done."""

    @abstractmethod
    def status(self, figures: Figures) -> str: ...

    @abstractmethod
    def _networks(self) -> list[nn.Module]: ...

    @abstractmethod
    def _all_optimisers(self) -> list[torch.optim.Optimizer]: ...

    def _tensors(self) -> list[Tensor]:
        return [self.history.sums]

    def state(self) -> dict[str, Any]:
        return {
            "steps_done": self.steps_done,
            "tensors": self._tensors(),
            "networks": [network.state_dict() for network in self._networks()],
            "optimisers": [each.state_dict()["state"] for each in self._all_optimisers()],
        }

    def restore(self, state: dict[str, Any]) -> None:
        """From a state saved on any device, before the first step."""
        self.steps_done = state["steps_done"]
        for tensor, saved in zip(self._tensors(), state["tensors"], strict=True):
            tensor.copy_(saved)
        for network, saved in zip(self._networks(), state["networks"], strict=True):
            network.load_state_dict(saved)
        for optimiser, saved in zip(self._all_optimisers(), state["optimisers"], strict=True):
            optimiser.load_state_dict(optimiser.state_dict() | {"state": saved})


class SingleLossRun(Run):
    """One whose networks all learn from one loss, and which writes its own model."""

    _optimisers: dict[torch.optim.Optimizer, float]
    """Each with its full learning rate."""

    @abstractmethod
    def export(self, output: Path, force: bool) -> Card: ...

    def _learn(self, loss: Tensor, figures: list[Tensor]) -> None:
        """Ends the step."""
        for network in self._networks():
            network.zero_grad()
        torch.autograd.backward(loss)
        shared = [torch.stack(figures).detach()]
        for network in self._networks():
            shared += [w.grad for w in network.parameters() if w.grad is not None]
            shared += [b for name, b in network.named_buffers() if "running_" in name]
        self.team.average(shared)
        factor = rate_factor(self.steps_done, self.recipe)
        for optimiser, full_rate in self._optimisers.items():
            optimiser.param_groups[0]["lr"].fill_(full_rate * factor)
            optimiser.step()
        point = torch.tensor(self.history.point(self.steps_done), device=self.team.device)
        self.history.add(point, shared[0])
        self.steps_done += 1

    def _all_optimisers(self) -> list[torch.optim.Optimizer]:
        return list(self._optimisers)
