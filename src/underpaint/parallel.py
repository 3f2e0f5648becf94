"""Independent pieces of work on all cores. NumPy, numba and ONNX Runtime release the GIL."""

import os
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from underpaint.progress import Progress, silent

Result = TypeVar("Result")

MAX_THREADS = 16


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def each(
    work: Callable[[int], Result], count: int, stage: str = "", progress: Progress = silent
) -> Generator[Result, None, None]:
    """The results of work(0) to work(count - 1), in order. Stopping early cancels the rest."""
    pool = ThreadPoolExecutor(min(cores(), MAX_THREADS))
    try:
        for done, result in enumerate(pool.map(work, range(count)), 1):
            progress(stage, done, count)
            yield result
    finally:
        pool.shutdown(cancel_futures=True)
