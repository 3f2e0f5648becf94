"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from underpaint.errors import FileError

StrPath = str | os.PathLike[str]


@contextmanager
def explained(action: str, path: object) -> Iterator[None]:
    """Turn the system's refusal into a FileError that names the file."""
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot {action} {path}: {error.strerror or error}") from error


def check_writable(path: Path, *, force: bool, keep: Iterable[Path | None] = ()) -> None:
    """Refuse an output that cannot be written, or is one of the inputs ``keep`` under any name."""
    with explained("write", path):
        if path.exists() and any(kept and kept.exists() and path.samefile(kept) for kept in keep):
            raise FileError(f"{path} is an input, and is never overwritten; name another output")
        if path.exists() and not path.is_file():
            raise FileError(f"cannot write {path}: it is not a regular file")
        if os.path.lexists(path) and not force:
            raise FileError(f"{path} already exists; name another output, or use --force")
        if not path.parent.is_dir():
            raise FileError(f"cannot write {path}: there is no folder {path.parent}")


@contextmanager
def writing(
    path: Path, *, force: bool, keep: Iterable[Path | None] = (), mode: int = 0o666
) -> Iterator[BinaryIO]:
    """Write to a temporary neighbour, which becomes ``path`` if the block ends without error."""
    check_writable(path, force=force, keep=keep)
    draft = path.with_name(f".underpaint-{secrets.token_hex(8)}.part")
    with explained("write", path):
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            check_writable(path, force=force)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
