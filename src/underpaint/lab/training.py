"""A whole training run: from a recipe and folders of photos to a model file."""

import hashlib
import pickle
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from underpaint.errors import FileError
from underpaint.files import StrPath, check_writable, explained, writing
from underpaint.lab.chat_gan import Extractor, Generator
from underpaint.lab.data import Photos
from underpaint.lab.export import finished, to_onnx
from underpaint.lab.measure import measure
from underpaint.lab.recipe import Recipe, read_recipe
from underpaint.lab.trainer import Trainer
from underpaint.models.card import Card
from underpaint.models.model import write_model
from underpaint.progress import Progress, silent


def train(
    recipe: Recipe | StrPath,
    folders: Sequence[StrPath],
    output: StrPath,
    *,
    force: bool = False,
    checkpoint_seconds: float = 20,
    progress: Progress = silent,
    notify: Callable[[str], None] = lambda text: None,
) -> Card:
    """Train a model and write it to ``output``, on a CUDA GPU if there is one.

    The run is saved beside the output every ``checkpoint_seconds``, and the same call resumes it.
    ``notify`` is told of skipped photos and of resuming.
    """
    recipe = recipe if isinstance(recipe, Recipe) else read_recipe(recipe)
    output = Path(output)
    check_writable(output, force=force)
    photos = Photos(folders, recipe, progress)
    for cause in photos.skipped:
        notify(f"Skipped: {cause}")
    trainer = Trainer(recipe, photos, torch.device("cuda" if torch.cuda.is_available() else "cpu"))

    checkpoint = output.with_name(f"{output.name}.checkpoint")
    run = {"recipe": asdict(recipe), "photos": photos.description()["pixels_sha256"]}
    if checkpoint.exists():
        trainer.restore(_read_checkpoint(checkpoint, run))
        notify(f"Resuming from step {trainer.steps_done:,} of {recipe.all_steps:,}")
    saved = time.monotonic()
    while trainer.steps_done < recipe.all_steps:
        psnr, accuracy = trainer.step()
        if time.monotonic() - saved >= checkpoint_seconds or trainer.steps_done == recipe.all_steps:
            with writing(checkpoint, force=True) as file:
                torch.save({"run": run, "state": trainer.state()}, file)
            saved = time.monotonic()
        progress(
            f"Training: {psnr:.1f} dB, {accuracy:.1%} of bits", trainer.steps_done, recipe.all_steps
        )

    progress("Measuring and exporting", 0, 1)
    card = _export(trainer, output, force)
    checkpoint.unlink()
    return card


def _read_checkpoint(path: Path, run: dict[str, Any]) -> dict[str, Any]:
    try:
        with explained("read", path):
            saved = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise FileError(f"{path} is not a checkpoint; delete it to start afresh") from error
    if not isinstance(saved, dict) or saved.get("run") != run:
        raise FileError(
            f"{path} is from a run with another recipe or other photos; "
            "delete it to start afresh, or name another output"
        )
    state: dict[str, Any] = saved["state"]
    return state


def _export(trainer: Trainer, output: Path, force: bool) -> Card:
    recipe = trainer.recipe
    channels, depth, phase = recipe.channels, recipe.depth, recipe.phase
    generator = finished(trainer.generator, Generator(channels, depth, recipe.truncation, phase))
    extractor = finished(trainer.extractor, Extractor(channels, depth, phase))
    measured = measure(generator, extractor, trainer.photos.held_out())
    extractor_graph = to_onnx(extractor, stego=channels)
    card = Card(
        method=recipe.method,
        channels=channels,
        depth=depth,
        phase=phase,
        psnr=measured.pop("psnr"),
        extractor_sha256=hashlib.sha256(extractor_graph).hexdigest(),
        recipe=asdict(recipe),
        data=trainer.photos.description(),
        measured=measured,
    )
    generator_graph = to_onnx(generator, cover=channels, bits=depth)
    with writing(output, force=force) as file:
        write_model(file, card, generator_graph, extractor_graph)
    return card
