"""Where tasks run. A task takes and gives bytes, so a worker needs no file of ours."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from underpaint import parallel
from underpaint.errors import FileError, UnderpaintError

Result = TypeVar("Result")
Tag = TypeVar("Tag")

_BYTES_A_WORKER = 1500 << 20


@dataclass(frozen=True, repr=False)
class Task(Generic[Result]):
    """It has no repr, since Dask logs that and the work may hold a key."""

    work: Callable[[], Result]
    threads: int = 1

    def __call__(self) -> Result | UnderpaintError:
        try:
            with parallel.limited(self.threads):
                return self.work()
        except UnderpaintError as error:
            # Its cause and traceback could carry a key into a log.
            error.__cause__ = error.__context__ = None
            return error.with_traceback(None)
        except MemoryError:
            return FileError("there is not enough memory for it")
        except Exception as error:  # A fault of ours must not end the batch either.
            return FileError(f"it failed unexpectedly: {type(error).__name__}: {error}")


class Pool(Protocol):
    size: int

    def submit(self, work: Callable[[], Any]) -> Future[Any]: ...

    def watch(self) -> None:
        """Called now and then during a wait. It raises if no result can come any more."""
        return


class _Here(Pool):
    size = 1

    def __init__(self, threads: int) -> None:
        self._threads = threads

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        (future := Future[Any]()).set_result(Task(work, self._threads)())
        return future


class _Processes(Pool):
    def __init__(self, size: int, threads: int) -> None:
        self.size, self._threads = size, threads
        self._others = set(multiprocessing.active_children())
        self._executor = self._started()

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        try:
            return self._executor.submit(Task(work, self._threads))
        except BrokenExecutor:
            self._executor = self._started()
            return self.submit(work)

    def stop(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
        for process in set(multiprocessing.active_children()) - self._others:
            process.terminate()

    def _started(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self.size, multiprocessing.get_context("spawn"), _serve_parent)


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    """Processes of one thread each. Without it, all cores are used."""
    scheduler: str | None = None

    def pool(self, tasks: int, *, secret: bool) -> AbstractContextManager[Pool]:
        """``secret`` is whether the tasks hold a key or a message."""
        if self.scheduler is not None:
            from underpaint.batch.cluster import connected

            return connected(self.scheduler, secret)
        size = max(1, min(self.count or min(parallel.cores(), _fitting_memory()), tasks))
        threads = 1 if self.count else max(1, parallel.cores() // size)
        return nullcontext(_Here(threads)) if size == 1 else _processes(size, threads)


def outcomes(
    pool: Pool, tags: Iterable[Tag], work_for: Callable[[Tag], Callable[[], Result]]
) -> Iterator[tuple[Tag, Result | UnderpaintError]]:
    """As they finish. Few are under way at once, so memory does not grow with their number."""
    running: dict[Future[Any], Tag] = {}
    suspects: list[Tag] = []

    def start(tag: Tag) -> Future[Any]:
        try:
            work = work_for(tag)
        except FileError as error:
            (future := Future[Any]()).set_result(error)
            return future
        return pool.submit(work)

    def finished(down_to: int) -> Iterator[tuple[Tag, Result | UnderpaintError]]:
        while len(running) > down_to or any(future.done() for future in running):
            if not (done := wait(running, 1, FIRST_COMPLETED).done):
                pool.watch()
            for future in done:
                tag = running.pop(future)
                if isinstance(future.exception(), BrokenExecutor):
                    suspects.append(tag)
                else:
                    yield tag, future.result()

    for tag in tags:
        running[start(tag)] = tag
        yield from finished(2 * pool.size)
    yield from finished(0)
    # A dying process takes every task under way with it. Alone, only the guilty one dies again.
    for tag in suspects:
        try:
            yield tag, start(tag).result()
        except BrokenExecutor:
            yield tag, FileError("its worker died, perhaps for lack of memory")


@contextmanager
def _processes(size: int, threads: int) -> Iterator[Pool]:
    pool = _Processes(size, threads)
    try:
        yield pool
    finally:
        pool.stop()


def _serve_parent() -> None:
    """The parent deals with Ctrl-C, and a worker never outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.filterwarnings("ignore", module="PIL")

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _fitting_memory() -> int:
    with suppress(AttributeError, ValueError):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // _BYTES_A_WORKER
    return parallel.cores()
