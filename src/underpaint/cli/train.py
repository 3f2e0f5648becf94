"""`underpaint train`."""

from dataclasses import asdict
from pathlib import Path

import click

from underpaint.cli import options
from underpaint.cli.terminal import progress_shown, show_json, tell
from underpaint.errors import extra_needed
from underpaint.lab.recipe import BUILT_IN, read_recipe


@click.command(epilog=f"The built-in recipes are {', '.join(BUILT_IN)}.")
@click.argument("recipe")
@click.argument("photos", type=options.PATH, nargs=-1, required=True)
@options.output("FILE", "The model to write.", required=True)
@click.option("--logs", type=options.PATH, metavar="FOLDER", help="Write logs for TensorBoard.")
@options.force
@options.as_json
def train(
    recipe: str,
    photos: tuple[Path, ...],
    output: Path,
    logs: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Train a model for --model, by RECIPE, on the folders PHOTOS.

    RECIPE is a TOML file or a built-in recipe's name. After an interruption, the same command
    resumes.

    \b
      underpaint train fast ~/Pictures -o mine.model
      torchrun --nproc-per-node 4 -m underpaint -- train paper coco -o paper.model
    """
    chosen = read_recipe(recipe)
    with extra_needed("training"), progress_shown() as progress:
        from underpaint.lab.training import train as run

        card = run(chosen, photos, output, force=force, logs=logs, progress=progress, notify=tell)
    if card is None:
        return
    if as_json:
        show_json({"output": str(output), **asdict(card)})
    elif chosen.learns_costs:
        tell(f"Wrote {output}. It prices changes for `hide --model`; `reveal` does not need it.")
    elif chosen.robust:
        tell(f"Wrote {output}. At full strength it marks held-out photos at {card.psnr:.2f} dB.")
    elif chosen.phase:
        read = card.measured["information_bound_bpp"] / max(card.measured["load_bpp"], 1e-3)
        tell(f"Wrote {output}. On held-out photos it reads {read:.1%} of the load that it places.")
    else:
        tell(
            f"Wrote {output}. On held-out photos it reads {card.measured['bit_accuracy']:.2%} of "
            f"{card.depth * chosen.carried_share:.3g} bits per pixel right, at {card.psnr:.2f} dB."
        )
