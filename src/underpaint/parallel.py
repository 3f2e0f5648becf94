"""Independent pieces of work on all cores. NumPy, numba and ONNX Runtime release the GIL."""

import os
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from underpaint.progress import Progress, silent

Result = TypeVar("Result")

MAX_THREADS = 16

_LIMIT: ContextVar[int] = ContextVar("threads", default=MAX_THREADS)


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def limited(threads: int) -> Iterator[None]:
    """For a worker that has other workers beside it. It holds for the calling thread."""
    token = _LIMIT.set(threads)
    try:
        yield
    finally:
        _LIMIT.reset(token)


def beside(work: Callable[[], Result]) -> Callable[[], Result]:
    """Start ``work`` on a spare core, if there is one. Returns a call that waits for its result."""
    if _threads() == 1:
        return cache(work)
    pool = _pool(_threads())
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future.result


def each(
    work: Callable[[int], Result], count: int, stage: str = "", progress: Progress = silent
) -> Generator[Result, None, None]:
    """The results of work(0) to work(count - 1), in order. Stopping early cancels the rest."""
    threads = _threads()
    pool = _pool(threads)
    try:
        results = (pool.map if threads > 1 and count > 1 else map)(work, range(count))
        for done, result in enumerate(results, 1):
            progress(stage, done, count)
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


def _threads() -> int:
    return min(cores(), _LIMIT.get())


def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, initializer=_LIMIT.set, initargs=(threads,))
