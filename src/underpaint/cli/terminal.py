"""Everything that the command shows, made safe for a terminal."""

import json
import math
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from underpaint.errors import UnderpaintError
from underpaint.files import explained
from underpaint.progress import Progress

if TYPE_CHECKING:
    import rich.progress

# Control characters other than tab and newline, direction overrides, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BAR_AFTER_SECONDS = 1.5
_LINE_EVERY_SECONDS = 10


def printable(text: str) -> str:
    """With each character that could drive a terminal written as an escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def tell(text: str) -> None:
    click.echo(printable(text), err=True)


def show(data: str | bytes) -> None:
    """To standard output: a text as a safe line, and bytes exactly."""
    if isinstance(data, str):
        encoding = sys.stdout.encoding if sys.stdout else "utf-8"
        data = f"{printable(data)}\n".encode(encoding, "backslashreplace")
    # A file of its own: sys.stdout may be unbuffered, and would then let a short write pass.
    with explained("write", "standard output"), open(1, "wb", closefd=False) as stdout:
        stdout.write(data)


def show_json(result: dict[str, Any] | list[Any]) -> None:
    show(json.dumps(result, indent=2, allow_nan=False))


def finite(value: float) -> float | None:
    """JSON has no infinity."""
    return value if math.isfinite(value) else None


def fail(error: UnderpaintError, *, as_json: bool) -> None:
    tell(f"Error: {error}")
    if as_json:
        with suppress(UnderpaintError):
            show_json({"error": str(error), "exit_status": error.exit_status, **vars(error)})


@contextmanager
def progress_shown() -> Iterator[Progress]:
    """Once the work has proved long: a bar on a terminal, or now and then a line in a log."""
    last = time.monotonic()
    bar: rich.progress.Progress | None = None

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last, bar
        waited = time.monotonic() - last
        if not sys.stderr.isatty():
            if waited >= _LINE_EVERY_SECONDS:
                tell(f"{stage} ({done:,} of {total:,})")
                last = time.monotonic()
        elif waited >= _BAR_AFTER_SECONDS:
            bar = bar or _started_bar()
            task = bar.tasks[0]
            if done < task.completed or total != task.total:
                bar.reset(task.id)
            bar.update(task.id, description=stage, completed=done, total=total)

    try:
        yield report
    finally:
        if bar:
            bar.stop()


def _started_bar() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("")
    bar.start()
    return bar
