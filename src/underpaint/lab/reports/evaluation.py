"""The report of `underpaint evaluate`."""

import json
from contextlib import suppress
from typing import Any

import numpy as np

from underpaint.lab.records import Estimate, Evaluation, Result
from underpaint.lab.reports import detection, plots
from underpaint.lab.reports.gallery import gallery
from underpaint.lab.reports.measures import MEASURES
from underpaint.lab.reports.page import Cell, Section, Table, glossary, html

_QUALITY = ("psnr", "ssim", "vgg", "inception", "low_band_share")
_CAPACITY = (
    *("sent_bpp", "accuracy", "effective_bpp", "shannon_bpp", "bound_bpp"),
    *("delivered_bpp", "delivered_bytes", "delivered_psnr"),
)
_SURVIVAL = tuple(name for name in MEASURES if name.startswith("survived_"))
_COST = ("parameters", "flops", "generator_seconds", "hide_seconds", "reveal_seconds")


def as_json(evaluation: Evaluation) -> str:
    """Without the example pictures."""
    results = [{k: v for k, v in each.items() if k != "example"} for each in evaluation["results"]]
    return json.dumps({**evaluation, "results": results}, indent=2) + "\n"


def as_html(evaluation: Evaluation) -> bytes:
    results, crop = evaluation["results"], evaluation["crop"]
    part = f"the middle {crop}x{crop} pixels of each" if crop else "each one whole"
    notes = [
        f"Photos: {evaluation['photos']:,} from {', '.join(evaluation['folders'])}, {part}. "
        "Figures are means over the photos, with 95% confidence intervals."
    ]
    covers = evaluation["cover_inception"]
    measured = {r["label"]: r["measures"] for r in results if "psnr" in r["measures"]}
    delivered = {
        r["label"]: [row["measures"].get("delivered_bpp", 0) for row in r["photos"]]
        for r in results
    }
    spectra = {r["label"]: r["spectrum"] for r in results if r["spectrum"]}
    found = {r["label"]: r["detection"] for r in results if r["detection"]}
    errors = [f"{name}_error" for name in detection.detectors(found)]
    sections = [
        Section(
            "Capacity",
            tables=[table(results, _CAPACITY)],
            plots=[plots.trade_off(measured), plots.spread(delivered, "delivered_bpp")]
            if measured
            else [],
        ),
        Section(
            "Quality",
            [f"The covers' own Inception Score is {covers['mean']:.2f}."] if covers else [],
            [table(results, _QUALITY)],
            [plots.spectra(spectra)] if spectra else [],
            gallery({r["label"]: r["example"] for r in results if r["example"]}),
        ),
        *[Section("Detection", [detection.NOTE], [detection.table(found)], detection.curves(found))]
        * bool(found),
        *[Section("Sharing", ["The services are simulations."], [table(results, _SURVIVAL)])]
        * any(name in result["measures"] for result in results for name in _SURVIVAL),
        Section("Cost", ["Per photo."], [table(results, _COST)]),
        *_training(results),
        *([Section("Skipped", evaluation["skipped"])] if evaluation["skipped"] else []),
        glossary([*errors, *(name for result in results for name in result["measures"])]),
    ]
    return html("Underpaint evaluation", notes, sections)


def table(results: list[Result], names: tuple[str, ...]) -> Table:
    """Of those of the measures that any result has."""
    found = [name for name in names if any(name in result["measures"] for result in results)]
    rows = [
        [Cell(r["label"]), *(_cell(name, r["measures"].get(name), r) for name in found)]
        for r in results
    ]
    return Table(["", *(MEASURES[name].title for name in found)], rows)


def _cell(name: str, estimate: Estimate | None, result: Result) -> Cell:
    if estimate is None:
        return Cell("-")
    measure, asides = MEASURES[name], []
    if estimate["high"] is not None and (reach := estimate["high"] - estimate["mean"]) > 1e-6:
        asides.append(f"± {measure.text(reach)}")
    if estimate["photos"] < len(result["photos"]):
        asides.append(f"n = {estimate['photos']}")
    return Cell(measure.text(estimate["mean"]), ", ".join(asides))


def _training(results: list[Result]) -> list[Section]:
    """What the cards of users' own models tell."""
    cards = {r["label"]: r["card"]["measured"] for r in results if r["card"]}
    curves = {
        label: curve
        for label, card in cards.items()
        if (curve := _arrays(card.get("curve"), 1)) and set(curve) == {"step", "psnr", "accuracy"}
    }
    drawn = [plots.curves(curves)] if curves else []
    for label, card in cards.items():
        if grids := _arrays(card.get("frequency_weights"), 2):
            drawn.append(plots.frequency_weights(grids, label))
    return [Section("Training", plots=drawn)] if drawn else []


def _arrays(field: Any, axes: int) -> dict[str, Any]:
    """The field, if it names arrays of one shape. A stranger's card may hold anything."""
    with suppress(AttributeError, TypeError, ValueError):
        stacked = np.array(list(field.values()), float)
        if stacked.ndim == axes + 1 and stacked[0].size > 1 and np.isfinite(stacked).all():
            return dict(zip(field, stacked, strict=True))
    return {}
