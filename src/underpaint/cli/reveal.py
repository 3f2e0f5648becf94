"""`underpaint reveal`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from underpaint.cli import batches, options
from underpaint.cli.passwords import get_openers
from underpaint.cli.terminal import progress_shown, show, show_json, tell
from underpaint.envelope.message import Message
from underpaint.envelope.names import file_name
from underpaint.errors import FileError, UsageError
from underpaint.files import check_writable, writing

if TYPE_CHECKING:
    from underpaint.envelope.keys import Opener
    from underpaint.models.model import Model


@click.command()
@click.argument("stegos", type=options.PATH, nargs=-1, required=True, metavar="STEGO...")
@click.option(
    "-o",
    "--output",
    "target",  # As text, since a path drops the slash that asks for a folder.
    callback=options.not_empty,
    metavar="FILE",
    help='The file or existing folder to write to, or "-" for standard output.',
)
@options.password
@click.option(
    "-i",
    "--identity",
    "identities",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="Instead of a password: a key file. Repeat it for more.",
)
@options.model
@click.option("--album", is_flag=True, help="A folder's photos hold one message between them.")
@batches.taken
@options.force
@options.as_json
def reveal(
    stegos: tuple[Path, ...],
    target: str | None,
    password_file: Path | None,
    no_password: bool,
    identities: tuple[Path, ...],
    model: Path | None,
    album: bool,
    batch: batches.Batch,
    force: bool,
    as_json: bool,
) -> None:
    """Get the message out of the photo STEGO, or out of several photos of an album.

    A text is printed, and a file is saved in the current folder under its stored name. A folder
    without --album is a batch, which saves each photo's message.

    \b
      underpaint reveal holiday.png
      underpaint reveal holiday.png -i key.txt -o - | tar x
      underpaint reveal shared/ --album
    """
    from underpaint.api.revealing import opened
    from underpaint.models.model import own_model
    from underpaint.photos.folders import listed

    output = None if target is None else Path(target)
    inputs = [*identities, password_file, model]
    folders = [stego for stego in stegos if stego.is_dir()]
    if folders and not album:
        if output == options.STANDARD:
            raise UsageError('a batch cannot go to "-o -"; for one message, add --album')
        folder = output or batches.beside(folders[0], "-messages")
        report, openers = (
            batch.report_for(folder),
            get_openers(password_file, no_password, identities),
        )
        _reveal_each(
            stegos, folder, openers, own_model(model), batch, report, inputs, force, as_json
        )
        return
    if target and target.endswith(("/", os.sep)) and not os.path.isdir(target):
        raise FileError(f"there is no folder {target}")
    photos = [*listed(stegos)]
    inputs += photos
    to_folder = output is None or (output != options.STANDARD and os.path.isdir(output))
    if output == options.STANDARD and as_json:
        raise UsageError('"-o -" cannot go with --json')
    if output and output != options.STANDARD and not to_folder:
        check_writable(output, force=force, keep=inputs)

    if batch.report:
        raise UsageError("--report is for a batch, and this is one message")
    openers, own = get_openers(password_file, no_password, identities), own_model(model)
    with progress_shown() as progress:
        if folders or len(stegos) > 1:
            from underpaint.batch.commands import reveal_album

            message = reveal_album(batch.run(None, inputs, force, progress), photos, openers, own)
        else:
            batch.refuse()
            message = opened(options.photo(stegos[0]), openers, own, progress)
    _deliver(message, output, to_folder, inputs, force, as_json)


def _deliver(
    message: Message,
    output: Path | None,
    to_folder: bool,
    inputs: list[Path | None],
    force: bool,
    as_json: bool,
) -> None:
    text, facts = message.text, {"name": message.name, "bytes": len(message.data)}
    printed = output == options.STANDARD or (output is None and message.name is None)
    if printed and not as_json and not (sys.stdout and sys.stdout.isatty()):
        show(message.data)
    elif printed and text is not None and as_json:
        show_json({**facts, "text": text})
    elif printed and text is not None:
        show(text.removesuffix("\n"))
    elif output == options.STANDARD:
        raise UsageError("the message is not text; pipe it, or name a file with -o")
    else:
        name = file_name(message.name, text is not None)
        path = output if output and not to_folder else (output or Path()) / name
        with writing(path, force=force, keep=inputs, mode=0o600) as file:
            file.write(message.data)
        if as_json:
            show_json({**facts, "output": str(path)})
        else:
            tell(f"Saved {len(message.data):,} bytes as {path}.")


def _reveal_each(
    sources: tuple[Path, ...],
    folder: Path,
    openers: list["Opener"],
    own: "Model | None",
    batch: batches.Batch,
    report: Path,
    inputs: list[Path | None],
    force: bool,
    as_json: bool,
) -> None:
    from underpaint.batch import commands

    with progress_shown() as progress:
        run = batch.run(report, inputs, force, progress)
        rows = commands.reveal(run, sources, folder, openers, own)

    def summary(rows: list[dict[str, Any]]) -> None:
        batches.tell_troubles(rows)
        saved = sum("output" in row for row in rows)
        tell(f"Saved {saved:,} messages under {folder}. The report is {report}.")

    batches.conclude(run, {"output": str(folder), "photos": rows}, as_json, summary)
