"""What the researchers' commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from underpaint.errors import UsageError

if TYPE_CHECKING:
    from underpaint.lab.reports.page import Table


@contextmanager
def extra_needed(work: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f'{work} needs {error.name}; install the "train" extra: pip install ".[train]"'
        ) from error


def as_text(table: "Table") -> str:
    """Without the cells' asides."""
    rows = [table.headings, *([cell.text for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    align = str.ljust if table.prose else str.rjust
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(align, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    )
