"""The arithmetic behind the benchmarks' figures."""

import numpy as np
import onnx
import pytest

from benchmarks.arithmetic import multiply_adds
from benchmarks.limits import at_best, physical_limit


@pytest.mark.parametrize(("psnr", "bpp"), [(46.42, 7.0), (36.93, 11.7)])
def test_the_physical_limit(psnr, bpp):
    assert physical_limit(psnr) == pytest.approx(bpp, abs=0.05)


def test_what_the_papers_accuracy_allows():
    assert at_best(5, 0.9236) == pytest.approx(3.053, abs=0.001)


def test_multiply_adds_allow_for_strides_and_pooling():
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["": 18]>
        small (float[1, 3, H, W] x, float[8, 3, 3, 3] kernels, float[8, 2] matrix) => (float y) {
            halved = Conv <strides = [2, 2], pads = [1, 1, 1, 1]> (x, kernels)
            pooled = GlobalAveragePool (halved)
            flat = Flatten (pooled)
            y = MatMul (flat, matrix)
        }
    """)
    shapes = {"x": (1, 3, 64, 64), "kernels": (8, 3, 3, 3), "matrix": (8, 2)}
    inputs = {name: np.ones(shape, np.float32) for name, shape in shapes.items()}
    assert multiply_adds(model.SerializeToString(), **inputs) == 32 * 32 * 8 * 27 + 8 * 2
