"""Small PNG files for a browser, which cannot show every kind of photo."""

import io

import numpy as np
from PIL import Image

from underpaint.photos.comparison import differences, magnification_for
from underpaint.photos.photo import Photo
from underpaint.photos.writing import suited


def shrunk(photo: Photo, longest: int) -> bytes:
    image = photo.image()
    if photo.colour_chunks:
        image.info["icc_profile"] = suited(photo.middle(1), "tiff").profile
    image.thumbnail((longest, longest))
    return _png(image)


def difference(cover: Photo, stego: Photo, longest: int) -> tuple[bytes, int]:
    """And its magnification. Each pixel shows the largest change under it, so none is lost."""
    distance = differences(cover, stego)
    step = -(-max(distance.shape) // longest)
    for axis in (0, 1):
        distance = np.maximum.reduceat(distance, np.arange(0, distance.shape[axis], step), axis)
    magnification = magnification_for(int(distance.max()))
    return _png(Image.fromarray(distance.max(2) * np.uint8(magnification))), magnification


def _png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "png", compress_level=1)
    return file.getvalue()
