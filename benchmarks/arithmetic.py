"""How much of the processor's float32 matrix-multiply peak a network's fill reaches."""

import math
import os
import zipfile
from pathlib import Path

import numpy as np
import onnx
from PIL import Image

from benchmarks.common import best_seconds
from underpaint import parallel
from underpaint.embedding.network.tiles import TILE
from underpaint.models.model import shipped_models

CONVOLUTIONS, PRODUCTS = {"Conv"}, {"MatMul", "Gemm"}


def peak(side: int = 2048) -> float:
    """Multiply-adds a second, by NumPy's BLAS on all cores."""
    left, right, product = np.random.default_rng(0).random((3, side, side), np.float32)
    return side**3 / best_seconds(lambda: np.matmul(left, right, out=product), 10)


def multiply_adds(graph: bytes, **inputs: np.ndarray) -> int:
    """Of the convolutions and matrix products. Running the graph gives every stride its due."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    model = onnx.load_from_string(graph)
    nodes = [node for node in model.graph.node if node.op_type in CONVOLUTIONS | PRODUCTS]
    operands = [(*node.input[:2], node.output[0]) for node in nodes]
    names = sorted({name for each in operands for name in each})
    model.graph.ClearField("output")
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    tensors = dict(zip(names, session.run(names, inputs), strict=True))
    return sum(
        _of(node, *map(tensors.get, each)) for node, each in zip(nodes, operands, strict=True)
    )


def _of(node: onnx.NodeProto, given: np.ndarray, weights: np.ndarray, output: np.ndarray) -> int:
    if node.op_type in CONVOLUTIONS:
        return output.size * weights[0].size
    transposed = any(each.name == "transA" and each.i for each in node.attribute)
    return output.size * given.shape[0 if transposed else -1]


def shares_of_peak(cover: Path, filled: dict) -> dict:
    """For a row of `speed.measure`. Only what a fill cannot do without is counted as work.

    That is the generator and the extractor once a tile in hiding, which reads the message back, and
    the extractor once in revealing. The networks' own share is timed with nothing around them.
    """
    [model] = (model for model in shipped_models() if model.name == filled["model"])
    rng = np.random.default_rng(0)
    tile = rng.integers(256, size=(1, model.card.channels, TILE, TILE)).astype(np.float32)
    bits = rng.choice(np.float32([-1, 1]), (1, model.card.depth, TILE, TILE))
    with zipfile.ZipFile(model.path) as archive:
        generator = multiply_adds(archive.read("generator.onnx"), cover=tile, bits=bits)
        extractor = multiply_adds(archive.read("extractor.onnx"), stego=tile)
    with Image.open(cover) as image:
        tiles = math.prod(image.size) / TILE**2

    def both(_: int) -> None:
        model.generate(tile, bits)
        model.extract(tile)

    sample = 32 * parallel.cores()
    alone = best_seconds(lambda: list(parallel.each(both, sample)), 5) / sample
    most = peak()
    return {
        "generator_multiply_adds_a_tile": generator,
        "extractor_multiply_adds_a_tile": extractor,
        "peak_gflops": round(2 * most / 1e9, 1),
        "hide_share_of_peak": tiles * (generator + extractor) / filled["hide_seconds"] / most,
        "reveal_share_of_peak": tiles * extractor / filled["reveal_seconds"] / most,
        "networks_share_of_peak": (generator + extractor) / alone / most,
    }
