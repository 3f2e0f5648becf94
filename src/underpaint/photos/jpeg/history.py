"""Whether a photo's pixels were once a JPEG's, which lets an analyst undo any change to them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL.JpegImagePlugin import JpegImageFile

from underpaint.photos.jpeg.coefficients import DCT, Coefficients
from underpaint.photos.opening import opened
from underpaint.photos.photo import Photo

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_PLACES = 20
_LEAST_LEAD = 6.0


def was_jpeg(photo: Photo) -> bool:
    """A JPEG's grid shows as the one of 64 on which far more coefficients are about zero.

    It survives cropping and turning, but not resizing, and quality 99 and 100 leave too little.
    """
    if photo.jpeg is not None:
        return True
    if min(photo.pixels.shape[:2]) < 64:
        return False
    windows = sliding_window_view(photo.pixels, (15, 15), (0, 1))
    rows, columns = (
        np.unique(np.linspace(0, n - 1, _PLACES, dtype=int) // 8 * 8) for n in windows.shape[:2]
    )
    patches = np.moveaxis(windows[np.ix_(rows, columns)], 2, -1).reshape(-1, 15, 15, photo.channels)
    luma = patches @ _LUMA if photo.channels == 3 else patches[..., 0].astype(np.float32)
    blocks = sliding_window_view(luma, (8, 8), (1, 2)).reshape(-1, 64, 64)
    zeros = (np.abs(blocks @ np.kron(DCT, DCT).T.astype(np.float32)) < 0.5).sum(2)
    lead = zeros - np.median(zeros, axis=1, keepdims=True)
    totals = lead.sum(0)
    noise = np.sqrt(np.square(lead).sum(0).mean()) + 1
    # The grids that share a row or a column with the true one lead too, but by less.
    return bool((totals.max() - np.sort(totals)[-3]) / noise > _LEAST_LEAD)


def finest_quality(jpeg: bytes) -> bool:
    """Whether its brightness has steps of 2 at most, as at quality 99 and 100."""
    with opened(jpeg) as image:
        assert isinstance(image, JpegImageFile)
        return min(map(max, image.quantization.values())) <= 2


def compressed_twice(jpeg: Coefficients) -> bool:
    """Whether it was a coarser JPEG before, which leaves peaks among its coefficients' sizes."""
    sizes = np.abs(jpeg.planes()[0][..., :3, :3]).reshape(-1, 9)[:, 1:]
    counts = np.array([np.bincount(mode.clip(0, 21), minlength=22)[1:21] for mode in sizes.T])
    rises = np.diff(counts) / np.sqrt(counts[:, 1:] + counts[:, :-1] + 1)
    return bool(np.count_nonzero(rises.max(1) > 4) >= 2)
