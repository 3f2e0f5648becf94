"""The `underpaint` command. Data goes to standard output, and everything else to standard error."""

import signal
import sys
import warnings
from typing import Any

import click

from underpaint.cli.detect import detect
from underpaint.cli.evaluate import evaluate
from underpaint.cli.hide import hide
from underpaint.cli.inspect import capacity, compare, methods
from underpaint.cli.keygen import keygen
from underpaint.cli.reveal import reveal
from underpaint.cli.serve import serve
from underpaint.cli.study import study
from underpaint.cli.terminal import fail
from underpaint.cli.train import train
from underpaint.errors import FileError, UnderpaintError, UsageError

_INTERRUPTED = 130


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
    commands=[
        hide,
        reveal,
        capacity,
        compare,
        methods,
        keygen,
        serve,
        detect,
        train,
        evaluate,
        study,
    ],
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
    underpaint(prog_name="underpaint")
