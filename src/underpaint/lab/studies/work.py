"""Doing the runs that a folder still lacks, one after another or several at once."""

import multiprocessing
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from pathlib import Path

import torch

from underpaint import parallel
from underpaint.errors import FileError, UsageError
from underpaint.lab.evaluation import evaluate
from underpaint.lab.evaluation.perception import Perception
from underpaint.lab.steganalysis.examiner import LEAST_PHOTOS
from underpaint.lab.studies.detection import examine
from underpaint.lab.studies.plan import Run, Shipped, Test
from underpaint.lab.training import train
from underpaint.photos.folders import photos_in
from underpaint.photos.reading import read_photo
from underpaint.progress import Notify, Progress, silent


def complete(
    tests: Iterable[Test], work: Path, jobs: int, progress: Progress, notify: Notify
) -> None:
    lacking = [test for test in dict.fromkeys(tests) if not test.result(work).exists()]
    _check(lacking)
    by_run: dict[Run | Shipped, list[Test]] = {run: [] for test in lacking for run in test.runs}
    for test in lacking:
        if not test.analyst:
            by_run.setdefault(test.run, []).append(test)
    _do_all(by_run, work, jobs, progress, notify)
    examine([test for test in lacking if test.analyst], work, progress)


def _do_all(
    by_run: dict[Run | Shipped, list[Test]],
    work: Path,
    jobs: int,
    progress: Progress,
    notify: Notify,
) -> None:
    told: set[str] = set()

    def tell(notes: list[str]) -> None:
        for note in dict.fromkeys(notes):
            if note not in told:
                notify(note)
        told.update(notes)

    if jobs == 1:
        for number, job in enumerate(by_run.items(), 1):
            tell(_do(*job, work, _headed(f"Run {number} of {len(by_run)}", progress)))
        return
    others = set(multiprocessing.active_children())
    threads = max(1, parallel.cores() // jobs)
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, context, torch.set_num_threads, (threads,)) as pool:
        try:
            futures = [pool.submit(_do, *job, work) for job in by_run.items()]
            for done, future in enumerate(as_completed(futures), 1):
                tell([] if future.exception() else future.result())
                progress("Runs finished", done, len(futures))
        except BaseException:
            # Left alone, they would finish every queued run. Their checkpoints keep their work.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise
    # Only now, so that one failure does not cost the other runs.
    try:
        for future in futures:
            future.result()
    except BrokenExecutor as error:
        raise UsageError(
            "a run was killed, perhaps for lack of memory; use fewer --jobs"
        ) from error


def _check(tests: list[Test]) -> None:
    """Find before training whatever would make the tests fail after it."""
    for photos, limit in dict.fromkeys((test.photos, test.limit) for test in tests):
        if not any(map(_in_colour, photos_in(photos.paths)[:limit])):
            raise FileError(f"there is no colour photo to test on in {' or '.join(photos.names)}")
    for photos in {test.analyst.photos for test in tests if test.analyst}:
        if len(photos_in(photos.paths)) < LEAST_PHOTOS:
            raise UsageError(f"detectors need at least {LEAST_PHOTOS} photos to train on")
    needed = {name for test in tests for name in test.slow_measures}
    Perception("vgg" in needed, "inception" in needed, "this study cannot do without it")


def _in_colour(path: Path) -> bool:
    try:
        return read_photo(path).stored_as_rgb
    except FileError:
        return False


def _headed(heading: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"{heading}. {stage}", done, total)


def _do(
    run: Run | Shipped, tests: list[Test], work: Path, progress: Progress = silent
) -> list[str]:
    """Train one run and test it. Returns what the user should be told."""
    notes = list[str]()
    if isinstance(run, Run) and not (model := run.model(work)).exists():
        try:
            train(run.recipe, run.photos.paths, model, progress=progress, notify=notes.append)
        except UsageError as error:
            raise UsageError(f"the run {model.stem} failed at this budget: {error}") from error
    for test in tests:
        journal = test.result(work).with_suffix(".journal")
        evaluation = evaluate(
            [run.subject(work, test.ones)],
            test.photos.paths,
            limit=test.limit,
            vgg="vgg" in test.slow_measures,
            inception="inception" in test.slow_measures,
            journal=journal,
            progress=progress,
            notify=notes.append,
        )
        test.write(work, evaluation["results"][0])
        journal.unlink()
    return notes
