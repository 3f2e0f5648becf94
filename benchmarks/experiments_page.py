"""Redraw the tables and plots of docs/experiments.md from the kept results of the studies."""

import base64
import json

from benchmarks.common import ROOT
from underpaint.lab.reports.page import Cell, Table
from underpaint.lab.reports.studies import section

PAGE = ROOT / "docs/experiments.md"
MARK = "<!-- The rest is written by `python -m benchmarks.experiments_page`. -->\n"


def cell(content: Cell) -> str:
    text = f"**{content.text}**" if content.text == "did not hold" else content.text
    return f"{text}<br><sub>{content.aside}</sub>" if content.aside else text


def markdown(table: Table) -> str:
    rows = [table.headings, ["---"] * len(table.headings), *(map(cell, row) for row in table.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parts = [PAGE.read_text("utf-8").partition(MARK)[0] + MARK.rstrip()]
    for paper in ("CHAT-GAN", "Security", "AFHS-GAN"):
        parts.append(f"## {paper}")
        findings = json.loads(
            (ROOT / f"benchmarks/results/studies-{paper.lower()}.json").read_text()
        )
        for study in findings["studies"]:
            shown = section(study)
            parts += [f"### {shown.title}", *shown.notes, *map(markdown, shown.tables)]
            repeated = [each["name"] for each in findings["studies"]].count(study["name"]) > 1
            stem = f"{study['name']}-{study['folders'][0]}" if repeated else study["name"]
            for plot in shown.plots:
                file = f"experiments/{stem}.svg"
                (PAGE.parent / file).write_bytes(base64.b64decode(plot.base64))
                parts.append(f"![{plot.caption}]({file})\n\n{plot.caption}")
    PAGE.write_text("\n\n".join(parts) + "\n", "utf-8")


if __name__ == "__main__":
    main()
