"""From trained networks to a model file."""

import hashlib
import logging
import warnings
from pathlib import Path

import onnxscript  # noqa: F401  # The exporter needs it; better to learn that before training.
import torch
from torch import Tensor, nn

from underpaint.files import writing
from underpaint.lab.networks.blocks import PixelConv
from underpaint.lab.networks.catalogue import Coders
from underpaint.lab.training.data import Photos
from underpaint.lab.training.measure import discriminator_cost, measure
from underpaint.lab.training.rehearsal import blamed_on_plugins
from underpaint.lab.training.trainer import Trainer
from underpaint.models.card import Card
from underpaint.models.model import write_model


def export(trainer: Trainer, photos: Photos, output: Path, force: bool) -> Card:
    recipe, coders = trainer.recipe, finished(trainer)
    with blamed_on_plugins(recipe, "export"):
        generator = to_onnx(coders.generator, cover=recipe.channels, bits=recipe.depth)
        extractor = to_onnx(coders.extractor, stego=recipe.channels)
    measured = measure(coders.to(trainer.team.device), recipe, photos.held_out())
    if adversary := trainer.adversaries.get("photos"):
        measured |= discriminator_cost(adversary.network, recipe)
    card = Card(
        method="custom" if "method" in recipe.plugged else recipe.method,
        channels=recipe.channels,
        depth=recipe.depth,
        psnr=measured.pop("psnr"),
        extractor_sha256=hashlib.sha256(extractor).hexdigest(),
        recipe=recipe.published(),
        data=photos.description(),
        measured=measured | {"curve": trainer.history.curve()},
    )
    with writing(output, force=force) as file:
        write_model(file, card, generator, extractor)
    return card


def finished(trainer: Trainer) -> Coders:
    """A copy of the trained networks on the CPU, any change of basis folded into their weights."""
    weights = trainer.coders.state_dict()
    for name, part in trainer.coders.named_modules():
        if isinstance(part, PixelConv):
            weights[f"{name}.weight"] = part.weight
    with torch.random.fork_rng(devices=[]):
        copy = Coders(trainer.recipe)
    copy.load_state_dict({name: weights[name] for name in copy.state_dict()})
    return copy.eval()


# Large enough that no map shrinks to one pixel, which the exporter would take for a constant.
_EXAMPLE = (135, 202)


def to_onnx(
    network: nn.Module, example: tuple[int, int] = _EXAMPLE, **inputs: int | Tensor
) -> bytes:
    """A graph whose inputs have these names and numbers of planes, at any batch and size.

    An input of a fixed size is given as an example of it, for two tiles.
    """
    sizes = {0: "tiles", 2: "height", 3: "width"}
    shapes = {k: sizes if isinstance(v, int) else {0: "tiles"} for k, v in inputs.items()}
    examples = {
        k: torch.zeros(2, v, *example) if isinstance(v, int) else v for k, v in inputs.items()
    }
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                network,
                kwargs=examples,
                input_names=list(inputs),
                dynamic_shapes=shapes,
                opset_version=18,
                verbose=False,
            )
    finally:
        logger.setLevel(level)
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold stack traces, and so the paths of the machine that trained.
    graph = model.graph
    for part in (
        model,
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")  # type: ignore[attr-defined]
    serialised: bytes = model.SerializeToString()
    return serialised
