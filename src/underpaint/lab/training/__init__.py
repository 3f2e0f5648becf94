"""A whole training run: from a recipe and folders of photos to a model file."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from underpaint.errors import FileError
from underpaint.files import StrPath, check_writable, explained
from underpaint.lab import plugins
from underpaint.lab.recipe import Recipe, read_recipe
from underpaint.lab.training.checkpoint import Checkpoint
from underpaint.lab.training.cost_trainer import CostTrainer
from underpaint.lab.training.data import Photos
from underpaint.lab.training.export import export
from underpaint.lab.training.history import Figures
from underpaint.lab.training.phase_trainer import PhaseTrainer
from underpaint.lab.training.rehearsal import rehearse
from underpaint.lab.training.robust_trainer import RobustTrainer
from underpaint.lab.training.run import Run, SingleLossRun
from underpaint.lab.training.team import Team, joined
from underpaint.lab.training.trainer import Trainer
from underpaint.models.card import COST_METHOD, PHASE_METHOD, ROBUST_METHOD, Card
from underpaint.progress import Notify, Progress, quiet, silent

LOOK_EVERY = 25
"""Steps between readings of the figures. Each reading waits for the GPU."""

OWN_TRAINERS: dict[str, Callable[[Recipe, Photos, Team], SingleLossRun]] = {
    COST_METHOD: CostTrainer,
    PHASE_METHOD: PhaseTrainer,
    ROBUST_METHOD: RobustTrainer,
}


def train(
    recipe: Recipe | StrPath,
    folders: Sequence[StrPath],
    output: StrPath,
    *,
    force: bool = False,
    logs: StrPath | None = None,
    checkpoint_seconds: float = 20,
    progress: Progress = silent,
    notify: Notify = quiet,
) -> Card | None:
    """Train a model and write it to ``output``, on a CUDA GPU if there is one.

    The run is saved beside the output every ``checkpoint_seconds``, and the same call resumes it.
    ``logs`` is a folder for TensorBoard. ``notify`` is told of skipped photos and of resuming.
    Under `torchrun`, the first process reports and writes, and the others return None.
    """
    recipe = recipe if isinstance(recipe, Recipe) else read_recipe(recipe)
    output = Path(output)
    with joined() as team:
        if team.leads:
            check_writable(output, force=force)
        else:
            progress, notify, logs = silent, quiet, None
        if recipe.method not in OWN_TRAINERS:
            rehearse(recipe)
        photos = Photos(folders, recipe, progress)
        for cause in photos.skipped:
            notify(f"Skipped: {cause}")
        run = {"recipe": recipe.published(), "photos": photos.description()["pixels_sha256"]}
        if team.leaders(run) != run:
            raise FileError(
                f"process {team.rank} has another recipe or other photos than the first"
            )

        trainer: Run = OWN_TRAINERS.get(recipe.method, Trainer)(recipe, photos, team)
        code = plugins.digest(getattr(recipe, key) for key in recipe.plugged)
        checkpoint = Checkpoint(Path(f"{output}.checkpoint"), run, code, recipe.all_steps)
        if state := team.leaders(checkpoint.read() if team.leads else None):
            try:
                trainer.restore(state)
            except RuntimeError as error:
                raise checkpoint.outdated() from error
            notify(f"Resuming from step {trainer.steps_done:,} of {recipe.all_steps:,}")
        with _logged(logs, trainer.steps_done) as log:
            _run(trainer, checkpoint, checkpoint_seconds, log, progress)
    if not team.leads:
        return None
    progress("Measuring and exporting", 0, 1)
    if isinstance(trainer, SingleLossRun):
        card = trainer.export(output, force)
    else:
        assert isinstance(trainer, Trainer)
        card = export(trainer, photos, output, force)
    checkpoint.path.unlink()
    return card


def _run(
    trainer: Run,
    checkpoint: Checkpoint,
    seconds: float,
    log: Callable[[int, Figures], None],
    progress: Progress,
) -> None:
    steps, saved, stage = trainer.recipe.all_steps, time.monotonic(), "Training"
    while trainer.steps_done < steps:
        trainer.step()
        done = trainer.steps_done
        due = trainer.team.leads and (time.monotonic() - saved >= seconds or done == steps)
        if due or done % LOOK_EVERY == 0:
            figures = trainer.history.latest()
            log(done, figures)
            stage = f"Training: {trainer.status(figures)}"
        if due:
            checkpoint.write(trainer.state())
            saved = time.monotonic()
        progress(stage, done, steps)


@contextmanager
def _logged(folder: StrPath | None, first_step: int) -> Iterator[Callable[[int, Figures], None]]:
    if folder is None:
        yield lambda step, figures: None
        return
    from torch.utils.tensorboard import SummaryWriter

    def log(step: int, figures: Figures) -> None:
        for name, value in figures._asdict().items():
            writer.add_scalar(name, value, step)

    with explained("write", folder):
        # Steps logged after the checkpoint are about to be run again.
        writer = SummaryWriter(str(folder), purge_step=first_step + 1, flush_secs=10)
    with writer:
        yield log
