import numpy as np
import pytest
import torch
from scipy.signal import convolve2d

from underpaint.lab.chat_gan import ChannelAttention, Extractor, Generator
from underpaint.lab.lattice import Lattice
from underpaint.lab.xunet import KV, XuNet


def count(network):
    return sum(weights.numel() for weights in network.parameters())


@pytest.mark.parametrize(
    ("depth", "generator", "extractor"), [(1, 32_382, 30_049), (2, 32_985, 30_914)]
)
def test_the_papers_parameter_counts(depth, generator, extractor):
    assert (count(Generator(3, depth, 10)), count(Extractor(3, depth))) == (generator, extractor)


def test_the_discriminator_has_the_papers_size_and_filter():
    assert count(XuNet(3)) == 15_177
    assert XuNet(3)(torch.zeros(2, 3, 40, 40)).shape == (2,)
    assert not convolve2d(np.arange(81).reshape(9, 9) ** 2, KV, "valid").any()


def test_attention_is_equation_five(rng):
    attention, features = ChannelAttention(32), rng.normal(size=(32, 5, 7)).astype(np.float32)
    w1, w2 = (weights.detach().numpy() for weights in attention.parameters())
    total = sum(w2 @ np.maximum(w1 @ f, 0) for f in (features.mean((1, 2)), features.max((1, 2))))
    expected = features / (1 + np.exp(-total))[:, None, None]
    np.testing.assert_allclose(attention(torch.tensor(features)[None]).detach()[0], expected, 1e-5)


def test_the_residual_is_truncated():
    residual = Generator(3, 1, truncation=2)(
        torch.zeros(2, 3, 8, 8), 1000 * torch.randn(2, 1, 8, 8)
    )
    assert (residual.min(), residual.max()) == (-2, 2)


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_the_lattice_takes_the_nearest_value_that_spells_the_bits(depth):
    values = np.arange(256)
    phases = (values + 1) % max(4, 2**depth) // (2 if depth == 1 else 1)
    for symbol in range(2**depth):
        gray = f"{symbol ^ symbol >> 1:0{depth}b}"
        bits = torch.tensor([2.0 * int(bit) - 1 for bit in gray]).view(1, -1, 1, 1)
        move = Lattice(1, depth).move(
            torch.arange(256.0).view(1, 1, 1, -1), bits.expand(1, -1, 1, 256)
        )
        move = move.flatten().int().numpy()
        allowed = values[phases == symbol]
        assert np.isin(values + move, allowed).all()
        assert np.array_equal(abs(move), abs(values[:, None] - allowed).min(1))
