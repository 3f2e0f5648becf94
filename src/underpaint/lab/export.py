"""From torch networks to the ONNX graphs of a model file."""

import logging
import warnings
from typing import TypeVar

import onnxscript  # noqa: F401  # The exporter needs it; better to learn that before training.
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

Network = TypeVar("Network", bound=nn.Module)


def finished(trained: nn.Module, blank: Network) -> Network:
    """``blank`` with the trained weights, on the CPU, any change of basis folded into them."""
    weights = trained.state_dict()
    for name, part in trained.named_modules():
        if parametrize.is_parametrized(part):
            weights[f"{name}.weight"] = part.weight
    blank.load_state_dict({name: weights[name] for name in blank.state_dict()})
    return blank.eval()


def to_onnx(network: nn.Module, **planes: int) -> bytes:
    """A graph whose inputs have these names and numbers of planes, at any batch and size."""
    sizes = {
        axis: torch.export.Dim(name) for axis, name in ((0, "tiles"), (2, "height"), (3, "width"))
    }
    examples: dict[str, Tensor] = {name: torch.zeros(2, n, 24, 40) for name, n in planes.items()}
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                network,
                kwargs=examples,
                input_names=list(planes),
                dynamic_shapes=dict.fromkeys(planes, sizes),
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
