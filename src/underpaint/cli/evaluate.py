"""`underpaint evaluate`."""

from dataclasses import replace
from pathlib import Path

import click

from underpaint.cli import options
from underpaint.cli.lab import Report, as_text
from underpaint.cli.terminal import progress_shown, show, tell
from underpaint.errors import UsageError, extra_needed
from underpaint.lab.steganalysis.settings import DETECTORS
from underpaint.limits import MIN_PSNR

_SHOWN = ("psnr", "ssim", "accuracy", "effective_bpp", "shannon_bpp", "delivered_bpp")


@click.command()
@click.argument("photos", type=options.PATH, nargs=-1, required=True)
@click.option("--method", "methods", multiple=True, metavar="NAME", help="Repeat it for more.")
@click.option(
    "--model",
    "models",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="Repeat it for more.",
)
@click.option(
    "--min-psnr",
    "floors",
    type=float,
    multiple=True,
    metavar="DB",
    help=f"Fill each photo down to this; repeat it for more. Without it, methods get "
    f"{MIN_PSNR:g} and models run at their own strength.",
)
@click.option(
    "--bpp",
    "rates",
    type=float,
    multiple=True,
    metavar="BITS",
    help="Instead, hide a message of so many bits per pixel; repeat it for more.",
)
@click.option(
    "--bytes", "sizes", type=int, multiple=True, metavar="N", help="Or one of so many bytes."
)
@click.option(
    "--service",
    "services",
    metavar="NAME",
    multiple=True,
    help='Also send each message through a simulated chat app, or "all". Repeat it for more.',
)
@click.option(
    "--detector",
    "detectors",
    type=click.Choice(DETECTORS),
    multiple=True,
    help="Train it against each method, and measure its error. Repeat it for more.",
)
@options.steganalysis
@click.option(
    "--crop",
    type=click.IntRange(min=0),
    default=256,
    show_default=True,
    metavar="SIDE",
    help="Use the middle of each photo; 0 for all of it.",
)
@options.limit
@click.option("--no-vgg", is_flag=True, help="Leave out the VGG loss, which is slow on a CPU.")
@click.option("--no-inception", is_flag=True, help="Leave out the Inception Score.")
@options.output("REPORT", "Write REPORT.html and REPORT.json.  [default: evaluation]")
@options.scheduler
@options.force
@options.as_json
def evaluate(
    photos: tuple[Path, ...],
    methods: tuple[str, ...],
    models: tuple[Path, ...],
    floors: tuple[float, ...],
    rates: tuple[float, ...],
    sizes: tuple[int, ...],
    services: tuple[str, ...],
    detectors: tuple[str, ...],
    detectors_training: tuple[Path, ...],
    crop: int,
    limit: int | None,
    no_vgg: bool,
    no_inception: bool,
    output: Path | None,
    scheduler: str | None,
    force: bool,
    as_json: bool,
    **budget: int,
) -> None:
    """Measure methods and models on the folders PHOTOS: quality, capacity, cost and detection.

    With no --method or --model, every method that suits the crop is measured. After an
    interruption, the same command resumes.

    \b
      underpaint evaluate ~/Pictures --min-psnr 46 --min-psnr 37
      underpaint evaluate kodak --model mine.model --method chat-gan -o kodak.html
      underpaint evaluate coco --method hill --method chat-gan --bpp 1 --detector scrmq1
      underpaint evaluate clic --method robust --crop 0 --bytes 1024 --service all
    """
    from underpaint.embedding.registry import all_methods
    from underpaint.photos.services import SERVICES

    stem = output or Path()
    if stem.is_dir():
        stem /= "evaluation"
    elif stem.suffix.lower() in (".html", ".json"):
        stem = stem.with_suffix("")
    files, journal = (
        Report(Path(f"{stem}.html"), Path(f"{stem}.json"), force),
        Path(f"{stem}.journal"),
    )
    files.check(models)
    if not (methods or models):
        suiting = (each for each in all_methods().values() if not 0 < crop < each.least_side)
        methods = tuple(each.name for each in suiting)
    services = tuple(SERVICES) if "all" in services else tuple(dict.fromkeys(services))

    if detectors_training and not detectors:
        raise UsageError("--detector-train needs --detector")
    messages = [*((rate, None) for rate in rates), *((None, size) for size in sizes)]
    steganalysis = replace(options.steganalysis_of(budget), detectors=detectors)

    with extra_needed("evaluation"), progress_shown() as progress:
        from underpaint.lab import evaluation
        from underpaint.lab.reports import detection
        from underpaint.lab.reports import evaluation as report

        subjects = [
            evaluation.Subject(method, model, floor, bpp=bpp, size=size, services=services)
            for method, model in [*((m, None) for m in methods), *((None, m) for m in models)]
            for floor in floors or [None]
            for bpp, size in messages or [(None, None)]
        ]
        result = evaluation.evaluate(
            subjects,
            photos,
            crop=crop,
            limit=limit,
            vgg=not no_vgg,
            inception=not no_inception,
            steganalysis=steganalysis if detectors else None,
            training=detectors_training,
            journal=journal,
            scheduler=scheduler,
            progress=progress,
            notify=tell,
        )
    text = report.as_json(result)
    files.write(report.as_html(result), text)
    journal.unlink(missing_ok=True)
    shown = (*_SHOWN, *(f"survived_{name}" for name in services))
    tables = [report.table(result["results"], shown)]
    if found := {
        each["label"]: each["detection"] for each in result["results"] if each["detection"]
    }:
        tables.append(detection.table(found))
    show(text.encode() if as_json else "\n\n".join(map(as_text, tables)))
