"""`underpaint train`."""

from dataclasses import asdict
from pathlib import Path

import click

from underpaint.cli import options
from underpaint.cli.terminal import progress_shown, show_json, tell
from underpaint.errors import UsageError
from underpaint.lab.recipe import read_recipe


@click.command()
@click.argument("recipe")
@click.argument("photos", type=options.PATH, nargs=-1, required=True)
@options.output("FILE", "The model to write.", required=True)
@options.force
@options.as_json
def train(recipe: str, photos: tuple[Path, ...], output: Path, force: bool, as_json: bool) -> None:
    """Train a model for --model, by RECIPE, on the folders PHOTOS.

    RECIPE is a TOML file, or one of paper, fast and fast-phase. After an interruption, the same
    command resumes.

    \b
      underpaint train fast ~/Pictures -o mine.model
    """
    chosen = read_recipe(recipe)
    try:
        from underpaint.lab.training import train as run
    except ModuleNotFoundError as error:
        raise UsageError(
            f'training needs {error.name}; install the "train" extra: pip install ".[train]"'
        ) from error
    with progress_shown() as progress:
        card = run(chosen, photos, output, force=force, progress=progress, notify=tell)
    if as_json:
        show_json({"output": str(output), **asdict(card)})
    else:
        tell(
            f"Wrote {output}. On held-out photos it reads {card.measured['bit_accuracy']:.2%} of "
            f"{card.depth} bits per pixel right, at {card.psnr:.2f} dB."
        )
