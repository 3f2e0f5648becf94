"""The costs, against conseal's."""

import conseal
import numpy as np
import pytest
from conseal.hill import _costmap as hill_reference
from conseal.juniward import _costmap as uniward_reference
from PIL import Image

from underpaint.codes import simulator
from underpaint.embedding.costs import hill, mipod, uniward, ut_gan
from underpaint.embedding.syndrome.canvas import PixelCanvas
from underpaint.embedding.syndrome.pricing import Pricing, least_power
from underpaint.models.model import shipped_cost_model
from underpaint.photos.jpeg.cover import read_coefficients
from underpaint.photos.reading import read_photo

pytestmark = pytest.mark.filterwarnings("ignore:invalid variance in flat areas")


@pytest.fixture(params=["photo", "half flat", "narrow"])
def plane(request, grey):
    flat = np.where(np.arange(grey.shape[1]) < 99, 200, grey).astype(np.uint8)
    return {"photo": grey, "half flat": flat, "narrow": grey[:, :17]}[request.param]


def test_hill(plane):
    np.testing.assert_allclose(hill.costs(plane), hill_reference.compute_cost(plane), rtol=1e-5)


def test_mipod(plane):
    np.testing.assert_allclose(
        mipod.information(plane), conseal.mipod.compute_cost(plane), rtol=1e-4
    )


def test_mipods_chances_of_a_change(grey):
    canvas = PixelCanvas(read_photo(grey[:180, :180]))
    pricing = Pricing(canvas, mipod.information, least_power)
    (theirs, _), _ = conseal.mipod.probability(grey[:180, :180], 0.4)
    np.testing.assert_allclose(
        pricing.tariff(0.4).chances[pricing.levels], theirs.ravel(), atol=2e-3
    )


def test_j_uniward(examples):
    jpeg = read_coefficients(read_photo(examples / "photos/rocket.jpg")).cropped(99, 199, 200)
    centred = conseal.juniward.Implementation.JUNIWARD_FIX_OFF_BY_ONE
    for component, steps in enumerate(jpeg.steps):
        samples = jpeg.samples(component)
        theirs = uniward_reference.compute_cost(samples + 128.0, steps, implementation=centred)
        np.testing.assert_allclose(uniward.costs(samples, steps), theirs, rtol=2e-3)


def test_acmp_gathers_the_colours_changes_into_the_same_pixels(colour):
    canvas = PixelCanvas(read_photo(colour))

    def together(amplified):
        tariff = Pricing(canvas, hill.costs, amplified=amplified).tariff(1 / 3)
        costs = tariff.nats[tariff.index(np.arange(colour.size)), None].repeat(2, 1)
        return (
            simulator.optimal_chances(costs, colour.size / 3).sum(1).reshape(-1, 3).prod(1).mean()
        )

    assert together(True) > 1.2 * together(False)


def test_the_shipped_ut_gan_avoids_the_sky_and_has_no_seams(examples):
    photo = np.asarray(Image.open(examples / "photos/camera.png"))
    costs = ut_gan.costs(shipped_cost_model(), photo)
    assert np.median(costs[:60]) > np.median(costs[400:, 300:]) + 1
    wide = ut_gan.costs(shipped_cost_model(), np.tile(photo, (1, 2)))
    assert np.abs(np.exp(-wide[:, 560:990]) - np.exp(-costs[:, 48:478])).max() < 0.02
