"""From the tests' results to a study's rows and verdicts."""

import json
import math
from pathlib import Path

import numpy as np

from underpaint.errors import FileError
from underpaint.files import explained
from underpaint.lab.bands import BANDS
from underpaint.lab.recipe import Recipe
from underpaint.lab.records import Estimate, Result
from underpaint.lab.reports.measures import MEASURES
from underpaint.lab.studies.design import Study, Variant
from underpaint.lab.studies.plan import Folders, Plan, Run, Test
from underpaint.lab.studies.records import Finding, Outcome

_HIGH_BANDS = np.add.outer(range(BANDS), range(BANDS)).ravel() >= 8


def finding(name: str, study: Study, photos: Folders, plan: Plan, work: Path) -> Finding:
    tests = [plan.tests(study, row, photos) for row in study.rows]
    results = [[_read(test.result(work)) for test in each] for each in tests]
    rows = [_outcome(study, *each) for each in zip(study.rows, tests, results, strict=True)]
    ranges = {claim.measure: _range(claim.measure, rows) for claim in study.claims}
    measures = {row["label"]: row["measures"] for row in rows}
    claims = [claim.judged(measures, ranges[claim.measure]) for claim in study.claims]
    return {
        "name": name,
        "title": f"{study.title}: {photos.names[0]}" if study.elsewhere else study.title,
        "source": study.source,
        "folders": photos.names,
        "photos": len(results[0][0]["photos"]),
        "measures": list(study.measures),
        "figures": list(study.figures),
        "rows": rows,
        "claims": claims,
    }


def _range(measure: str, rows: list[Outcome]) -> float:
    """However alike its splits, a detection error is no surer than its standard error."""
    ranges = [row["ranges"].get(measure, 0) for row in rows]
    for row in rows:
        found = row["detection"].get(measure.removesuffix("_error"))
        if found and measure in row["measures"]:
            tested = 2 * found["test_pairs"]
            ranges.append(math.sqrt(max(found["error"], 1 / tested) / tested))
    return max(ranges)


def _outcome(study: Study, variant: Variant, tests: list[Test], results: list[Result]) -> Outcome:
    seeds = [result["measures"] | _from_card(result) for result in results]
    values = {
        name: [seed[name]["mean"] for seed in seeds]
        for name in seeds[0]
        if all(name in seed for seed in seeds)
    }
    run, first, drawn = tests[0].run, results[0], study.figures
    recipe = run.recipe if isinstance(run, Run) else Recipe()
    defaults, card = Recipe().published(), (first["card"] or {}).get("measured", {})
    varying = {f"{name}_error": each["errors"] for name, each in first["detection"].items()}
    varying = values if variant.baseline and not study.detectors else varying
    printed = zip(study.measures, variant.paper, strict=False)
    return {
        "label": variant.label,
        "method": recipe.method if isinstance(run, Run) else run.method,
        "depth": recipe.depth,
        "recipe": {k: v for k, v in recipe.published().items() if v != defaults[k]},
        "measures": {name: _rounded(np.mean(each)) for name, each in values.items()},
        "seeds": [{name: seed[name] for name in study.measures if name in seed} for seed in seeds],
        "ranges": {name: _rounded(np.ptp(v)) for name, v in varying.items() if name in values},
        "paper": {name: _rounded(v * MEASURES[name].unit) for name, v in printed if v is not None},
        "detection": first["detection"],
        "curve": card["curve"] if "curve" in drawn else None,
        "spectrum": first["spectrum"] if "spectrum" in drawn else None,
        "frequency_weights": card["frequency_weights"] if "frequency_weights" in drawn else None,
        "example": first["example"] if "example" in drawn else None,
    }


def _from_card(result: Result) -> dict[str, Estimate]:
    """The measures that no photo affects."""
    if result["card"] is None:
        return {}
    card = result["card"]["measured"]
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
