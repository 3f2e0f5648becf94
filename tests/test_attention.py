"""Each module against its formula, written out in NumPy."""

import numpy as np
import pytest
import torch
from scipy.fft import dctn
from scipy.special import expit

from underpaint.lab.networks.catalogue import ATTENTION

FCA_ROWS = [0, 0, 6, 0, 0, 1, 1, 4, 5, 1, 3, 0, 0, 0, 3, 2]
FCA_COLUMNS = [0, 1, 0, 5, 2, 0, 2, 0, 0, 6, 0, 4, 6, 3, 5, 2]


def mlp(weights, squeezed):
    return weights["mlp.2.weight"] @ np.maximum(weights["mlp.0.weight"] @ squeezed, 0)


def bands(x):
    down, across = (np.arange(7) * (size // 7) for size in x.shape[1:])
    coefficients = dctn(x, axes=(1, 2), norm="ortho")[:, down][:, :, across]
    coefficients[:, 0, 0] = x.mean((1, 2))
    return coefficients


def gsop(w, x):
    def normed(values, name):
        deviation = np.sqrt(w[f"{name}.running_var"] + 1e-5)
        standard = (values.T - w[f"{name}.running_mean"]) / deviation
        return (standard * w[f"{name}.weight"] + w[f"{name}.bias"]).T

    maps = w["project.1.weight"][:, :, 0, 0] @ np.maximum(x, 0).reshape(32, -1)
    maps = np.maximum(normed(maps + w["project.1.bias"][:, None], "project.2"), 0)
    covariance = normed(np.cov(maps, bias=True), "row_norm")
    rows = np.concatenate(
        [row @ each for row, each in zip(covariance, w["row_weights"], strict=True)]
    )
    return w["last.weight"] @ (rows + w["row_offsets"]) + w["last.bias"]


FORMULAS = {
    "chat": lambda w, x: mlp(w, x.mean((1, 2))) + mlp(w, x.max((1, 2))),
    "se": lambda w, x: mlp(w, x.mean((1, 2))),
    "eca": lambda w, x: np.correlate(x.mean((1, 2)), w["conv.weight"].ravel(), "same"),
    "gsop": gsop,
    "fca": lambda w, x: mlp(w, bands(x)[range(32), *np.repeat([FCA_ROWS, FCA_COLUMNS], 2, 1)]),
    "afca": lambda w, x: mlp(
        w, np.maximum(bands(x).reshape(32, 49) @ w["frequency_weights"] + w["offset"], 0)
    ),
}


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("size", [(14, 21), (27, 64)])
def test_a_module_is_its_formula(name, size, rng):
    module = ATTENTION[name](32).eval()
    for weights in module.parameters():
        weights.data = torch.tensor(rng.uniform(-0.1, 0.3, weights.shape), dtype=torch.float32)
    if name == "gsop":
        module.last.weight.data /= 1000
    weights = {key: value.numpy() for key, value in module.state_dict().items()}
    features = rng.normal(rng.uniform(0, 4, (2, 32, 1, 1)), 1, (2, 32, *size)).astype(np.float32)
    gates = np.array([expit(FORMULAS[name](weights, x)) for x in features])
    assert 0.01 < gates.std() < 0.4
    found = module(torch.tensor(features)).detach()
    np.testing.assert_allclose(found, features * gates[:, :, None, None], 1e-4)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("none", 0),
        ("chat", 128),
        ("se", 128),
        ("eca", 3),
        ("gsop", 87_200),
        ("fca", 128),
        ("afca", 178),
    ],
)
def test_its_size(name, parameters):
    assert sum(weights.numel() for weights in ATTENTION[name](32).parameters()) == parameters
