"""`underpaint reveal`."""

import os
import sys
from pathlib import Path

import click

from underpaint import api
from underpaint.cli import options
from underpaint.cli.passwords import get_password
from underpaint.cli.terminal import progress_shown, show, show_json, tell
from underpaint.envelope.message import Message
from underpaint.errors import FileError, UsageError
from underpaint.files import check_writable, writing

_UNNAMED = "message.bin"


@click.command()
@click.argument("stego", type=options.PATH)
@click.option(
    "-o",
    "--output",
    "target",
    metavar="FILE",
    help='The file or existing folder to write to, or "-" for standard output.',
)
@options.password
@options.model
@options.force
@options.as_json
def reveal(
    stego: Path,
    target: str | None,
    password_file: Path | None,
    no_password: bool,
    model: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Get the message out of the photo STEGO.

    A text is printed, and a file is saved in the current folder under its stored name.

    \b
      underpaint reveal holiday.png
      underpaint reveal holiday.png -o - | tar x
    """
    output = None if target is None else Path(target)
    if target and target.endswith(("/", os.sep)) and not os.path.isdir(target):
        raise FileError(f"there is no folder {target}")
    inputs = (stego, password_file, model)
    to_folder = output is None or (output != options.STANDARD and os.path.isdir(output))
    if output == options.STANDARD and as_json:
        raise UsageError('"-o -" cannot go with --json')
    if output and output != options.STANDARD and not to_folder:
        check_writable(output, force=force, keep=inputs)

    password = get_password(password_file, no_password, confirm=False)
    with progress_shown() as progress:
        message = api.reveal(stego, password=password, model=model, progress=progress)

    text = _as_text(message.data)
    facts = {"name": message.name, "bytes": len(message.data)}
    printed = output == options.STANDARD or (output is None and message.name is None)
    if printed and not as_json and not sys.stdout.isatty():
        show(message.data)
    elif printed and text is not None and as_json:
        show_json({**facts, "text": text})
    elif printed and text is not None:
        show(text.removesuffix("\n"))
    elif output == options.STANDARD:
        raise UsageError("the message is not text; pipe it, or name a file with -o")
    else:
        path = output if output and not to_folder else (output or Path()) / _file_name(message)
        with writing(path, force=force, keep=inputs, mode=0o600) as file:
            file.write(message.data)
        if as_json:
            show_json({**facts, "output": str(path)})
        else:
            tell(f"Saved {len(message.data):,} bytes as {path}.")


def _as_text(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def _file_name(message: Message) -> str:
    """A sender must not plant a hidden start-up file, or a name that reads as an option."""
    name = message.name or _UNNAMED
    return f"_{name[1:]}" if name[0] in ".-" else name
