"""`underpaint detect`."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import click

from underpaint import api, parallel
from underpaint.analysis.detection import BLIND_SPOTS, Finding
from underpaint.cli import options
from underpaint.cli.terminal import progress_shown, show, show_json, tell
from underpaint.errors import FileError
from underpaint.photos.folders import some_photos_in


@click.command(epilog=BLIND_SPOTS)
@click.argument("photos", type=options.PATH, nargs=-1, required=True)
@options.as_json
def detect(photos: tuple[Path, ...], as_json: bool) -> None:
    """Look for signs of a hidden message in PHOTOS, which are files or folders.

    A score is about 0 for a typical untouched photo, and 1 or more raises an alarm. The exit
    status is 0 whatever the verdicts, and 6 if a photo could not be read.

    \b
      underpaint detect holiday.png
      underpaint detect ~/Pictures --json
    """
    paths = [
        p for given in photos for p in (some_photos_in([given]) if given.is_dir() else [given])
    ]

    def examined(index: int) -> Finding | FileError:
        try:
            return api.detect(paths[index])
        except FileError as error:
            return error

    with (
        progress_shown() as progress,
        closing(parallel.each(examined, len(paths), "Examining", progress)) as each,
    ):
        outcomes = list(zip(paths, each, strict=True))
    failures = [outcome for _, outcome in outcomes if isinstance(outcome, FileError)]
    if len(paths) == 1 and failures:
        raise failures[0]
    if as_json:
        rows = [
            {"photo": str(p), **(asdict(o) if isinstance(o, Finding) else {"error": str(o)})}
            for p, o in outcomes
        ]
        show_json({"photos": rows, "blind_spots": BLIND_SPOTS})
    else:
        show(f"{'Score':>6}  {'Verdict':<13}  Photo")
        for path, outcome in outcomes:
            show(_line(path, outcome))
        tell(BLIND_SPOTS)
    if failures:
        tell(f"Error: {len(failures):,} of {len(paths):,} photos could not be read")
        raise click.exceptions.Exit(FileError.exit_status)


def _line(path: Path, outcome: Finding | FileError) -> str:
    if isinstance(outcome, FileError):
        line = f"{'-':>6}  {'unread':<13}  {outcome}"
    else:
        score = "-" if outcome.score is None else f"{outcome.score:.2f}"
        line = f"{score:>6}  {outcome.verdict:<13}  {path}" + f" ({outcome.reason})" * bool(
            outcome.reason
        )
    # A file's name must not pass for a row of its own.
    return line.replace("\n", "\\n")
