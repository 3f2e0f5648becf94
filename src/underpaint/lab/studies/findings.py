"""From the tests' results to a study's rows and verdicts."""

import json
from pathlib import Path

import numpy as np

from underpaint.errors import FileError
from underpaint.files import explained
from underpaint.lab.bands import BANDS
from underpaint.lab.recipe import Recipe
from underpaint.lab.records import Estimate, Result
from underpaint.lab.reports.measures import MEASURES
from underpaint.lab.studies.design import Study, Variant
from underpaint.lab.studies.plan import Folders, Plan, Test
from underpaint.lab.studies.records import Finding, Outcome

_HIGH_BANDS = np.add.outer(range(BANDS), range(BANDS)).ravel() >= 8


def finding(name: str, study: Study, photos: Folders, plan: Plan, work: Path) -> Finding:
    rows = [_outcome(study, row, plan.tests(study, row, photos), work) for row in study.rows]
    [ranges] = (row["ranges"] for row in rows if row["ranges"])
    measures = {row["label"]: row["measures"] for row in rows}
    claims = [claim.judged(measures, ranges.get(claim.measure, 0)) for claim in study.claims]
    [test, *_] = plan.tests(study, study.rows[0], photos)
    return {
        "name": name,
        "title": f"{study.title}: {photos.names[0]}" if study.elsewhere else study.title,
        "source": study.source,
        "folders": photos.names,
        "photos": len(_read(test.result(work))["photos"]),
        "measures": list(study.measures),
        "figures": list(study.figures),
        "rows": rows,
        "claims": claims,
    }


def _outcome(study: Study, variant: Variant, tests: list[Test], work: Path) -> Outcome:
    results = [_read(test.result(work)) for test in tests]
    seeds = [result["measures"] | _from_card(result) for result in results]
    values = {
        name: [seed[name]["mean"] for seed in seeds]
        for name in seeds[0]
        if all(name in seed for seed in seeds)
    }
    recipe, first, drawn = tests[0].run.recipe, results[0], study.figures
    defaults, card = Recipe().published(), (first["card"] or {})["measured"]
    printed = zip(study.measures, variant.paper, strict=False)
    return {
        "label": variant.label,
        "method": recipe.method,
        "depth": recipe.depth,
        "recipe": {k: v for k, v in recipe.published().items() if v != defaults[k]},
        "measures": {name: _rounded(np.mean(each)) for name, each in values.items()},
        "seeds": [{name: seed[name] for name in study.measures if name in seed} for seed in seeds],
        "ranges": {name: _rounded(np.ptp(v)) for name, v in values.items() if variant.baseline},
        "paper": {name: _rounded(v * MEASURES[name].unit) for name, v in printed if v is not None},
        "curve": card["curve"] if "curve" in drawn else None,
        "spectrum": first["spectrum"] if "spectrum" in drawn else None,
        "frequency_weights": card["frequency_weights"] if "frequency_weights" in drawn else None,
        "example": first["example"] if "example" in drawn else None,
    }


def _from_card(result: Result) -> dict[str, Estimate]:
    """The measures that no photo affects."""
    card = (result["card"] or {})["measured"]
    found = {"patch_multiply_adds": card["flops_per_pixel"] * 16**2 / 2}
    if "discriminator_flops" in card:
        found["discriminator_parameters"] = card["discriminator_parameters"]
        found["discriminator_multiply_adds"] = card["discriminator_flops"] / 2
    if grid := card.get("frequency_weights", {}).get("generator 3"):
        sizes, high = np.abs(grid).ravel()[1:], _HIGH_BANDS[1:]
        found["high_band_weight"] = float(sizes[high].mean() / (sizes[~high].mean() or 1))
    return {k: {"mean": v, "low": None, "high": None, "photos": 0} for k, v in found.items()}


def _read(path: Path) -> Result:
    try:
        with explained("read", path):
            result: Result = json.loads(path.read_bytes())
    except ValueError as error:
        raise FileError(f"{path} is damaged; delete it, and the test will be run again") from error
    return result


def _rounded(value: float | np.floating) -> float:
    return float(f"{value:.6g}")
