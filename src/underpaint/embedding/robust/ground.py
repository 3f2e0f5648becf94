"""What a cover offers the robust method: the frames that may be used, and its picture in each."""

from weakref import WeakKeyDictionary

import numpy as np

from underpaint.embedding.robust import receiver
from underpaint.embedding.robust.bands import WHOLE, Floats
from underpaint.embedding.robust.frame import Frame
from underpaint.errors import UsageError
from underpaint.models.model import Model
from underpaint.photos.photo import Photo
from underpaint.photos.services import flattened

Planes = dict[Frame, Floats]

_KNOWN = WeakKeyDictionary[Photo, dict[bytes, Planes]]()
"""By the model's fingerprint. One call may try a cover in several formats and at several floors."""


def planes_of(cover: Photo, own: Model | None) -> Planes:
    """The coarsest first. There is none if the cover is too small or too narrow."""
    known, model = _KNOWN.setdefault(cover, {}), receiver.model_of(own).fingerprint
    if model not in known:
        known[model] = _usable(cover, own)
    return known[model]


def _usable(cover: Photo, own: Model | None) -> Planes:
    """An earlier message goes only if it is written over exactly."""
    height, width, _ = cover.pixels.shape
    if not (frames := Frame.suiting((width, height))):
        return {}
    brightness = flattened(cover, grey=True)
    planes = {frame: frame.plane(brightness) for frame in frames}
    for view in receiver.views(brightness, own):
        if view.slots.decoded(receiver.llrs(view, own)):
            frame = view.slots.frame
            unturned = frame in planes and np.array_equal(view.plane, planes[frame])
            if unturned and view.placing == WHOLE:
                return {frame: planes[frame]}
            raise UsageError(
                "the cover already holds a robust message, which would stay and could be "
                "found instead; use the original photo"
            )
    return planes
