"""Doing the runs that a folder still lacks, one after another or several at once."""

import json
import multiprocessing
import os
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

import torch

from underpaint.files import writing
from underpaint.lab.evaluation import Subject, evaluate
from underpaint.lab.studies.plan import Run, Test
from underpaint.lab.training import train
from underpaint.progress import Notify, Progress, silent


def complete(
    tests: Iterable[Test], work: Path, jobs: int, progress: Progress, notify: Notify
) -> None:
    by_run: dict[Run, list[Test]] = defaultdict(list)
    for test in dict.fromkeys(tests):
        if not test.result(work).exists():
            by_run[test.run].append(test)
    told: set[str] = set()

    def tell(notes: list[str]) -> None:
        for note in dict.fromkeys(notes):
            if note not in told:
                notify(note)
        told.update(notes)

    if jobs == 1:
        for number, wanted in enumerate(by_run.values(), 1):
            tell(_do(wanted, work, _headed(f"Run {number} of {len(by_run)}", progress)))
        return
    others = set(multiprocessing.active_children())
    threads = max(1, (os.cpu_count() or 1) // jobs)
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, context, torch.set_num_threads, (threads,)) as pool:
        try:
            futures = [pool.submit(_do, wanted, work) for wanted in by_run.values()]
            for done, future in enumerate(as_completed(futures), 1):
                tell([] if future.exception() else future.result())
                progress("Runs finished", done, len(futures))
        except BaseException:
            # Left alone, they would finish every queued run. Their checkpoints keep their work.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise
    # Only now, so that one failure does not cost the other runs.
    for future in futures:
        future.result()


def _headed(heading: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"{heading}. {stage}", done, total)


def _do(tests: list[Test], work: Path, progress: Progress = silent) -> list[str]:
    """Train one run and test it. Returns what the user should be told."""
    run, notes = tests[0].run, list[str]()
    model = run.model(work)
    if not model.exists():
        train(run.recipe, run.photos.paths, model, progress=progress, notify=notes.append)
    for test in tests:
        journal = test.result(work).with_suffix(".journal")
        evaluation = evaluate(
            [Subject(model=model, ones=test.ones)],
            test.photos.paths,
            limit=test.limit,
            vgg="vgg" in test.slow_measures,
            inception="inception" in test.slow_measures,
            journal=journal,
            progress=progress,
            notify=notes.append,
        )
        with writing(test.result(work), force=True) as file:
            file.write(json.dumps(evaluation["results"][0]).encode())
        journal.unlink()
    return notes
