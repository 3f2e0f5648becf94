"""Files that are read within a limit, and appear whole or not at all."""

import io
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from underpaint.errors import FileError

StrPath = str | os.PathLike[str]

_PIECE_BYTES = 1 << 20


@contextmanager
def explained(action: str, path: object) -> Iterator[None]:
    """Turn the system's refusal into a FileError that names the file."""
    if "\0" in str(path):
        raise FileError(f"cannot {action} {path!r}: no path has a zero byte")
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot {action} {path}: {error.strerror or error}") from error


def read_bytes(source: StrPath | BinaryIO, limit: int, label: object = None) -> bytes:
    """All of a file or a pipe, unless it has more than ``limit`` bytes."""
    label = label or source
    with explained("read", label), ExitStack() as stack:
        size, data = 0, io.BytesIO()
        if isinstance(source, str | os.PathLike):
            source = stack.enter_context(open(source, "rb"))
            size = os.fstat(source.fileno()).st_size
        # In pieces, since one read would claim memory for the whole limit.
        while size <= limit and (piece := source.read(_PIECE_BYTES)):
            data.write(piece)
            size = data.tell()
    if size > limit:
        raise FileError(f"{label} is past the limit of {limit:,} bytes")
    return data.getvalue()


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
