"""From studies to the runs that they need. Studies share every run that they have in common."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from underpaint.files import writing
from underpaint.lab.recipe import FOLDER, Recipe, read_recipe
from underpaint.lab.records import Result
from underpaint.lab.steganalysis.settings import Steganalysis
from underpaint.lab.studies.design import SEEDS, Study, Variant
from underpaint.photos.folders import digest_of, some_photos_in

if TYPE_CHECKING:
    from underpaint.lab.evaluation import Subject

_SHIPPED_FLOOR = 30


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

    def subject(self, work: Path, ones: float | Literal["varied"] = 0.5) -> "Subject":
        from underpaint.lab.evaluation import Subject

        return Subject(model=self.model(work), ones=ones)


@dataclass(frozen=True)
class Shipped:
    """Stands in a row where a run would."""

    method: str
    bpp: float

    def subject(self, work: Path, ones: float | Literal["varied"] = 0.5) -> "Subject":
        from underpaint.lab.evaluation import Subject

        return Subject(self.method, bpp=self.bpp, min_psnr=_SHIPPED_FLOOR)


@dataclass(frozen=True)
class Analyst:
    """Who trains detectors, on the stego photos that ``run`` makes of ``photos``."""

    run: Run | Shipped
    photos: Folders
    settings: Steganalysis


@dataclass(frozen=True)
class Test:
    run: Run | Shipped
    photos: Folders
    limit: int | None
    ones: float | Literal["varied"]
    slow_measures: tuple[str, ...]
    analyst: Analyst | None = None

    @property
    def runs(self) -> list[Run]:
        """Those that must be trained first."""
        return [
            run for run in (self.run, self.analyst and self.analyst.run) if isinstance(run, Run)
        ]

    def result(self, work: Path) -> Path:
        terms: list[object] = [self.photos.digest, self.limit, self.ones, self.slow_measures]
        if analyst := self.analyst:
            terms += [_stem(analyst.run), analyst.photos.digest, asdict(analyst.settings)]
        return work / f"{_stem(self.run)}.{_digest(terms)}.json"

    def write(self, work: Path, result: Result) -> None:
        with writing(self.result(work), force=True) as file:
            file.write(json.dumps(result).encode())


@dataclass(frozen=True)
class Plan:
    budget: Budget
    training: Folders
    main: Folders
    others: list[Folders]
    limit: int | None
    detectors_training: Folders
    steganalysis: Steganalysis

    def photos(self, study: Study) -> list[Folders]:
        return self.others if study.elsewhere else [self.main]

    def tests(self, study: Study, variant: Variant, photos: Folders) -> list[Test]:
        """One for each of the row's seeds."""
        if study.detectors:
            settings = replace(self.steganalysis, detectors=study.detectors)
            analyst = Analyst(
                self._run(variant, variant.analyst), self.detectors_training, settings
            )
            return [Test(self._run(variant, {}), photos, self.limit, variant.ones, (), analyst)]
        runs = (self._run(variant, {"seed": n}) for n in range(SEEDS if variant.baseline else 1))
        return [Test(run, photos, self.limit, variant.ones, study.slow_measures) for run in runs]

    def _run(self, variant: Variant, changes: Mapping[str, Any]) -> Run | Shipped:
        if variant.bpp is not None:
            return Shipped(variant.recipe, variant.bpp)
        recipe = read_recipe(FOLDER / "studies" / f"{variant.recipe}.toml")
        return Run(
            replace(recipe, **{**asdict(self.budget), **variant.keys, **changes}), self.training
        )


def _stem(run: Run | Shipped) -> str:
    if isinstance(run, Run):
        return run.model(Path()).stem
    return f"{run.method}-{_digest(run.subject(Path()).identity)}"


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:10]
