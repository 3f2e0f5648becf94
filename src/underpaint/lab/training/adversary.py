"""A discriminator and its training."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from underpaint.lab.recipe import Recipe
from underpaint.lab.training.optimisers import adam
from underpaint.lab.training.team import Team


class Adversary:
    """Its network learns to score what is real low, and what the coders made high."""

    def __init__(self, network: nn.Module, recipe: Recipe, team: Team) -> None:
        self.network, self._recipe, self._team = network.to(team.device), recipe, team
        self._weights = [weight for weight in network.parameters() if weight.requires_grad]
        self.optimiser = adam(self._weights, recipe.discriminator_rate)

    def learn(self, real: Tensor, made: Tensor) -> None:
        of_real, of_made = self._scores(real, made)
        self.optimiser.zero_grad()
        torch.autograd.backward(self._cost(of_real) + self._cost(-of_made), inputs=self._weights)
        self._team.average([weight.grad for weight in self._weights if weight.grad is not None])
        self.optimiser.step()
        if clip := self._recipe.discriminator_clip:
            with torch.no_grad():
                torch._foreach_clamp_min_(tuple(self._weights), -clip)
                torch._foreach_clamp_max_(tuple(self._weights), clip)

    def loss(self, real: Tensor, made: Tensor) -> Tensor:
        """What the coders pay for being told apart."""
        return self._cost(self._scores(real, made)[1])

    def _scores(self, real: Tensor, made: Tensor) -> tuple[Tensor, ...]:
        # One batch for both: normalised apart, their difference would be normalised away.
        scores: Tensor = self.network(torch.cat([real, made]))
        return scores.chunk(2)

    def _cost(self, scores: Tensor) -> Tensor:
        logistic = self._recipe.discriminator_loss == "logistic"
        return (functional.softplus(scores) if logistic else scores).mean()
