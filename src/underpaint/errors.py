"""What can go wrong. Each type has its own exit status in the command."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar


class UnderpaintError(Exception):
    """The base of every error that Underpaint raises on purpose."""

    exit_status: ClassVar[int]


class UsageError(UnderpaintError, ValueError):
    """The request cannot be met as put: an unknown method, no password, a lossy output format."""

    exit_status = 2


class NoMessageError(UnderpaintError):
    """The photo holds no message for this key."""

    exit_status = 3

    @classmethod
    def for_key(cls, opener: object) -> "NoMessageError":
        """For a message that is plainly there."""
        if opener is None:
            return cls("no message without a key; give its password, or its key file with -i")
        if isinstance(opener, str):
            return cls("no message for this password; it is wrong, or none was used")
        return cls("no message for this key file; it is for someone else, or has a password")


class DoesNotFitError(UnderpaintError):
    """The message is larger than the cover's capacity.

    ``size`` is the message after compression and ``capacity`` is the room, both in bytes.
    """

    exit_status = 4

    def __init__(self, text: str, size: int = 0, capacity: int = 0) -> None:
        super().__init__(text)
        self.size = size
        self.capacity = capacity


class DamagedError(UnderpaintError):
    """A message is there, but its bytes cannot be recovered."""

    exit_status = 5


class IncompleteError(DamagedError):
    """The message is spread over an album, of whose photos ``missing`` more are needed."""

    def __init__(self, text: str, missing: int = 0) -> None:
        super().__init__(text)
        self.missing = missing


class FileError(UnderpaintError):
    """A file cannot be read or written, or is past a limit."""

    exit_status = 6


@contextmanager
def extra_needed(work: str, extra: str = "train") -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f'{work} needs {error.name}; install the "{extra}" extra: pip install ".[{extra}]"'
        ) from error
