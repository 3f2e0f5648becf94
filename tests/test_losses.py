"""The losses, the noise layers and the optimiser, against references."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dctn, idctn
from scipy.ndimage import gaussian_filter
from skimage.color import rgb2yuv, yuv2rgb

from underpaint.lab.recipe import Recipe
from underpaint.lab.training import losses, noise
from underpaint.lab.training.optimisers import Muon


@pytest.fixture
def crops(colour, rng):
    """Stego, cover and chance. No sample of the stego equals the cover's, or another of its own."""
    cover = torch.tensor(colour[:64, :64]).permute(2, 0, 1)[None].float()
    stego = cover + torch.tensor(rng.uniform(0.1, 0.9, cover.shape)).float()
    return stego, cover, torch.tensor(rng.random((1, 1, 64, 64))).float()


@given(st.integers(16, 70), st.integers(16, 70))
def test_the_low_frequency_loss_is_the_lowest_bands_share_of_the_mse(height, width):
    residual = np.random.default_rng(height).normal(1, 1, (2, 3, height, width))
    band = dctn(residual, axes=(2, 3), norm="ortho")[:, :, : height // 7, : width // 7]
    found = losses.low_frequency_error(torch.tensor(residual).float())
    assert found == pytest.approx(np.square(band).sum() / residual.size, 1e-4)


def test_the_message_losses(rng):
    logits, ones = rng.normal(size=100), rng.integers(2, size=100)
    arguments = torch.tensor(logits), torch.tensor(2.0 * ones - 1)
    p = 1 / (1 + np.exp(-logits))
    bits = -np.log2(np.where(ones, p, 1 - p)).mean()
    assert losses.message_loss(*arguments, Recipe()) == pytest.approx(bits)
    squared = np.square(logits / 4 + 0.5 - ones).mean()
    assert losses.message_loss(*arguments, Recipe(message_loss="squared")) == pytest.approx(squared)


def test_blur(crops):
    expected = gaussian_filter(crops[0].numpy(), 2, axes=(2, 3), mode="nearest", truncate=3)
    np.testing.assert_allclose(noise.blur(*crops), expected, atol=1e-3)


@pytest.mark.parametrize(("layer", "squares"), [(noise.dropout, False), (noise.cropout, True)])
def test_three_tenths_are_kept_and_the_rest_is_the_cover(crops, layer, squares):
    noisy, (stego, cover, _) = layer(*crops), crops
    kept = (noisy == stego).all(1)[0]
    assert (noisy == cover).all(1)[0].equal(~kept)
    assert kept.float().mean() == pytest.approx(0.3, abs=0.02)
    assert (kept.any(0).sum() * kept.any(1).sum() == kept.sum()) == squares


def test_a_crop_is_one_small_square_of_the_stego(crops):
    noisy, stego = noise.crop(*crops)[0, 0], crops[0][0, 0]
    [[top, left]] = (stego == noisy[0, 0]).nonzero()
    assert torch.equal(noisy, stego[top : top + 12, left : left + 12].repeat(6, 6)[:64, :64])


def blocks_of(pixels):
    yuv = rgb2yuv(pixels[0].permute(1, 2, 0).double().numpy())
    return dctn(yuv.reshape(8, 8, 8, 8, 3), axes=(1, 3), norm="ortho")


def test_the_jpeg_mask(crops):
    blocks = blocks_of(crops[0])
    for channel, kept in enumerate((5, 3, 3)):
        blocks[:, kept:, :, :, channel] = blocks[:, :, :, kept:, channel] = 0
    expected = yuv2rgb(idctn(blocks, axes=(1, 3), norm="ortho").reshape(64, 64, 3))
    np.testing.assert_allclose(noise.jpeg_mask(*crops)[0].permute(1, 2, 0), expected, atol=0.02)


def test_jpeg_drop_takes_fine_coefficients_more_often(crops):
    before, after = blocks_of(crops[0]), blocks_of(noise.jpeg_drop(*crops))
    dropped = np.abs(after - before) > 0.03
    assert np.abs(after[dropped]).max() < 0.03
    share = dropped[..., 0].mean((0, 2))
    assert share[0, 0] == 0 < share[1, 1] < share[4, 4] < share[7, 7]


def test_muon_steps_along_the_gradients_orthogonal_factor(rng):
    shapes = [(8, 4, 3, 3), (8, 20, 1, 1), (3, 8, 3, 3)]
    weights = [torch.nn.Parameter(torch.zeros(shape)) for shape in shapes]
    for weight in weights:
        weight.grad = torch.tensor(rng.normal(size=weight.shape)).float()
    Muon(weights, 0.5).step()
    for weight in weights:
        u, _, vt = np.linalg.svd(weight.grad.flatten(1).numpy(), full_matrices=False)
        inner = u.T @ weight.detach().flatten(1).numpy() @ vt.T / -0.5
        # Five Newton-Schulz steps leave each singular value near 1, not at it.
        np.testing.assert_allclose(inner, np.diag(inner.diagonal()), atol=1e-4)
        np.testing.assert_allclose(inner.diagonal(), 1, atol=0.35)
