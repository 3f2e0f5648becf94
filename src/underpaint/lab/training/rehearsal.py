"""Finding what is wrong with a recipe's networks before any photo is read."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from underpaint.errors import UnderpaintError, UsageError
from underpaint.lab.networks import catalogue
from underpaint.lab.recipe import Recipe

_ODD_TILE = (37, 50)


def rehearse(recipe: Recipe) -> None:
    """Build them. A user's own must also run on a tile of odd size, as they will in `hide`."""
    with torch.random.fork_rng(devices=[]), torch.no_grad(), blamed_on_plugins(recipe, "run"):
        coders, discriminator = catalogue.Coders(recipe), catalogue.discriminator(recipe)
        if not recipe.plugged:
            return
        cover, bits = (torch.rand(2, n, *_ODD_TILE) for n in (recipe.channels, recipe.depth))
        outputs = [
            ("generator", coders.generator(cover, bits), cover.shape),
            ("extractor", coders.extractor(cover), bits.shape),
        ]
        if discriminator is not None:
            crops = torch.rand(2, recipe.channels, recipe.crop, recipe.crop)
            outputs.append(("discriminator", discriminator(crops), crops.shape[:1]))
        for name, output, shape in outputs:
            if output.shape != shape:
                raise ValueError(f"the {name} gave the shape {[*output.shape]}, not {[*shape]}")


@contextmanager
def blamed_on_plugins(recipe: Recipe, action: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The user's code may fail in any way.
        if isinstance(error, UnderpaintError) or not recipe.plugged:
            raise
        keys = " or ".join(map(repr, recipe.plugged))
        cause = f"{type(error).__name__}: {error}"
        raise UsageError(f"cannot {action} the recipe's {keys}: {cause}") from error
