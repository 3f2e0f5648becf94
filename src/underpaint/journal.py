"""The file from which interrupted work resumes: a line of JSON for each finished row."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from underpaint.errors import FileError
from underpaint.files import explained

_FIRST_LINE = b"underpaint journal 1\n"

Row = TypeVar("Row")


class Journal(Generic[Row]):
    """A row's key names all that decides it, so rows from other settings go unused."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._lock = path, threading.Lock()
        self.rows: dict[str, Row] = {}
        if path is None or not path.exists():
            return
        with explained("read", path), open(path, "rb") as file:
            if file.readline(len(_FIRST_LINE)) not in (_FIRST_LINE, b""):
                raise FileError(f"{path} is not a journal; move it, or name another output")
            for line in file:
                # The interruption may have cut a line short.
                with suppress(ValueError, TypeError):
                    self.rows.update(json.loads(line))

    def add(self, key: str, row: Row) -> None:
        self.rows[key] = row
        if self._path is not None:
            with (
                self._lock,
                explained("write", self._path),
                open(self._path, "ab", opener=_private) as file,
            ):
                file.write(
                    (b"\n" if file.tell() else _FIRST_LINE) + json.dumps({key: row}).encode()
                )


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
