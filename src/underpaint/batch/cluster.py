"""Tasks on a Dask cluster. Its scheduler runs a task again if that task's worker dies."""

import ipaddress
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from underpaint.batch.workers import Pool, Task
from underpaint.errors import FileError, UsageError, extra_needed

_PATIENCE_SECONDS = 20


def is_private(address: str) -> bool:
    """Whether a connection to it is encrypted or stays on the machine. No name is looked up."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        local = parts.hostname == "localhost"
        return (
            parts.scheme == "tls" or local or ipaddress.ip_address(parts.hostname or "").is_loopback
        )
    except ValueError:
        return False


def trusted_hosts(workers: list[str]) -> list[str]:
    """A worker that joins later from any other host gets no task."""
    for address in workers:
        _check(address, "a worker")
    return sorted({urlsplit(address).hostname or "" for address in workers})


@contextmanager
def connected(address: str, secret: bool) -> Iterator[Pool]:
    if secret:
        _check(address, "the scheduler")
    with extra_needed("a cluster", "cluster"):
        import dask
        import distributed

    if address.startswith("tls://") and not dask.config.get("distributed.comm.tls.ca-file", None):
        raise UsageError("tls:// needs certificates under distributed.comm.tls in Dask's settings")
    try:
        client = distributed.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError, RuntimeError) as error:
        raise FileError(f"cannot reach the scheduler at {address}: {error}") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, _PATIENCE_SECONDS)
        except TimeoutError as error:
            raise FileError(f"the scheduler at {address} has no workers") from error
        threads = client.nthreads()
        theirs = client.run(version, "underpaint", on_error="return")
        if wrong := [worker for worker, found in theirs.items() if found != version("underpaint")]:
            raise UsageError(f"the worker at {wrong[0]} lacks Underpaint {version('underpaint')}")
        yield _Cluster(client, sum(threads.values()), trusted_hosts([*threads]) if secret else None)


class _Cluster(Pool):
    def __init__(self, client: Any, size: int, hosts: list[str] | None) -> None:
        self._client, self.size, self._hosts = client, size, hosts
        self._last_seen = time.monotonic()

    def watch(self) -> None:
        try:
            hosts = {urlsplit(address).hostname for address in self._client.nthreads()}
        except Exception as error:
            raise _stopped(error) from error
        if hosts.intersection(self._hosts or hosts):
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > _PATIENCE_SECONDS:
            raise FileError(
                "the cluster lost its workers; start some, and the same command resumes"
            )

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        import distributed

        ours: Future[Any] = Future()

        def settle(theirs: Any) -> None:
            try:
                ours.set_result(theirs.result())
            except distributed.KilledWorker:
                ours.set_result(FileError("its workers died, perhaps for lack of memory"))
            except BaseException as error:  # Dask's cancellation is not an Exception.
                ours.set_exception(_stopped(error))

        try:
            theirs = self._client.submit(_run, Task(work), pure=False, workers=self._hosts)
        except Exception as error:
            raise _stopped(error) from error
        theirs.add_done_callback(settle)
        return ours


def _run(task: Task[Any]) -> Any:
    return task()


def _stopped(error: BaseException) -> FileError:
    return FileError(
        f"the cluster failed ({type(error).__name__}); if its scheduler stopped, start it again, "
        "and the same command resumes"
    )


def _check(address: str, role: str) -> None:
    if not is_private(address):
        raise UsageError(
            f"{role} at {address} is neither on loopback nor behind tls://, so the key and the "
            "message would cross the network in the clear"
        )
