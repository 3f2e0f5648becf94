"""Finding a robust message in a photo of any size, whichever way it lies."""

import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

from underpaint import parallel
from underpaint.codes import ldpc, rates
from underpaint.embedding.robust import bands, networks, parcel
from underpaint.embedding.robust.alignment import View
from underpaint.embedding.robust.borders import inner_boxes
from underpaint.embedding.robust.frame import Frame
from underpaint.embedding.robust.slots import PUBLIC, Slots
from underpaint.envelope.keys import Opener
from underpaint.errors import DamagedError, NoMessageError
from underpaint.models.model import Model, shipped_robust_model
from underpaint.photos.photo import Photo
from underpaint.photos.services import flattened

STRENGTHS = (0.05, 0.2, 0.35, 0.55, 0.85)
"""The extractor is run for each, and the pilots tell which is nearest to the sender's."""

_WORTH_TRYING = 5.5
_CERTAIN = 9.0
"""Standard deviations. The best of a hundred million wrong placings comes to under 7."""


def extract(stego: Photo, opener: Opener, own: Model | None) -> bytes | None:
    """The payload, or None if the photo has no pilots."""
    seen = False
    for view in views(flattened(stego, grey=True), own):
        if (found := view.slots.decoded(llrs(view, own))) is None:
            seen |= view.evidence() >= _CERTAIN
        elif (payload := parcel.unwrapped(found, opener)) is None:
            raise NoMessageError.for_key(opener)
        else:
            return payload
    if seen:
        raise DamagedError(
            "a message is there, but it is too damaged to recover: the photo was probably made "
            "very small, cropped, filtered or compressed hard; ask for a better copy"
        )
    return None


def is_marked(photo: Photo) -> bool:
    """Whether the shipped model's pilots are there. It takes no key."""
    found = views(flattened(photo, grey=True), None, enough=_CERTAIN)
    return any(view.evidence() >= _CERTAIN for view in found)


def model_of(own: Model | None) -> Model:
    return own or shipped_robust_model()


def slots_of(frame: Frame, own: Model | None) -> Slots:
    return Slots(frame, own.fingerprint if own else PUBLIC)


def views(brightness: Image.Image, own: Model | None, enough: float = math.inf) -> Iterator[View]:
    """Those in which pilots show, the cheapest to find first.

    One that has ``enough`` evidence is not placed any more finely, and so may not decode.
    """
    whole = []
    for view in _turned(brightness, own):
        whole.append(view)
        if view.evidence() >= _WORTH_TRYING:
            yield view
    yield from _searched(whole, enough)
    for left, top, right, bottom in inner_boxes(brightness):
        # Not `crop`, which holds a photo to Pillow's limit on pixels instead of ours.
        size = right - left, bottom - top
        inner = brightness.resize(size, Image.Resampling.NEAREST, (left, top, right, bottom))
        yield from _searched(list(_turned(inner, own)), enough)


def llrs(view: View, own: Model | None, strengths: tuple[float, ...] = STRENGTHS) -> ldpc.Llrs:
    model, slots = model_of(own), view.slots
    cells = bands.described(view.plane, view.placing)
    cells[bands.CARRIERS] /= view.gains()
    present = view.present()

    def calibrated(index: int) -> tuple[float, ldpc.Llrs]:
        logits = networks.llrs(model, cells, strengths[index]) * present
        agreements = logits.flat[slots.pilots] * slots.pilot_signs
        scale = np.float32(rates.best_scale(ldpc.quantise(agreements)))
        information = rates.Information.of(ldpc.quantise(scale * agreements))
        return information.mean, ldpc.quantise(scale * logits)

    return max(parallel.each(calibrated, len(strengths)), key=lambda each: each[0])[1]


def _turned(brightness: Image.Image, own: Model | None) -> Iterator[View]:
    for frame in Frame.candidates(brightness.size):
        slots, plane = slots_of(frame, own), frame.plane(brightness)
        for lying in [plane, plane.T] if frame.rows == frame.columns else [plane]:
            for turned in (lying, lying[:, ::-1], lying[::-1], lying[::-1, ::-1]):
                yield View(slots, turned)


def _searched(candidates: list[View], enough: float) -> Iterator[View]:
    for view, evidence in parallel.each(lambda at: candidates[at].searched(), len(candidates)):
        if evidence >= _WORTH_TRYING:
            yield view if view.evidence() >= enough else view.refined()
