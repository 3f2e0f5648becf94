"""Square crops from the middle of a photo, for measuring."""

from itertools import product

from underpaint.photos.jpeg import segments
from underpaint.photos.jpeg.cover import read_coefficients
from underpaint.photos.photo import Photo
from underpaint.photos.reading import read_photo


def crops(photo: Photo, side: int, a_side: int = 1, *, keep_jpeg: bool = False) -> list[Photo]:
    """A grid of at most ``a_side`` each way, or the whole photo if ``side`` is 0.

    With ``keep_jpeg``, those of a JPEG are cut from its coefficients, and so are JPEGs too.
    """
    if not side:
        return [photo if keep_jpeg else photo.with_pixels(photo.pixels)]
    jpeg = read_coefficients(photo) if keep_jpeg else None
    sizes = (jpeg.frame.height, jpeg.frame.width) if jpeg else photo.pixels.shape[:2]
    corners = product(_starts(sizes[0], side, a_side), _starts(sizes[1], side, a_side))
    if jpeg is None:
        return [photo.cropped(*corner, side) for corner in corners]
    return [
        read_photo(segments.joined(jpeg.cropped(*corner, side).written())) for corner in corners
    ]


def _starts(size: int, side: int, most: int) -> range:
    count = max(1, min(most, size // side))
    first = max(0, (size - count * side) // 2)
    return range(first, first + count * side, side)
