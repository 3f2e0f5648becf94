"""`underpaint detect`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import underpaint
from underpaint.analysis import BLIND_SPOTS
from underpaint.cli import batches, options
from underpaint.cli.terminal import progress_shown, show, tell
from underpaint.errors import UsageError


@click.command(epilog=BLIND_SPOTS)
@click.argument("photos", type=options.PATH, nargs=-1, required=True)
@batches.taken
@options.force
@options.as_json
def detect(photos: tuple[Path, ...], batch: batches.Batch, force: bool, as_json: bool) -> None:
    """Look for signs of a hidden message in PHOTOS, which are files or folders, or "-".

    A score is about 0 for a typical untouched photo, and 1 or more raises an alarm. The exit
    status is 0 whatever the verdicts, and 6 if a photo could not be read. With --report, the same
    command resumes after an interruption.

    \b
      underpaint detect holiday.png
      underpaint detect ~/Pictures --report findings.json
    """
    from underpaint.batch import commands

    if options.STANDARD in photos and (len(photos) > 1 or batch.report):
        raise UsageError('"-" cannot go with other photos, or with --report')
    alone = len(photos) == 1 and not photos[0].is_dir() and not batch.report
    with progress_shown() as progress:
        run = batch.run(batch.report, photos, force, progress)
        if alone:
            batch.refuse()
            found = underpaint.detect(options.photo(photos[0]))
            rows = [{"photo": str(photos[0]), **asdict(found)}]
        else:
            rows = commands.detect(run, photos)
    batches.conclude(run, {"photos": rows, "blind_spots": BLIND_SPOTS}, as_json, _table)


def _table(rows: list[dict[str, Any]]) -> None:
    show(f"{'Score':>6}  {'Verdict':<13}  Photo")
    for row in rows:
        score = "-" if row.get("score") is None else f"{row['score']:.2f}"
        remark = row.get("error") or row["reason"]
        line = f"{score:>6}  {row.get('verdict', 'unread'):<13}  {row['photo']}"
        # A file's name must not pass for a row of its own.
        show((f"{line} ({remark})" if remark else line).replace("\n", "\\n"))
    tell(BLIND_SPOTS)
