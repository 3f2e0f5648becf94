from itertools import product

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.signal import convolve2d

from underpaint.analysis import srm
from underpaint.lab.networks import ut_gan
from underpaint.lab.networks.attention import ChannelAttention
from underpaint.lab.networks.catalogue import DISCRIMINATORS, Coders, discriminator
from underpaint.lab.networks.wisernet import WiserNet
from underpaint.lab.pretrained import read_weights, resnet
from underpaint.lab.pretrained.inception import Inception
from underpaint.lab.recipe import Recipe
from underpaint.lab.training.ladder import Ladder
from underpaint.lab.training.measure import cost

ESPRESSO = 967


def count(network):
    return sum(weights.numel() for weights in network.parameters())


def planes(path):
    return torch.tensor(np.asarray(Image.open(path))).permute(2, 0, 1)[None].float()


@pytest.mark.parametrize("depth", [1, 8])
@pytest.mark.parametrize(
    ("method", "generator", "extractor"),
    [
        ("chat-gan", (31_779, 603), (29_184, 865)),
        ("afhs-gan", (31_929, 603), (85_452, 865)),
        ("steganogan-basic", (20_451, 288), (19_584, 289)),
        ("steganogan-residual", (20_451, 288), (19_584, 289)),
        ("steganogan-dense", (31_395, 603), (28_800, 865)),
    ],
)
def test_the_parameter_counts(method, generator, extractor, depth):
    coders = Coders(Recipe(method=method, depth=depth))
    expected = [fixed + each * depth for fixed, each in (generator, extractor)]
    assert [count(coders.generator), count(coders.extractor)] == expected


@pytest.mark.parametrize(
    ("method", "parameters", "operations"),
    [("chat-gan", 62_431, 15.89), ("steganogan-dense", 61_663, 15.83), ("hidden", 737_795, 172.64)],
)
def test_the_cost_is_that_of_table_twelve(method, parameters, operations):
    """The paper adds four operations for each output of a layer, which is under 2%."""
    recipe = Recipe(method=method)
    found = cost(Coders(recipe).eval(), recipe)
    assert found["parameters"] == parameters
    assert 0.98 < found["flops_per_pixel"] / 2 * 16**2 / 1e6 / operations < 1


def test_abdh_learns_all_but_its_resnet(pretrained):
    coders = pretrained(Coders, Recipe(method="abdh"))
    learning = sum(weights.numel() for weights in coders.parameters() if weights.requires_grad)
    assert learning == 1_436_548
    # Its 26,560 batch-norm scales are folded into the convolutions.
    assert count(coders) - learning == 23_508_032 - 26_560


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("xunet", 15_177), ("yenet", 109_055), ("srnet", 4_777_601), ("critic", 19_873)],
)
def test_the_discriminators_sizes(name, parameters):
    assert count(discriminator(Recipe(discriminator=name))) == parameters


@pytest.mark.parametrize("name", [name for name, build in DISCRIMINATORS.items() if build])
@pytest.mark.parametrize(("channels", "side"), [(3, 16), (1, 40), (3, 256)])
def test_a_discriminator_gives_one_score_a_photo(name, channels, side):
    pixels = (128 + torch.randn(2, channels, side, side)).requires_grad_()
    scores = discriminator(Recipe(discriminator=name, channels=channels))(pixels)
    assert scores.shape == (2,)
    assert torch.autograd.grad(scores[0], pixels)[0].any()


def test_no_discriminator_is_built_where_none_is_wanted():
    assert discriminator(Recipe(discriminator="none")) is None
    assert discriminator(Recipe(adversarial_weight=0)) is None


def test_the_srm_kernels():
    kernels = srm.kernels()
    assert len(np.unique(kernels, axis=0)) == 30
    assert not kernels.sum((1, 2)).any()
    assert np.abs(kernels).sum() == 512
    assert (-kernels[:, 2, 2]).tolist() == [1] * 8 + [2] * 4 + [3] * 8 + [4] * 5 + [12] * 5
    assert not convolve2d(np.arange(81).reshape(9, 9) ** 2, srm.KV, "valid").any()


def test_attention_sits_after_the_blocks_named():
    recipe = Recipe(attention="chat", generator_attention=[1, 3], extractor_attention=[])
    coders = Coders(recipe)
    found = [name for name, part in coders.named_modules() if isinstance(part, ChannelAttention)]
    assert found == ["generator.net.first.3", "generator.net.rest.third.3"]


def test_the_residual_is_scaled_and_then_truncated():
    cover, bits = torch.zeros(2, 3, 8, 8), torch.randn(2, 1, 8, 8).sign()
    plain, scaled = (Coders(Recipe(residual_scale=n, truncation=2)).generator for n in (1, 100))
    scaled.load_state_dict(plain.state_dict())
    torch.testing.assert_close(scaled(cover, bits), (100 * plain(cover, bits)).clamp(-2, 2))


def test_hidden_carries_the_first_bits_of_each_patch_in_that_patch():
    coders = Coders(Recipe(method="hidden", patch=8, patch_bits=11, truncation=255)).eval()
    cover, bits = 255 * torch.rand(1, 3, 16, 24), torch.ones(1, 1, 16, 24)
    carried = torch.arange(64).view(8, 8).repeat(2, 3) < 11
    assert torch.equal(coders.extractor(cover)[0, 0] != 0, carried)
    assert torch.equal(coders.generator(cover, bits), coders.generator(cover, bits * carried))

    other = bits.clone()
    other[0, 0, 9, 18] = -1
    changed = (coders.generator(cover, bits) != coders.generator(cover, other)).any(1)[0]
    assert changed[8:, 16:].all()
    assert changed.sum() == 64


def test_inception_sees_the_espresso(examples, pretrained):
    probabilities = pretrained(Inception, "")(planes(examples / "photos/coffee.png"))[0]
    assert probabilities[ESPRESSO] > 0.8


def test_the_resnet_sees_the_espresso(examples, pretrained):
    maps = pretrained(resnet.ResNet50)(planes(examples / "photos/coffee.png")[:, :, ::2, ::2])
    weight, bias = read_weights(resnet.WEIGHTS, "", ["fc.weight", "fc.bias"]).values()
    assert (weight @ maps.mean((2, 3))[0] + bias).argmax() == ESPRESSO


@pytest.mark.parametrize(("channels", "depth"), [(1, 3), (3, 1), (3, 5), (3, 8)])
def test_the_ladder_has_its_power_and_neighbours_differ_in_one_bit(channels, depth):
    bits = torch.tensor(list(product((-1.0, 1.0), repeat=depth)))
    points = Ladder(channels, depth, 7).move(None, bits[:, :, None, None]).flatten(1)
    assert points.square().mean() == pytest.approx(7)
    distances = torch.cdist(points, points).fill_diagonal_(torch.inf)
    assert distances.min() > 0.1
    assert ((bits != bits[distances.argmin(1)]).sum(1) == 1).all()


@pytest.mark.parametrize(
    ("network", "count"), [(lambda: ut_gan.UNet(8), 4_095_088), (lambda: WiserNet(3), 4_663_284)]
)
def test_the_published_sizes_of_ut_gan_and_wisernet(network, count):
    assert sum(weight.numel() for weight in network().parameters()) == count


def test_the_double_tanh_is_a_soft_ternary_draw():
    changes = ut_gan.double_tanh(torch.tensor(0.4), torch.tensor([0.02, 0.15, 0.5, 0.85, 0.98]))
    assert changes.round(decimals=2).tolist() == [-1, -1, 0, 1, 1]
