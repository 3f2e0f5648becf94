"""The report of `underpaint study`."""

import json
from collections import defaultdict

from underpaint.lab.reports import detection, plots
from underpaint.lab.reports.gallery import gallery
from underpaint.lab.reports.measures import MEASURES
from underpaint.lab.reports.page import Cell, Picture, Section, Table, glossary, html
from underpaint.lab.studies.records import Finding, Findings, Outcome

_DEPTH_MEASURES = ("accuracy", "effective_bpp", "delivered_bpp", "psnr", "ssim", "low_band_share")


def as_json(findings: Findings) -> str:
    """Without the example pictures."""
    studies = [
        {**study, "rows": [{**row, "example": None} for row in study["rows"]]}
        for study in findings["studies"]
    ]
    return json.dumps({**findings, "studies": studies}, indent=1) + "\n"


def as_html(findings: Findings) -> bytes:
    budget, studies = findings["budget"], findings["studies"]
    notes = [
        f"Every run is {budget['steps']:,} steps of {budget['batch']} crops, {budget['crop']} "
        f"pixels a side, from {', '.join(findings['training'])}. Figures are means over the middle "
        "256x256 pixels of each test photo, at each model's own strength.",
        "A baseline is the mean of three seeds, and its range is their highest figure less their "
        "lowest. A difference counts when it is more than twice that range. The papers trained far "
        "longer and on other photos, so compare the order of the rows, not their figures.",
    ]
    if any(row["detection"] for study in studies for row in study["rows"]):
        folders = ", ".join(findings["steganalysis"]["training"])
        notes.append(f"Detectors are trained on {folders}. {detection.NOTE}")
    names = (name for study in studies for name in study["measures"])
    return html("The papers' experiments", notes, [*map(section, studies), glossary(names)])


def section(study: Finding) -> Section:
    names, rows = study["measures"], study["rows"]
    figures = Table(
        ["", *(MEASURES[name].title for name in names)],
        [[Cell(row["label"]), *(_cell(row, name) for name in names)] for row in rows],
    )
    claims = Table(
        ["The claim", "Here", "Comparisons"],
        [[Cell(c["text"]), Cell(c["verdict"]), Cell(_tally(c["signs"]))] for c in study["claims"]],
        prose=True,
    )
    examples = {row["label"]: row["example"] for row in rows if row["example"]}
    folders = ", ".join(study["folders"])
    return Section(
        study["title"],
        [f"{study['source']}. Tested on {study['photos']} photos of {folders}."],
        [figures, claims] if study["claims"] else [figures],
        _plots(study),
        gallery(examples),
    )


def _cell(row: Outcome, name: str) -> Cell:
    measure, asides = MEASURES[name], []
    value = row["measures"].get(name)
    text = "-" if value is None else measure.text(value)
    if found := row["detection"].get(name.removesuffix("_error")):
        text, aside = detection.cell(found)
        asides += [aside] * bool(aside)
    elif row["ranges"].get(name):
        asides.append(f"range {measure.text(row['ranges'][name])}")
    if name in row["paper"]:
        asides.append(f"paper {measure.text(row['paper'][name])}")
    return Cell(text, ", ".join(asides))


def _tally(signs: list[int]) -> str:
    words = {1: "for", 0: "within the spread", -1: "against"}
    return ", ".join(f"{signs.count(sign)} {word}" for sign, word in words.items() if sign in signs)


def _plots(study: Finding) -> list[Picture]:
    rows = study["rows"]
    drawn = detection.curves({row["label"]: row["detection"] for row in rows})
    if curves := {row["label"]: row["curve"] for row in rows if row["curve"]}:
        drawn.append(plots.curves(curves))
    if spectra := {row["label"]: row["spectrum"] for row in rows if row["spectrum"]}:
        drawn.append(plots.spectra(spectra))
    for row in rows:
        if row["frequency_weights"]:
            drawn.append(plots.frequency_weights(row["frequency_weights"], row["label"]))
    if "depths" in study["figures"]:
        series: dict[str, dict[int, dict[str, float]]] = defaultdict(dict)
        for row in rows:
            series[row["method"]][row["depth"]] = row["measures"]
        drawn.append(plots.by_depth(series, _DEPTH_MEASURES))
    return drawn
