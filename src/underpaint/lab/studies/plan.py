"""From studies to the runs that they need. Studies share every run that they have in common."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from underpaint.lab.recipe import FOLDER, Recipe, read_recipe
from underpaint.lab.studies.design import SEEDS, Study, Variant
from underpaint.photos.folders import digest_of, some_photos_in


@dataclass(frozen=True)
class Budget:
    """Of every run. By default, CHAT-GAN's baseline takes about five minutes of one core."""

    steps: int = 3000
    batch: int = 8
    crop: int = 32


@dataclass(frozen=True)
class Folders:
    """Known by their photos' bytes, so that a study's work can move between machines."""

    paths: tuple[Path, ...]
    digest: str

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "Folders":
        return cls(tuple(paths), digest_of(some_photos_in(paths)))

    @property
    def names(self) -> list[str]:
        return [path.resolve().name for path in self.paths]


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    photos: Folders

    def model(self, work: Path) -> Path:
        # A whole number and its float are the same recipe.
        keys = {k: float(v) if type(v) is int else v for k, v in self.recipe.published().items()}
        digest = _digest([keys, self.photos.digest])
        return work / f"{self.recipe.method}-{self.recipe.depth}-{digest}.model"


@dataclass(frozen=True)
class Test:
    run: Run
    photos: Folders
    limit: int | None
    ones: float | Literal["varied"]
    slow_measures: tuple[str, ...]

    def result(self, work: Path) -> Path:
        digest = _digest([self.photos.digest, self.limit, self.ones, self.slow_measures])
        return self.run.model(work).with_suffix(f".{digest}.json")


@dataclass(frozen=True)
class Plan:
    budget: Budget
    training: Folders
    main: Folders
    others: list[Folders]
    limit: int | None

    def photos(self, study: Study) -> list[Folders]:
        return self.others if study.elsewhere else [self.main]

    def tests(self, study: Study, variant: Variant, photos: Folders) -> list[Test]:
        """One for each of the row's seeds."""
        recipe = read_recipe(FOLDER / "studies" / f"{variant.recipe}.toml")
        recipe = replace(recipe, **asdict(self.budget), **variant.keys)
        seeds = range(SEEDS if variant.baseline else 1)
        runs = (Run(replace(recipe, seed=seed), self.training) for seed in seeds)
        return [Test(run, photos, self.limit, variant.ones, study.slow_measures) for run in runs]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:10]
