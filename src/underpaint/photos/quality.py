"""PSNR and SSIM of 8-bit photos, of shape (height, width, channels), in bounded memory."""

import math

import numpy as np
from numpy.typing import NDArray

from underpaint import parallel
from underpaint.photos.photo import Photo, Pixels

C1, C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
"""SSIM's constants."""

_BAND = 32
_BAND_SAMPLES = 1 << 19
WINDOW = np.exp(-(np.arange(-5, 6) ** 2) / (2 * 1.5**2))
WINDOW /= WINDOW.sum()


def psnr_of(mse: float) -> float:
    return 10 * math.log10(255**2 / mse) if mse > 0 else math.inf


def mse_of(psnr: float) -> float:
    return float(255**2 * 10 ** (-psnr / 10))


def psnr(cover: Pixels, stego: Pixels, visible: NDArray[np.bool_] | None = None) -> float:
    """Over the visible pixels, so that a transparent margin cannot flatter the figure."""
    return psnr_of(_mse(cover, stego, visible=visible))


def mse_between(cover: Photo, stego: Photo) -> float:
    """As `psnr`, for photos of which one may be grey and the other not."""
    return _mse(*np.broadcast_arrays(cover.pixels, stego.pixels), visible=cover.visible)


def _mse(*pair: Pixels, visible: NDArray[np.bool_] | None) -> float:
    cover, stego = pair
    rows = max(1, _BAND_SAMPLES // max(1, math.prod(cover.shape[1:])))

    def one(index: int) -> int:
        band = slice(index * rows, (index + 1) * rows)
        error = np.subtract(cover[band], stego[band], dtype=np.int16)
        # Past 181 the square wraps round, into what is still its value without a sign.
        squares = np.square(error if visible is None else error[visible[band]]).view(np.uint16)
        return int(squares.sum(dtype=np.uint64))

    total = sum(parallel.each(one, -(-len(cover) // rows)))
    samples = cover.size if visible is None else np.count_nonzero(visible) * cover.shape[2]
    return total / max(samples, 1)


def ssim(cover: Pixels, stego: Pixels) -> float | None:
    """Wang et al. (2004): an 11x11 Gaussian window of deviation 1.5. None if it does not fit."""
    reach = len(WINDOW) - 1
    height, width, channels = cover.shape
    if min(height, width) <= reach:
        return None
    total = 0.0
    for top in range(0, height - reach, _BAND):
        for left in range(0, width - reach, _BAND):
            patch = np.s_[top : top + _BAND + reach, left : left + _BAND + reach]
            x, y = (np.moveaxis(photo[patch], 2, 0).astype(np.float64) for photo in (cover, stego))
            mean_x, mean_y, squares, products = _blur(np.stack([x, y, x * x + y * y, x * y]))
            cross, power = mean_x * mean_y, mean_x**2 + mean_y**2
            similarity = (2 * cross + C1) * (2 * (products - cross) + C2)
            total += float((similarity / ((power + C1) * (squares - power + C2))).sum())
    return float(total / ((height - reach) * (width - reach) * channels))


_BLUR = np.stack([np.pad(WINDOW, (shift, _BAND - 1 - shift)) for shift in range(_BAND)])


def _blur(planes: NDArray[np.float64]) -> NDArray[np.float64]:
    """The window's valid convolution over the last two axes, as two banded matrix products."""
    down, across = (_BLUR[: size - len(WINDOW) + 1, :size] for size in planes.shape[-2:])
    blurred: NDArray[np.float64] = down @ planes @ across.T
    return blurred
