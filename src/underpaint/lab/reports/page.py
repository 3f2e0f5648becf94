"""A report's parts, and the HTML page that holds them with no outside file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import jinja2

from underpaint.lab.reports.measures import MEASURES


class Cell(NamedTuple):
    text: str
    aside: str = ""


@dataclass(frozen=True)
class Table:
    """Each row starts with its label. The other cells are numbers, unless ``prose``."""

    headings: list[str]
    rows: list[list[Cell]]
    prose: bool = False


class Picture(NamedTuple):
    caption: str
    kind: str
    """Of image: "png" or "svg+xml"."""
    base64: str


@dataclass(frozen=True)
class Section:
    title: str
    notes: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    plots: list[Picture] = field(default_factory=list)
    gallery: list[Picture] = field(default_factory=list)


def glossary(names: Iterable[str]) -> Section:
    used = set(names)
    rows = [[Cell(m.title), Cell(m.meaning)] for name, m in MEASURES.items() if name in used]
    return Section("The measures", tables=[Table(["Measure", "Meaning"], rows, prose=True)])


def html(title: str, notes: list[str], sections: list[Section]) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("underpaint.lab.reports", "."),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    page = environment.get_template("page.html").render(title=title, notes=notes, sections=sections)
    return page.encode(errors="replace")
