"""Each method's cover and body. Costs are imported when used, since they need numba."""

from functools import partial

from underpaint.embedding.syndrome.adaptive import AdaptiveBody
from underpaint.embedding.syndrome.bodies import Body
from underpaint.embedding.syndrome.canvas import JpegCanvas, PixelCanvas
from underpaint.embedding.syndrome.pricing import Pricing, least_power
from underpaint.models.model import Model, shipped_cost_model


def hill(canvas: PixelCanvas) -> Body:
    from underpaint.embedding.costs.hill import costs

    return AdaptiveBody(Pricing(canvas, canvas.levels(costs), amplified=True))


def mipod(canvas: PixelCanvas) -> Body:
    from underpaint.embedding.costs.mipod import information

    return AdaptiveBody(Pricing(canvas, canvas.levels(information), least_power, amplified=True))


def ut_gan(canvas: PixelCanvas, model: Model | None = None) -> Body:
    from underpaint.embedding.costs.ut_gan import costs

    return AdaptiveBody(
        Pricing(canvas, canvas.levels(partial(costs, model or shipped_cost_model())))
    )


def j_uniward(canvas: JpegCanvas) -> Body:
    from underpaint.embedding.costs.uniward import costs

    jpeg = canvas.coefficients
    return AdaptiveBody(
        Pricing(canvas, canvas.levels(lambda n: costs(jpeg.samples(n), jpeg.steps[n])))
    )


def f5(canvas: JpegCanvas) -> Body:
    from underpaint.embedding.syndrome.f5 import F5Body

    return F5Body(canvas)
