"""Training photos, and the crops drawn from them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from underpaint.errors import FileError
from underpaint.files import StrPath
from underpaint.lab.recipe import Recipe
from underpaint.photos.folders import photos_in
from underpaint.photos.photo import Pixels
from underpaint.photos.reading import read_photo
from underpaint.progress import Progress

HOLD_OUT_EVERY = 12
MAX_HELD_OUT = 100
CACHE_BYTES = 4 << 30
DRAWS = 8


class Photos:
    """The photos under some folders. Every twelfth is held out, to measure the model on."""

    def __init__(self, folders: Sequence[StrPath], recipe: Recipe, progress: Progress) -> None:
        self._recipe = recipe
        self._cache: dict[Path, Pixels] = {}
        self._cached_bytes = 0
        self._folders = [Path(folder).resolve() for folder in folders]
        self._digest = hashlib.sha256()
        self.skipped: list[str] = []

        usable = []
        paths = photos_in(self._folders)
        for done, path in enumerate(paths, 1):
            try:
                pixels = self._pixels(path)
            except FileError as error:
                self.skipped.append(str(error))
            else:
                self._digest.update(pixels.tobytes())
                usable.append(path)
            progress("Reading photos", done, len(paths))
        if len(usable) < 2:
            causes = "".join(f"; {cause}" for cause in self.skipped[:1])
            raise FileError(
                f"training needs at least 2 usable photos, and found {len(usable)}{causes}"
            )
        self._held_out = usable[::HOLD_OUT_EVERY][:MAX_HELD_OUT]
        self._training = [path for path in usable if path not in self._held_out]

    def description(self) -> dict[str, Any]:
        return {
            "folders": [folder.name for folder in self._folders],
            "training_photos": len(self._training),
            "held_out_photos": len(self._held_out),
            "pixels_sha256": self._digest.hexdigest(),
        }

    def held_out(self) -> list[Pixels]:
        return [self._pixels(path) for path in self._held_out]

    def crops(self, draws: NDArray[np.float64]) -> Pixels:
        """A crop for each row of `DRAWS` uniform numbers, as (crops, side, side, channels)."""
        return np.stack([self._crop(*row) for row in draws.tolist()])

    def _crop(self, *draws: float) -> Pixels:
        photo, size, top, left, clipped, shift, upend, mirror = draws
        recipe = self._recipe
        pixels = self._pixels(self._training[int(photo * len(self._training))])
        height, width, _ = pixels.shape
        side = round((1 + size) / 2 * min(height, width)) if recipe.rescale else recipe.crop
        crop = pixels[int(top * (height - side + 1)) :, int(left * (width - side + 1)) :]
        crop = crop[:side, :side]
        if side != recipe.crop:
            image = Image.fromarray(crop.squeeze())
            resized = image.resize((recipe.crop, recipe.crop), Image.Resampling.BILINEAR)
            crop = np.atleast_3d(np.asarray(resized))
        if clipped < recipe.clipped_share:
            # Blown highlights and crushed shadows, up to the flat white of a screenshot.
            crop = (crop + np.int16(511 * shift) - 255).clip(0, 255).astype(np.uint8)
        if mirror < 0.5:
            # Several times as fast as copying a reversed view.
            crop = crop.take(np.arange(recipe.crop)[::-1], axis=1)
        return crop[::-1] if upend < 0.5 else crop

    def _pixels(self, path: Path) -> Pixels:
        if path in self._cache:
            return self._cache[path]
        image = read_photo(path).image().convert("RGB" if self._recipe.channels == 3 else "L")
        least = 16 if self._recipe.rescale else self._recipe.crop
        if min(image.size) < least:
            raise FileError(f"{path} is smaller than {least} pixels a side")
        pixels = np.atleast_3d(np.asarray(image))
        if self._cached_bytes + pixels.size <= CACHE_BYTES:
            self._cache[path] = pixels
            self._cached_bytes += pixels.size
        return pixels
