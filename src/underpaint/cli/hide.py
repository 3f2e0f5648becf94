"""`underpaint hide`."""

import io
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import underpaint
from underpaint.cli import batches, options
from underpaint.cli.passwords import get_lock
from underpaint.cli.terminal import progress_shown, show, show_json, tell
from underpaint.envelope.message import Message
from underpaint.errors import UsageError
from underpaint.files import check_writable, explained, read_bytes
from underpaint.limits import MAX_MESSAGE_BYTES
from underpaint.photos.formats import SUFFIXES, Format, format_named, format_of, suffix_for

if TYPE_CHECKING:
    from underpaint.cover import Choices
    from underpaint.envelope.keys import Lock


@click.command()
@click.argument("cover", type=options.PATH)
@click.argument("file", type=options.PATH, required=False)
@click.option("--text", help="Hide this text instead of a file.")
@options.output(
    "OUT", 'The photo or folder to write, or "-" for standard output.  [default: beside COVER]'
)
@options.name
@options.password
@options.recipient
@options.method
@options.model
@options.min_psnr
@options.format
@click.option("--keep-location", is_flag=True, help="Keep the cover's GPS tags.")
@click.option("--album", is_flag=True, help="Spread the message over the photos of a folder.")
@click.option(
    "--spares", type=click.IntRange(min=0), metavar="N", help="So many of them may be lost."
)
@batches.taken
@options.force
@options.as_json
def hide(
    cover: Path,
    file: Path | None,
    text: str | None,
    output: Path | None,
    name: str | None,
    password_file: Path | None,
    no_password: bool,
    recipients: tuple[str, ...],
    album: bool,
    spares: int | None,
    batch: batches.Batch,
    force: bool,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Hide FILE in the photo COVER, or in each photo of the folder COVER.

    Without FILE, or with "-", read standard input. With no --method, the changes are as hard to
    detect as the message's size allows: j-uniward in a JPEG, and hill in a PNG. A message too
    large to go unnoticed gets chat-gan-phase. Only --method robust survives being sent as a photo
    through a chat app.

    \b
      underpaint hide photo.jpg notes.txt -o holiday.jpg
      underpaint hide photo.jpg --text "Noon, at the gate." --method robust
      underpaint hide photo.jpg notes.txt -r age1...
      underpaint hide trip/ film.mp4 --album --spares 2 -o shared/
    """
    from underpaint.cover import Choices

    if file is not None and text is not None:
        raise UsageError("give either FILE or --text, not both")
    file = None if file == options.STANDARD else file
    if cover == options.STANDARD and (output is None or (file is None and text is None)):
        raise UsageError("a cover from standard input needs -o, and FILE or --text")
    if spares is not None and not album:
        raise UsageError("--spares needs --album")
    if cover != options.STANDARD:
        with explained("read", cover):
            cover.stat()  # Before the user is asked to type anything.

    def typed() -> tuple[Message, "Lock"]:
        data = _message(file) if text is None else text.encode(errors="surrogateescape")
        message = Message(data, file.name if file and name is None else name)
        return message, get_lock(password_file, no_password, recipients)

    choices = Choices(**chosen)
    inputs = (cover, file, password_file, chosen["model"], *map(Path, recipients))
    if cover.is_dir():
        from underpaint.batch import commands

        if output == options.STANDARD:
            raise UsageError('a folder of photos cannot go to "-o -"')
        folder, spread = output or batches.beside(cover, "-1"), (spares or 0) if album else None
        report = batch.report_for(folder)
        message, lock = typed()
        with progress_shown() as progress:
            run = batch.run(report, inputs, force, progress)
            rows = commands.hide(run, cover, folder, message, lock, choices, spread)
        result = {"output": str(folder), "bytes": len(message.data), "photos": rows}
        if spread is not None:
            needed = sum("skipped" not in row and "left" not in row for row in rows) - spread
            result |= {"needed": needed, "opens": sum("output" in row for row in rows) >= needed}
        batches.conclude(run, result, as_json, lambda _: _tell_of_many(result, report))
        return
    if album:
        raise UsageError("--album needs a folder of photos as COVER")
    batch.refuse()
    format = _format(output, choices, as_json)
    likely = format or _likely_format(cover, choices)
    if output != options.STANDARD:
        # Only hiding can tell the format for sure. This spares the wait in the usual case.
        check_writable(output or _beside(cover, likely), force=force, keep=inputs)

    message, lock = typed()
    with progress_shown() as progress:
        prepared = replace(choices, format=format).cover(options.photo(cover))
        stego = prepared.holding(message, lock, progress)
        progress("Saving", 0, 1)
        output = output or _beside(cover, stego.format)
        if output == options.STANDARD:
            stego.save(encoded := io.BytesIO())
            show(encoded.getvalue())
        else:
            check_writable(output, force=force, keep=inputs)
            stego.save(output, force=force)

    if as_json:
        show_json({"output": str(output), "bytes": len(message.data), **stego.facts()})
        return
    if likely == "jpg" and stego.format == "png" and not choices.model:
        tell(f"The message does not fit a JPEG at {choices.min_psnr:g} dB, so the result is a PNG.")
    where = f"a {stego.format.upper()} file" if output == options.STANDARD else output
    tell(f"Hid {len(message.data):,} bytes in {where} with {stego.method}, at {stego.psnr:.2f} dB.")
    tell(stego.exposure.sentence)
    _tell_sharing(stego.survives_sharing)


def _tell_sharing(survives: bool) -> None:
    from underpaint.results import SHARING

    tell(SHARING[survives] + " To share it as a photo, use --method robust." * (not survives))


def _tell_of_many(result: dict[str, Any], report: Path) -> None:
    batches.tell_troubles(result["photos"])
    done, needed = [row for row in result["photos"] if "output" in row], result.get("needed")
    if result.get("opens") is False:
        tell(f"The album does not open yet: it needs {needed} photos, and has {len(done)}.")
    elif done:
        how = "across" if needed else "in each of"
        tell(f"Hid {result['bytes']:,} bytes {how} {len(done):,} photos, in {result['output']}.")
        if needed:
            tell(f"The album opens with {'any' if len(done) > needed else 'all'} {needed} of them.")
        levels = Counter(row["exposure"]["level"] for row in done)
        tell(f"Exposure, by our estimate: {', '.join(f'{n:,} {x}' for x, n in levels.items())}.")
        _tell_sharing(done[0]["survives_sharing"])
    tell(f"The report is {report}; it tells what was hidden where, so do not share it.")


def _format(output: Path | None, choices: "Choices", as_json: bool) -> Format | None:
    named = format_named(choices.format) if choices.format else None
    if output == options.STANDARD and (as_json or sys.stdout is None or sys.stdout.isatty()):
        raise UsageError('"-o -" needs standard output piped, and cannot go with --json')
    if output is None or output == options.STANDARD:
        return named
    if named and named != format_of(output):
        raise UsageError(f"{output} cannot be a {named.upper()} file")
    return format_of(output)


def _likely_format(cover: Path, choices: "Choices") -> Format:
    possible = [each.formats for each in underpaint.methods() if each.name == choices.method]
    if possible and len(possible[0]) == 1:
        return possible[0][0]
    could = not choices.model and (not possible or "jpg" in possible[0])
    return "jpg" if could and cover.suffix.lower() in SUFFIXES["jpg"] else "png"


def _beside(cover: Path, format: Format) -> Path:
    """photo.jpg gives photo-1.jpg or photo-1.png: nothing hints at a secret."""
    return cover.parent / f"{cover.stem}-1{suffix_for(format, cover)}"


def _message(file: Path | None) -> bytes:
    if file is not None:
        return read_bytes(file, MAX_MESSAGE_BYTES)
    if sys.stdin is not None and sys.stdin.isatty():
        tell("Type the message, and end it with Ctrl-D on a line of its own.")
    return options.standard_input(MAX_MESSAGE_BYTES)
