"""A photo as the networks see it: independent tiles of at most 64 by 64 pixels."""

import math

import numpy as np
from numpy.typing import NDArray

from underpaint.embedding.network.header import Places
from underpaint.photos.photo import Photo, Pixels

TILE = 64
_HIDDEN_LEVEL = 128

Mask = NDArray[np.bool_]
Changes = NDArray[np.float32] | NDArray[np.int8]
"""In grey levels, of shape (channels, height, width), or several of those."""


class Tiles:
    """Equal tiles, numbered row by row. The last row and column may overhang the photo.

    The networks see the border repeated in the overhang, and mid grey in transparent pixels, whose
    colour an optimiser may rewrite. Neither carries anything, and nor do the header's pixels.
    """

    def __init__(self, photo: Photo, place_key: bytes) -> None:
        self.photo, self.place_key = photo, place_key
        self.places = Places(photo, place_key)
        height, width, _ = photo.pixels.shape
        rows, self._columns = math.ceil(height / TILE), math.ceil(width / TILE)
        self.count: int = rows * self._columns
        self.shape = (math.ceil(height / rows), math.ceil(width / self._columns))
        self.area: int = math.prod(self.shape)
        visible = photo.visible
        self.visible_pixels = height * width if visible is None else np.count_nonzero(visible)
        self._free = np.ones((height, width), bool) if visible is None else visible.copy()
        self._free[self.places.pixels] = False

    def patch(self, tile: int) -> Pixels:
        """The part of the photo that lies in the tile."""
        return self.photo.pixels[self.window(tile)]

    def stacked(self, tiles: list[int], pixels: Pixels) -> NDArray[np.uint8]:
        """As the networks take them: of shape (tiles, channels, height, width)."""
        stack = np.empty((len(tiles), pixels.shape[2], *self.shape), np.uint8)
        for planes, tile in zip(stack, tiles, strict=True):
            patch = pixels[self.window(tile)]
            if self.photo.visible is not None:
                shown = self.photo.visible[self.window(tile)]
                patch = np.where(shown[..., None], patch, np.uint8(_HIDDEN_LEVEL))
            if patch.shape[:2] != self.shape:
                patch = np.pad(patch, (*self._overhang(patch), (0, 0)), mode="edge")
            planes[:] = patch.transpose(2, 0, 1)
        return stack

    def made(self, tile: int, change: Changes) -> NDArray[np.int16]:
        """What is left of a change after rounding and clipping; none where no pixel is seen."""
        if change.dtype == np.int8:  # A lattice's, which is whole and in range already.
            return change.astype(np.int16)
        planes, made = self.patch(tile).transpose(2, 0, 1), np.zeros(change.shape, np.int16)
        inside = np.s_[:, : planes.shape[1], : planes.shape[2]]
        made[inside] = np.rint(np.add(planes, change[inside], order="C")).clip(0, 255) - planes
        if self.photo.visible is not None:
            made[inside] *= self.photo.visible[self.window(tile)]
        return made

    def changed(self, tile: int, change: Changes) -> Pixels:
        """The tile's patch with the change made."""
        patch = self.patch(tile).copy()
        # By channel, since a loop over the three channels of each pixel is several times slower.
        for channel, plane in enumerate(self.made(tile, change).astype(np.uint8)):
            patch[..., channel] += plane[: len(patch), : patch.shape[1]]
        return patch

    def free(self, tiles: list[int]) -> Mask:
        """The pixels that can carry bits, of shape (tiles, area)."""
        stack = np.zeros((len(tiles), *self.shape), bool)
        for mask, tile in zip(stack, tiles, strict=True):
            patch = self._free[self.window(tile)]
            mask[: len(patch), : patch.shape[1]] = patch
        return stack.reshape(len(tiles), -1)

    def window(self, tile: int) -> tuple[slice, slice]:
        (row, column), (height, width) = divmod(tile, self._columns), self.shape
        return np.s_[row * height : (row + 1) * height, column * width : (column + 1) * width]

    def _overhang(self, patch: Pixels) -> tuple[tuple[int, int], tuple[int, int]]:
        return (0, self.shape[0] - patch.shape[0]), (0, self.shape[1] - patch.shape[1])
