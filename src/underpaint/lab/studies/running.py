"""Running studies, whole."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from underpaint.errors import UsageError
from underpaint.files import StrPath, explained
from underpaint.lab.steganalysis.settings import Steganalysis
from underpaint.lab.studies import catalogue
from underpaint.lab.studies.findings import finding
from underpaint.lab.studies.plan import Budget, Folders, Plan
from underpaint.lab.studies.records import Findings
from underpaint.lab.studies.work import complete
from underpaint.photos.folders import photos_in
from underpaint.progress import Notify, Progress, quiet, silent


def run_studies(
    names: Sequence[str],
    training: Sequence[StrPath],
    test: Sequence[StrPath],
    work: StrPath,
    *,
    others: Sequence[StrPath] = (),
    budget: Budget = Budget(),  # noqa: B008  # It is frozen.
    limit: int | None = None,
    detectors_training: Sequence[StrPath] = (),
    steganalysis: Steganalysis = Steganalysis(),  # noqa: B008
    jobs: int = 1,
    progress: Progress = silent,
    notify: Notify = quiet,
) -> Findings:
    """Train on the folders ``training``, and measure on ``test`` and on each of ``others``.

    Detectors are trained on ``detectors_training``, or else on ``training``.
    Models and results are kept in the folder ``work``, and any later call reuses them.
    """
    studies = catalogue.named(names)
    taught = Folders.of([*map(Path, training)])
    plan = Plan(
        budget,
        taught,
        Folders.of([*map(Path, test)]),
        [Folders.of([Path(folder)]) for folder in others],
        limit,
        Folders.of([*map(Path, detectors_training)]) if detectors_training else taught,
        steganalysis,
    )
    trained_on, tested_on = (
        {photo.resolve() for photo in photos_in(map(Path, folders))}
        for folders in ([*training, *detectors_training], [*test, *others])
    )
    if both := trained_on & tested_on:
        raise UsageError(f"{min(both)} is among both the training and the test photos")
    for name in [name for name, study in studies.items() if not plan.photos(study)]:
        if name in names:
            raise UsageError(f"the study {name} needs at least one folder of other photos: --other")
        notify(f"Left out: {name}, which needs --other")

    cases = [
        (name, study, photos) for name, study in studies.items() for photos in plan.photos(study)
    ]
    tests = [
        t
        for _, study, photos in cases
        for row in study.rows
        for t in plan.tests(study, row, photos)
    ]
    work = Path(work)
    with explained("write", work):
        work.mkdir(parents=True, exist_ok=True)
    complete(tests, work, jobs, progress, notify)
    return {
        "budget": asdict(budget),
        "training": plan.training.names,
        "steganalysis": {**asdict(steganalysis), "training": plan.detectors_training.names},
        "studies": [finding(*case, plan, work) for case in cases],
    }
