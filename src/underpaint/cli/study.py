"""`underpaint study`."""

from pathlib import Path

import click

from underpaint.cli import options
from underpaint.cli.lab import Report, as_text
from underpaint.cli.terminal import progress_shown, show, tell
from underpaint.errors import extra_needed
from underpaint.lab.studies.catalogue import GROUPS, named
from underpaint.lab.studies.plan import Budget

_COUNT = click.IntRange(min=1)
_NAMES = "\n\n".join(
    f"{name}: {', '.join(GROUPS[name])}." for name in ("chat-gan", "afhs-gan", "security")
)


@click.command(epilog=_NAMES, context_settings={"show_default": True})
@click.argument("names", nargs=-1, required=True)
@options.folders("--train", "training", "Photos to train on.", required=True)
@options.folders("--test", "test", "Photos to measure on.", required=True)
@options.folders(
    "--other", "others", "Another set to measure on, for data-sets and detection-elsewhere."
)
@click.option("--steps", type=_COUNT, default=Budget.steps, metavar="N", help="Of every run.")
@click.option("--batch", type=_COUNT, default=Budget.batch, metavar="N", help="Crops in a step.")
@click.option("--crop", type=_COUNT, default=Budget.crop, metavar="SIDE", help="Of those crops.")
@options.limit
@options.steganalysis
@click.option("--jobs", type=_COUNT, default=1, metavar="N", help="Runs to do at once.")
@options.output("FOLDER", "For report.html, results.json and the runs.", required=True)
@options.force
@options.as_json
def study(
    names: tuple[str, ...],
    training: tuple[Path, ...],
    test: tuple[Path, ...],
    others: tuple[Path, ...],
    steps: int,
    batch: int,
    crop: int,
    limit: int | None,
    detectors_training: tuple[Path, ...],
    jobs: int,
    output: Path,
    force: bool,
    as_json: bool,
    **detection: int,
) -> None:
    """Run experiments from the two papers, and set the results beside theirs.

    Each of NAMES is a study listed below, a group of them, or "all". By default a run takes about
    five minutes of one core. Finished runs are reused, so the same command resumes.

    \b
      underpaint study truncation --train coco/train --test coco/val -o truncation
      underpaint study afhs-gan --train coco/train --test div2k --steps 20000 -o afhs-gan
    """
    named(names)
    files = Report(output / "report.html", output / "results.json", force)
    if output.is_dir():
        files.check()
    with extra_needed("a study"), progress_shown() as progress:
        from underpaint.lab.reports import studies as report
        from underpaint.lab.studies.running import run_studies

        findings = run_studies(
            names,
            training,
            test,
            output / "runs",
            others=others,
            budget=Budget(steps, batch, crop),
            limit=limit,
            detectors_training=detectors_training,
            steganalysis=options.steganalysis_of(detection),
            jobs=jobs,
            progress=progress,
            notify=tell,
        )
    text = report.as_json(findings)
    files.write(report.as_html(findings), text)
    if as_json:
        show(text.encode())
        return
    for section in map(report.section, findings["studies"]):
        show("\n\n".join([section.title, *map(as_text, section.tables)]) + "\n")
