"""Timing whole commands, from starting Python to the saved file. Linux."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

STOPWATCH = (sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py"))
PASSWORD = "correct horse"


@dataclass(frozen=True)
class Run:
    seconds: float
    mb: float
    """Peak resident memory."""
    output: bytes
    failed: bool

    @property
    def facts(self):
        return json.loads(self.output)


def run(*command: object, check: bool = True, **environment: str) -> Run:
    done = subprocess.run(
        [*map(str, (*STOPWATCH, *command))],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | environment,
    )
    errors = done.stderr.decode(errors="replace")
    if check and done.returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}\n{errors}")
    seconds, mb = map(float, errors.splitlines()[-1].split())
    return Run(seconds, mb, done.stdout, bool(done.returncode))


def ours(*arguments: object, **environment: str) -> Run:
    """With a password."""
    command = (sys.executable, "-m", "underpaint", *arguments, "--json")
    return run(*command, UNDERPAINT_PASSWORD=PASSWORD, **environment)


def medians(name: str, runs: Sequence[Run]) -> dict:
    return {
        f"{name}_seconds": round(statistics.median(each.seconds for each in runs), 2),
        f"{name}_mb": round(statistics.median(each.mb for each in runs)),
    }


class Underpaint:
    """A tool has a name, `hide` and `reveal`; and is `reliable` if a lost message is a bug."""

    reliable = True

    def __init__(self, method: str | None = None) -> None:
        self.name = method or "default"
        self._named = ("--method", method) if method else ()

    def hide(self, cover: Path, message: Path, stego: Path, **environment: str) -> Run:
        return ours("hide", cover, message, "-o", stego, *self._named, "--force", **environment)

    def reveal(self, stego: Path, revealed: Path, **environment: str) -> Run:
        return ours("reveal", stego, "-o", revealed, "--force", **environment)

    def capacity(self, cover: Path) -> Run:
        return ours("capacity", cover, *self._named)


@dataclass(frozen=True)
class Trip:
    hide: Run
    reveal: Run
    came_back: bool


def holds(path: Path, data: bytes) -> bool:
    return path.exists() and path.read_bytes() == data


def trip(tool, cover: Path, size: int, stego: Path) -> Trip:
    """Fresh random bytes, there and back. The message's files go beside ``stego``."""
    message, revealed = stego.with_name("message.bin"), stego.with_name("revealed.bin")
    message.write_bytes(data := os.urandom(size))
    revealed.unlink(missing_ok=True)
    done = Trip(
        tool.hide(cover, message, stego), tool.reveal(stego, revealed), holds(revealed, data)
    )
    if tool.reliable and not done.came_back:
        sys.exit(f"A message of {tool.name} did not come back.")
    return done


def times(trips: Sequence[Trip]) -> dict:
    hides, reveals = [each.hide for each in trips], [each.reveal for each in trips]
    return medians("hide", hides) | medians("reveal", reveals)
