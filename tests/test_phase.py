"""`chat-gan-phase`: its lattice code, and what its networks add."""

from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from skimage.metrics import structural_similarity

import underpaint
from underpaint.codes.lattice import LATTICES
from underpaint.embedding.network.phase import planning
from underpaint.lab.training import losses
from underpaint.models.model import Model

NEAR_EDGES = st.sampled_from([0, 1, 2, 5, 128, 251, 254, 255])


def dissimilarity(cover, stego):
    return 1 - structural_similarity(
        cover, np.asarray(stego), channel_axis=2, gaussian_weights=True, use_sample_covariance=False
    )


def every_move(pixel, level, tie):
    """One for each symbol, with the samples that it leads to."""
    lattice, symbols = LATTICES[len(pixel)], np.arange(2**level)
    samples = np.tile(np.uint8(pixel)[None, :, None], len(symbols))
    bits = (symbols >> np.arange(lattice.depth)[:, None] & 1).astype(np.uint8)[None]
    levels, ties = np.full((1, len(symbols)), level, np.uint8), np.full(len(symbols), tie, np.int8)
    moves = lattice.moves(samples, bits, levels, ties)[0].astype(int)
    return moves, samples[0] + moves


@settings(max_examples=40)
@given(st.sampled_from([1, 3]), st.data())
def test_a_move_is_the_least_that_spells_the_bits(channels, data):
    lattice = LATTICES[channels]
    pixel = np.array([data.draw(NEAR_EDGES) for _ in range(channels)])
    level, tie = data.draw(st.integers(0, lattice.depth)), data.draw(st.sampled_from([-1, 1]))
    moves, moved = every_move(pixel, level, tie)
    assert np.array_equal(lattice.weights @ moved % 2**level, np.arange(2**level))

    near = [np.arange(max(value - 32, 0), min(value + 33, 256)) for value in pixel]
    others = np.reshape(np.meshgrid(*near), (channels, -1))
    least = np.full(2**level, np.inf)
    errors = np.square(others - pixel[:, None]).sum(0)
    np.minimum.at(least, lattice.weights @ others % 2**level, errors)
    assert np.array_equal(np.square(moves).sum(0), least)


@pytest.mark.parametrize("channels", [1, 3])
def test_every_corner_takes_every_symbol(channels):
    lattice = LATTICES[channels]
    corners = product((0, 255), repeat=channels)
    for corner, level in product(corners, range(lattice.depth + 1)):
        _, moved = every_move(corner, level, 1)
        assert np.array_equal(lattice.weights @ moved % 2**level, np.arange(2**level))
        assert np.array_equal(moved, moved.clip(0, 255))


def test_the_colour_lattice_is_near_the_best_that_one_pixel_allows():
    errors = np.sort(np.square(np.indices((25,) * 3) - 12).sum(0), axis=None)
    shares = [
        cost / errors[: 2**level].mean() for level, cost in list(enumerate(LATTICES[3].costs()))[1:]
    ]
    assert [level for level, share in enumerate(shares, 1) if not 1 <= share < 1.11] == [5]


def test_the_weights_foretell_the_loss_of_ssim(colour, rng):
    cover = colour.clip(1, 254)
    noisy = (cover + rng.choice([-1, 1], cover.shape)).astype(np.uint8)
    weights = losses.ssim_weights(torch.tensor(cover).permute(2, 0, 1)[None].float())
    foretold = weights[..., 5:-5, 5:-5].mean().item() / (0.03 * 255) ** 2
    assert dissimilarity(cover, noisy) == pytest.approx(foretold, rel=0.1)


def test_the_networks_halve_what_lsb_loses_of_ssim(examples, rng, monkeypatch):
    colour = np.asarray(Image.open(examples / "photos/rocket.jpg"))[200:392, :256]
    data = rng.bytes(3 * colour[..., 0].size // 8)

    def lost(method):
        return dissimilarity(
            colour, underpaint.hide(colour, data, password=None, method=method).image
        )

    placed = lost("chat-gan-phase")
    assert placed < 0.5 * lost("lsb")
    monkeypatch.setattr(planning, "CARES", ())
    assert placed < 0.85 * lost("chat-gan-phase")


def test_a_sky_gets_the_even_lattice(rng, monkeypatch):
    sky, data = np.full((128, 128, 3), (90, 140, 200), np.uint8), rng.bytes(7000)
    stego = underpaint.hide(sky, data, password=None, method="chat-gan-phase")
    monkeypatch.delattr(Model, "estimates")
    assert underpaint.reveal(stego).data == data


@pytest.mark.parametrize("bpp", [1.3, 3, 4.6])
def test_a_placed_message_outlives_paint(colour, rng, bpp):
    data = rng.bytes(int(bpp * colour[..., 0].size / 8))
    stego = np.array(underpaint.hide(colour, data, password=None, method="chat-gan-phase").image)
    stego[53:74, 47:68] = rng.integers(256, size=(21, 21, 3))
    assert underpaint.reveal(stego).data == data


def test_so_does_one_in_a_photo_too_large_to_survey_whole(examples, rng):
    cover = np.tile(np.asarray(Image.open(examples / "photos/rocket.jpg")), (2, 2, 1))
    data = rng.bytes(underpaint.capacity(cover, method="chat-gan-phase").bytes // 2)
    stego = np.array(underpaint.hide(cover, data, password=None, method="chat-gan-phase").image)
    side = int(0.1 * stego[..., 0].size ** 0.5)
    stego[30 : 30 + side, 40 : 40 + side] = rng.integers(256, size=(side, side, 3))
    assert underpaint.reveal(stego).data == data


def test_a_short_run_learns_to_place_a_message(run, examples, colour, rng, tmp_path):
    (tmp_path / "short.toml").write_text('base = "fast-phase"\nsteps = 80\nbatch = 6\ncrop = 32')
    told = run("train", "short.toml", examples / "photos", "-o", model := tmp_path / "mine.model")
    assert b"of the load" in told.stderr
    card = Model(model).card
    assert 0.8 < card.measured["information_bound_bpp"] / card.measured["load_bpp"] < 1

    halves = np.full((1, 3, 37, 64), 128, np.float32)
    halves[..., 32:] += rng.normal(0, 20, (37, 32))
    loads = Model(model).loads(halves, np.float32([6, 0.7]).reshape(1, 2, 1, 1))
    assert loads[..., 10:].mean() > loads[..., :6].mean() + 0.4

    stego = underpaint.hide(colour, data := rng.bytes(15_000), password=None, model=model)
    assert underpaint.reveal(stego, model=model).data == data
