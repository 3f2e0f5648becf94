"""Each method's cover and body. Costs are imported when used, since they need numba."""

from functools import partial

import numpy as np

from underpaint.embedding.costs.levels import Levels, store
from underpaint.embedding.syndrome.adaptive import AdaptiveBody
from underpaint.embedding.syndrome.bodies import Body
from underpaint.embedding.syndrome.canvas import JpegCanvas, PixelCanvas
from underpaint.embedding.syndrome.pricing import Pricing, least_power
from underpaint.models.model import Model, shipped_cost_model

_STRIP = 124


def hill(canvas: PixelCanvas) -> Body:
    from underpaint.embedding.costs.hill import costs

    return AdaptiveBody(Pricing(canvas, costs, amplified=True))


def mipod(canvas: PixelCanvas) -> Body:
    from underpaint.embedding.costs.mipod import information

    return AdaptiveBody(Pricing(canvas, information, least_power, amplified=True))


def ut_gan(canvas: PixelCanvas, model: Model | None = None) -> Body:
    from underpaint.embedding.costs.ut_gan import costs

    return AdaptiveBody(Pricing(canvas, partial(costs, model or shipped_cost_model())))


def j_uniward(canvas: JpegCanvas) -> Body:
    from underpaint.embedding.costs.uniward import costs

    def priced(component: int, levels: Levels) -> None:
        jpeg = canvas.coefficients
        # In strips with two rows of blocks around them, since samples are floats.
        for top in range(0, len(levels), _STRIP):
            above = min(top, 2)
            samples = jpeg.samples(component, np.s_[top - above : top + _STRIP + 2])
            store(
                costs(samples, jpeg.steps[component])[above:][:_STRIP], levels[top : top + _STRIP]
            )

    return AdaptiveBody(Pricing(canvas, priced))


def f5(canvas: JpegCanvas) -> Body:
    from underpaint.embedding.syndrome.f5 import F5Body

    return F5Body(canvas)
