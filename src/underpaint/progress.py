"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the units of work done and the units in all."""


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""


Notify = Callable[[str], None]
"""Called with a line for the user, such as why a photo was skipped."""


def quiet(text: str) -> None:
    """Say nothing."""
