"""The `underpaint` command. Data goes to standard output, and everything else to standard error."""

import atexit
import gc
import signal
import sys
import warnings
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from underpaint.cli.terminal import fail
from underpaint.errors import FileError, UnderpaintError, UsageError

_INTERRUPTED = 130
_MODULES = {
    "hide": "hide",
    "reveal": "reveal",
    "capacity": "inspect",
    "compare": "inspect",
    "methods": "inspect",
    "keygen": "keygen",
    "serve": "serve",
    "detect": "detect",
    "train": "train",
    "evaluate": "evaluate",
    "study": "study",
}


class _Imported(UserDict[str, Any]):
    """Each command from its module, which is imported only when the command is asked for."""

    def __getitem__(self, name: str) -> Any:
        return getattr(import_module(f"underpaint.cli.{self.data[name]}"), name)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # From the bare arguments, which may not parse.
        ctx.meta["json"] = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except UnderpaintError as error:
            _end(ctx, error)
        except MemoryError:
            _end(ctx, FileError("there is not enough memory; use a smaller photo or message"))
        except click.UsageError as error:
            if not ctx.meta.get("json"):
                raise
            _end(ctx, UsageError(error.format_message()))
        except (KeyboardInterrupt, click.Abort):
            click.echo("Interrupted.", err=True)
            sys.exit(_INTERRUPTED)


def _end(ctx: click.Context, error: UnderpaintError) -> None:
    fail(error, as_json=ctx.meta.get("json", False))
    sys.exit(error.exit_status)


@click.group(
    cls=_Commands,
    commands=_Imported(_MODULES),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="underpaint")
def underpaint() -> None:
    """Hide a file in a photo, and get it back byte for byte.

    \b
      underpaint hide photo.jpg notes.txt -o holiday.jpg
      underpaint reveal holiday.jpg
      underpaint serve

    Exit status: 0 done, 2 usage, 3 no message for this key, 4 does not fit, 5 message damaged,
    6 a file cannot be read or written.

    For completion, add this to ~/.bashrc, or with zsh_source to ~/.zshrc:

    \b
      eval "$(_UNDERPAINT_COMPLETE=bash_source underpaint)"
    """


def main() -> None:
    # Being told to stop unwinds like Ctrl-C, so that no partial file stays.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    # Pillow remarks on flawed metadata, which is then dropped anyway.
    warnings.filterwarnings("ignore", module="PIL")
    # The collector would go through all of numba's objects again and again, and as Python ends.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    underpaint(prog_name="underpaint")
