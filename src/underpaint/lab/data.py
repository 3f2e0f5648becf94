"""Training photos, and the crops drawn from them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from underpaint.errors import FileError
from underpaint.files import StrPath, explained
from underpaint.lab.recipe import Recipe
from underpaint.photos.photo import Pixels
from underpaint.photos.reading import read_photo
from underpaint.progress import Progress

HOLD_OUT_EVERY = 12
MAX_HELD_OUT = 100
CACHE_BYTES = 4 << 30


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
        paths = list(dict.fromkeys(path for folder in self._folders for path in _photos_in(folder)))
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

    def batch(self, rng: np.random.Generator, count: int) -> Tensor:
        """Random crops of shape (count, channels, crop, crop), in grey levels."""
        crops = np.stack([self._crop(rng) for _ in range(count)])
        return torch.from_numpy(crops).permute(0, 3, 1, 2).float()

    def _crop(self, rng: np.random.Generator) -> Pixels:
        recipe = self._recipe
        pixels = self._pixels(self._training[rng.integers(len(self._training))])
        shortest = min(pixels.shape[:2])
        side = int(rng.integers(shortest // 2, shortest + 1)) if recipe.rescale else recipe.crop
        top, left = (rng.integers(size - side + 1) for size in pixels.shape[:2])
        crop = pixels[top : top + side, left : left + side]
        if side != recipe.crop:
            image = Image.fromarray(crop.squeeze())
            size = (recipe.crop, recipe.crop)
            crop = np.atleast_3d(np.asarray(image.resize(size, Image.Resampling.BILINEAR)))
        if rng.random() < recipe.clipped_share:
            # Blown highlights and crushed shadows, up to the flat white of a screenshot.
            crop = (crop + rng.integers(-255, 256, size=1)).clip(0, 255).astype(np.uint8)
        return crop[:: rng.choice((-1, 1)), :: rng.choice((-1, 1))]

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


def _photos_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise FileError(f"there is no folder {folder}")
    suffixes = Image.registered_extensions()
    with explained("read", folder):
        found = sorted(path for path in folder.rglob("*") if path.suffix.lower() in suffixes)
    return [path for path in found if not any(p[0] == "." for p in path.relative_to(folder).parts)]
