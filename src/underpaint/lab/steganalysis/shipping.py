"""Training the detectors of `underpaint detect`.

python -m underpaint.lab.steganalysis.shipping OUTPUT_FOLDER PHOTOS...
"""

import io
import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from underpaint import parallel
from underpaint.analysis import detection
from underpaint.analysis.weighted_stego import replaced_share
from underpaint.files import writing
from underpaint.lab.evaluation.subject import Subject
from underpaint.lab.steganalysis.fisher import Fisher
from underpaint.models.model import shipped_models
from underpaint.photos.crops import crops
from underpaint.photos.folders import some_photos_in
from underpaint.photos.jpeg.cover import read_coefficients
from underpaint.photos.photo import Photo
from underpaint.photos.reading import read_photo

FALSE_ALARMS = 0.006
"""On photos that were not trained on. A lossless photo meets two detectors, which get half each."""

_FOLDS = 4
_FAINTEST_NETWORKS = 45
"""In dB. Whatever finds these finds the stronger ones."""
_NETWORK_SHARE, _NOISY_SHARE, _TONED_SHARE = 0.6, 0.25, 0.25
# Methods, each with the least and the most bits per sample.
_IN_PIXELS = [("lsb", 0.3, 1), ("hill", 0.7, 1.3)]
_IN_JPEG = [("f5", 0.3, 0.7), ("f5", 0.3, 0.7), ("j-uniward", 0.3, 0.7)]
"""For these, in bits per nonzero coefficient."""


class _Pair(NamedTuple):
    kind: str
    source: int
    cover: NDArray[np.float32]
    stego: NDArray[np.float32]
    replaced: float | None


def ship(folders: Sequence[Path], output: Path) -> None:
    paths, by_kind = some_photos_in(folders), defaultdict[str, list[_Pair]](list)
    for pairs in parallel.each(lambda n: list(_pairs(read_photo(paths[n]), n)), len(paths)):
        for pair in pairs:
            by_kind[pair.kind].append(pair)
    replaced = [p.replaced for pairs in by_kind.values() for p in pairs if p.replaced is not None]
    levels = {"lsb": _levels(np.array(replaced), FALSE_ALARMS / 2)}
    for kind, pairs in by_kind.items():
        levels[kind] = _trained(kind, pairs, output)
    data = {"folders": [folder.name for folder in folders], "photos": len(paths)}
    with writing(output / "calibration.json", force=True) as file:
        file.write(json.dumps({**data, "detectors": levels}, indent=2).encode() + b"\n")


def _trained(kind: str, pairs: list[_Pair], output: Path) -> dict[str, float]:
    """Its levels come from ensembles that each left a quarter of the photos out."""
    sources, covers, stegos = (np.array([pair[n] for pair in pairs]) for n in (1, 2, 3))
    fisher, unseen = Fisher(covers, stegos, sources, 0), np.empty((2, len(pairs)))
    size = fisher.best_size()
    with writing(output / f"{kind}.npz", force=True) as file:
        fisher.ensemble(size).save(file)
    for fold in range(_FOLDS):
        out = sources % _FOLDS == fold
        ensemble = Fisher(covers[~out], stegos[~out], sources[~out], fold).ensemble(size)
        unseen[:, out] = [ensemble.scores(x[out], detection.DISSENT) for x in (covers, stegos)]
    levels = _levels(unseen[0], FALSE_ALARMS if kind == "jpeg" else FALSE_ALARMS / 2)
    return levels | {"found": round(float(np.mean(unseen[1] >= levels["alarm"])), 3)}


def _levels(of_covers: NDArray[np.float64], false_alarms: float) -> dict[str, float]:
    typical, alarm = np.quantile(of_covers, [0.5, 1 - false_alarms]).round(4).tolist()
    return {"typical": typical, "alarm": alarm, "covers": len(of_covers)}


def _pairs(photo: Photo, source: int) -> Iterator[_Pair]:
    rng = np.random.default_rng(source)
    for cover in _covers(photo, rng):
        choices = _IN_PIXELS if cover.jpeg is None else _IN_JPEG
        method, least, most = choices[rng.integers(len(choices))]
        if jpeg := read_coefficients(cover):
            units = int(np.count_nonzero(jpeg.real[:, 1:]))
        else:
            units = cover.pixels.size
        subject = Subject(method, min_psnr=25, size=int(rng.uniform(least, most) * units / 8))
        if not jpeg and rng.random() < _NETWORK_SHARE:
            networks = _networks(cover.channels)
            subject = networks[rng.integers(len(networks))]
        done = subject.stego(cover, [source])
        before, after = (
            detection.features(each) for each in (cover, done.photo if done else cover)
        )
        if (
            done
            and not isinstance(before, str)
            and not isinstance(after, str)
            and before[0] == after[0]
        ):
            replaced = None if jpeg else replaced_share(cover.pixels)
            yield _Pair(before[0], source, before[1], after[1], replaced)


@cache
def _networks(channels: int) -> list[Subject]:
    """The shipped models, each filling a cover at its own strength."""
    faint = [model for model in shipped_models() if model.card.psnr > _FAINTEST_NETWORKS]
    return [Subject(model=model.path) for model in faint if model.card.channels == channels]


def _noisy(cover: Photo, rng: np.random.Generator) -> Photo:
    """Published photos have mostly lost their sensor's noise, which must not pass for a message."""
    grain = rng.uniform(0, 0.9)
    noise = ndimage.gaussian_filter(rng.normal(size=cover.pixels.shape), (grain, grain, 0))
    noise *= 0.4 * 5 ** rng.random() / noise.std()
    return cover.with_pixels((cover.pixels + noise).round().clip(0, 255).astype(np.uint8))


def _toned(cover: Photo, rng: np.random.Generator) -> Photo:
    """Stretching 8-bit levels, as editors and scanners do, rounds each colour anew."""
    gains, shifts = (
        rng.uniform(1, 1.5) * rng.uniform(0.95, 1.05, cover.channels),
        rng.random(cover.channels),
    )
    stretched = (cover.pixels - cover.pixels.mean()) * gains + cover.pixels.mean() + shifts
    return cover.with_pixels(stretched.clip(0, 255).astype(np.uint8))


def _covers(photo: Photo, rng: np.random.Generator) -> Iterator[Photo]:
    """As photos come: as they are, resized, edited, in grey, and through several JPEG settings."""

    def piece(image: Image.Image) -> Photo:
        pieces = crops(read_photo(image), detection.WINDOW, 2)
        chosen = pieces[rng.integers(len(pieces))]
        chosen = _noisy(chosen, rng) if rng.random() < _NOISY_SHARE else chosen
        return _toned(chosen, rng) if rng.random() < _TONED_SHARE else chosen

    def resized(low: float, high: float) -> Image.Image:
        scale = max(rng.uniform(low, high), detection.WINDOW / min(image.size))
        size = round(scale * image.width), round(scale * image.height)
        return image.resize(size, rng.choice([Image.Resampling.BICUBIC, Image.Resampling.LANCZOS]))

    def compressed(image: Image.Image, least: int = 60) -> Photo:
        quality, subsampling = int(rng.integers(least, 99)), int(rng.choice([0, 1, 2, 2]))
        image.save(file := io.BytesIO(), "jpeg", quality=quality, subsampling=subsampling)
        return crops(read_photo(file.getvalue()), 2 * detection.WINDOW, keep_jpeg=True)[0]

    image = photo.image()
    # Photos that were never a JPEG are the rarer, so more is taken from them.
    for _ in range(1 if photo.jpeg else 2):
        versions = [image, resized(0.45, 0.8) if rng.random() < 0.75 else resized(1.2, 2)]
        yield from map(piece, versions)
        yield piece(versions[rng.integers(2)].convert("L"))
        yield compressed(versions[1] if photo.jpeg and rng.random() < 0.8 else image)
    if rng.random() < 0.6:
        # Pixel for pixel, a camera's own photos are far softer than published ones.
        soft = resized(0.5, 0.8) if photo.jpeg else image
        width, height = (min(size, int(rng.integers(170, 400))) for size in soft.size)
        part = soft.crop((0, 0, width, height))
        yield compressed(part.resize((2 * detection.WINDOW,) * 2, Image.Resampling.LANCZOS), 85)
    if photo.jpeg:
        yield photo
    else:
        yield compressed(image.convert("L"))


if __name__ == "__main__":
    ship([Path(folder) for folder in sys.argv[2:]], Path(sys.argv[1]))
