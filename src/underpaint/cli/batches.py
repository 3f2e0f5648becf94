"""What the commands share when they are given many photos."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from underpaint.cli import options
from underpaint.cli.terminal import show_json, tell
from underpaint.errors import FileError, UsageError
from underpaint.progress import Progress

if TYPE_CHECKING:
    from underpaint.batch.run import Row, Run


@dataclass(frozen=True)
class Batch:
    report: Path | None
    workers: int | None
    scheduler: str | None

    def refuse(self) -> None:
        """For one photo, where these options would be ignored."""
        if self != Batch(None, None, None):
            raise UsageError("--report, --workers and --scheduler are for a folder of photos")

    def report_for(self, folder: Path) -> Path:
        """Beside the results and not among them, since it tells what they hold."""
        if not folder.is_dir() and (folder.exists() or not folder.absolute().parent.is_dir()):
            cause = "it is a file" if folder.exists() else f"there is no folder {folder.parent}"
            raise FileError(f"cannot use {folder} as the folder for the results: {cause}")
        return self.report or beside(folder, ".report.json")

    def run(
        self, report: Path | None, inputs: Iterable[Path | None], force: bool, progress: Progress
    ) -> "Run":
        from underpaint.batch.run import Run
        from underpaint.batch.workers import Workers

        if self.workers and self.scheduler:
            raise UsageError("give either --workers or --scheduler, not both")
        return Run(Workers(self.workers, self.scheduler), report, inputs, force, progress, tell)


def taken(command: options.Command) -> options.Command:
    """The command gets a `Batch`, as `batch`."""

    @wraps(command)
    def given(report: Path | None, workers: int | None, scheduler: str | None, **rest: Any) -> Any:
        return command(batch=Batch(report, workers, scheduler), **rest)

    report = click.option(
        "--report", type=options.PATH, metavar="FILE", help="For a folder: the report, as JSON."
    )
    workers = click.option(
        "--workers",
        type=click.IntRange(min=1),
        metavar="N",
        help="For a folder: use N cores instead of all.",
    )
    return cast(options.Command, report(workers(options.scheduler(given))))


def conclude(
    run: "Run", result: dict[str, Any], as_json: bool, summary: Callable[[list["Row"]], None]
) -> None:
    """Report, and end with the highest status of any photo."""
    run.finish(result)
    rows = result["photos"]
    if as_json:
        show_json(result)
    else:
        summary(rows)
    if failed := [row["exit_status"] for row in rows if "error" in row]:
        tell(f"Error: {len(failed):,} of {len(rows):,} photos failed")
        raise click.exceptions.Exit(max(failed))


def tell_troubles(rows: list["Row"]) -> None:
    for row in rows:
        if trouble := row.get("error") or row.get("skipped"):
            word = "Failed" if "error" in row else "Skipped"
            tell(f"{word} {row['photo']}: {trouble}".replace("\n", "\\n"))


def beside(folder: Path, ending: str) -> Path:
    return Path(f"{folder.resolve() if folder.name in ('', '..') else folder}{ending}")
