"""A photo as the networks see it: independent tiles of at most 64 by 64 pixels."""

import math

import numpy as np
from numpy.typing import NDArray

from underpaint.embedding.network.header import Places
from underpaint.models.model import Planes
from underpaint.photos.photo import Photo, Pixels

TILE = 64
_HIDDEN_LEVEL = 128

Mask = NDArray[np.bool_]


class Tiles:
    """Equal tiles, numbered row by row. The last row and column may overhang the photo.

    The networks see the border repeated in the overhang, and mid grey in transparent pixels, whose
    colour an optimiser may rewrite. Neither carries anything, and nor do the header's pixels.
    """

    def __init__(self, photo: Photo, place_key: bytes) -> None:
        self.photo = photo
        self.places = Places(photo, place_key)
        height, width, _ = photo.pixels.shape
        rows, self._columns = math.ceil(height / TILE), math.ceil(width / TILE)
        self.count = rows * self._columns
        self.shape = (math.ceil(height / rows), math.ceil(width / self._columns))
        self.area = math.prod(self.shape)
        visible = photo.visible
        self.visible_pixels = height * width if visible is None else np.count_nonzero(visible)
        self._free = np.ones((height, width), bool) if visible is None else visible.copy()
        self._free[self.places.pixels] = False

    def patch(self, tile: int) -> Pixels:
        """The part of the photo that lies in the tile."""
        return self.photo.pixels[self.window(tile)]

    def planes(self, tile: int, pixels: Pixels) -> Planes:
        """A tile as the networks take it: shape (1, channels, height, width), in grey levels."""
        patch = pixels[self.window(tile)]
        if self.photo.visible is not None:
            shown = self.photo.visible[self.window(tile)]
            patch = np.where(shown[..., None], patch, np.uint8(_HIDDEN_LEVEL))
        if patch.shape[:2] != self.shape:
            patch = np.pad(patch, (*self._overhang(patch), (0, 0)), mode="edge")
        return np.ascontiguousarray(patch.transpose(2, 0, 1)[None], np.float32)

    def changed(self, tile: int, residual: Planes) -> Pixels:
        """The tile's patch with the residual added, rounded and clipped."""
        patch = self.patch(tile)
        change = residual[0, :, : len(patch), : patch.shape[1]].transpose(1, 2, 0)
        if self.photo.visible is not None:
            change = change * self.photo.visible[self.window(tile)][..., None]
        changed: Pixels = np.rint(patch + change).clip(0, 255).astype(np.uint8)
        return changed

    def free(self, tile: int) -> Mask:
        """The pixels that can carry bits, flattened."""
        patch = self._free[self.window(tile)]
        return (
            patch if patch.shape == self.shape else np.pad(patch, self._overhang(patch))
        ).ravel()

    def window(self, tile: int) -> tuple[slice, slice]:
        (row, column), (height, width) = divmod(tile, self._columns), self.shape
        return np.s_[row * height : (row + 1) * height, column * width : (column + 1) * width]

    def _overhang(self, patch: Pixels | Mask) -> tuple[tuple[int, int], tuple[int, int]]:
        return (0, self.shape[0] - patch.shape[0]), (0, self.shape[1] - patch.shape[1])
