"""What the researchers' commands share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from underpaint.cli.terminal import tell
from underpaint.files import check_writable, writing

if TYPE_CHECKING:
    from underpaint.lab.reports.page import Table


@dataclass(frozen=True)
class Report:
    """A page and its JSON, which are written together."""

    page: Path
    figures: Path
    force: bool

    def check(self, inputs: Sequence[Path] = ()) -> None:
        for path in (self.page, self.figures):
            check_writable(path, force=self.force, keep=inputs)

    def write(self, html: bytes, json: str) -> None:
        with (
            writing(self.page, force=self.force) as first,
            writing(self.figures, force=self.force) as second,
        ):
            first.write(html)
            second.write(json.encode())
        tell(f"Wrote {self.page} and {self.figures}.")


def as_text(table: "Table") -> str:
    """Without the cells' asides."""
    rows = [table.headings, *([cell.text for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    align = str.ljust if table.prose else str.rjust
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(align, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    )
