"""Options that several commands share."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

import underpaint
from underpaint.errors import UsageError
from underpaint.files import read_bytes
from underpaint.lab.steganalysis.settings import Steganalysis
from underpaint.limits import MAX_PHOTO_BYTES, MIN_PSNR
from underpaint.photos.formats import SUFFIXES

Command = TypeVar("Command", bound=Callable[..., Any])

STANDARD = Path("-")
PATH = click.Path(path_type=Path, readable=False)
"""Unchecked, so that a file that cannot be read gets exit status 6 like every other."""


def standard_input(limit: int) -> bytes:
    if sys.stdin is None:
        raise UsageError("standard input is closed")
    return read_bytes(sys.stdin.buffer, limit, "standard input")


def photo(path: Path) -> Path | bytes:
    if path == STANDARD and sys.stdin is not None and sys.stdin.isatty():
        raise UsageError('"-" needs a photo piped to standard input')
    return standard_input(MAX_PHOTO_BYTES) if path == STANDARD else path


def _method_names(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    return [each.name for each in underpaint.methods() if each.name.startswith(typed)]


def not_empty(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    """An unset variable in a script must not come to mean the current folder."""
    if value == "":
        raise UsageError("-o is empty")
    return value


def _as_path(context: click.Context, option: click.Parameter, value: str | None) -> Path | None:
    return Path(text) if (text := not_empty(context, option, value)) else None


def _without_logs(_: click.Context, __: click.Parameter, address: str | None) -> str | None:
    """Dask logs a traceback for each trouble that we then explain in a line."""
    if address is not None:
        logging.disable()
    return address


as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
format = click.option(
    "--format",
    metavar="KIND",
    help="png, jpg, webp, tiff or bmp, where no suffix names it.",
    shell_complete=lambda _, __, typed: [kind for kind in SUFFIXES if kind.startswith(typed)],
)
force = click.option("--force", is_flag=True, help="Replace an existing output file.")
method = click.option(
    "--method", metavar="NAME", help="See `underpaint methods`.", shell_complete=_method_names
)
model = click.option(
    "--model", type=PATH, metavar="FILE", help="A model from `underpaint train`; it acts as a key."
)
min_psnr = click.option(
    "--min-psnr",
    type=float,
    default=MIN_PSNR,
    show_default=True,
    metavar="DB",
    help="The lowest quality to accept.",
)
name = click.option("--name", metavar="NAME", help="The file name to store with the message.")
recipient = click.option(
    "-r",
    "--recipient",
    "recipients",
    multiple=True,
    metavar="KEY",
    help="Instead of a password: a public key, age1..., or a file that holds one.",
)
scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    callback=_without_logs,
    help="For a folder: do the work on this Dask cluster.",
)
limit = click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Measure only the first N photos."
)


def folders(
    flag: str, name: str, help: str, *, required: bool = False
) -> Callable[[Command], Command]:
    help += " Repeat it for more."
    return click.option(
        flag, name, type=PATH, multiple=True, metavar="FOLDER", help=help, required=required
    )


def output(metavar: str, help: str, *, required: bool = False) -> Callable[[Command], Command]:
    return click.option(
        "-o",
        "--output",
        type=click.Path(readable=False),
        callback=_as_path,
        metavar=metavar,
        help=help,
        required=required,
    )


def steganalysis(command: Command) -> Command:
    """The command gets `detectors_training`, and further keywords for `steganalysis_of`."""
    for flag, field, help in (
        ("--detector-steps", "steps", "Of training, for a detector that is a network."),
        ("--detector-crops", "crops_a_side", "Take up to N x N crops from each photo."),
        ("--network-splits", "network_splits", "How often a network is trained, at most."),
        ("--splits", "splits", "How often a detector is trained and tested."),
    ):
        command = click.option(
            flag,
            f"detector_{field}",
            type=click.IntRange(min=1),
            default=getattr(Steganalysis, field),
            show_default=True,
            metavar="N",
            help=help,
        )(command)
    return folders("--detector-train", "detectors_training", "Photos to train detectors on.")(
        command
    )


def steganalysis_of(given: dict[str, int]) -> Steganalysis:
    fields: dict[str, Any] = {name.removeprefix("detector_"): n for name, n in given.items()}
    return Steganalysis(**fields)


def password(command: Command) -> Command:
    without = click.option(
        "--no-password", is_flag=True, help="Go without a password: anyone can read the message."
    )
    from_file = click.option(
        "--password-file",
        type=PATH,
        metavar="FILE",
        help="Read the password from a file, instead of UNDERPAINT_PASSWORD or a prompt.",
    )
    return from_file(without(command))
