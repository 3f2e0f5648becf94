"""`underpaint hide`."""

import io
import sys
from dataclasses import asdict
from pathlib import Path

import click

from underpaint import api
from underpaint.cli import options
from underpaint.cli.passwords import get_password
from underpaint.cli.terminal import progress_shown, show, show_json, tell
from underpaint.envelope.message import MAX_MESSAGE_BYTES
from underpaint.errors import UsageError
from underpaint.files import check_writable, explained
from underpaint.photos.writing import JPEG_SUFFIXES, Format, format_named, format_of

_EXPOSURES = {
    "low": "Hard to detect, by our estimate",
    "moderate": "It may be detected, by our estimate",
    "exposed": "The message is secret, but that it is there is not",
}
_SHARING = {
    True: "It came back from our simulations of the harshest chat apps. Do not crop or filter it.",
    False: "Send it as a file: resizing it or saving it again as JPEG destroys the message. "
    "To share it as a photo, use --method robust.",
}


@click.command()
@click.argument("cover", type=options.PATH)
@click.argument("file", type=options.PATH, required=False)
@click.option("--text", help="Hide this text instead of a file.")
@options.output(
    "OUT", 'The PNG or JPEG to write, or "-" for standard output.  [default: beside the cover]'
)
@options.name
@options.password
@options.method
@options.model
@options.min_psnr
@options.format
@click.option("--keep-location", is_flag=True, help="Keep the cover's GPS tags.")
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
    method: str | None,
    model: Path | None,
    min_psnr: float,
    format: str | None,
    keep_location: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Hide FILE in the photo COVER. Without FILE, or with "-", read standard input.

    With no --method, the changes are as hard to detect as the message's size allows: j-uniward in
    a JPEG, and hill in a PNG. A message too large to go unnoticed gets chat-gan-phase.
    Only --method robust survives being sent as a photo through a chat app.

    \b
      underpaint hide photo.jpg notes.txt -o holiday.jpg
      underpaint hide photo.jpg --text "Noon, at the gate."
      underpaint hide photo.jpg --text "Noon, at the gate." --method robust
    """
    if file is not None and text is not None:
        raise UsageError("give either FILE or --text, not both")
    file = None if file == options.STANDARD else file
    inputs, named = (cover, file, password_file, model), format and format_named(format)
    possible = next((each.formats for each in api.methods() if each.name == method), ("jpg", "png"))
    is_jpeg = cover.suffix.lower() in JPEG_SUFFIXES
    jpeg_hoped = is_jpeg and len(possible) > 1 and not (model or named)
    if output is None:
        # Only `hide` can tell the format for sure. This spares the wait in the usual case.
        beside = _beside(cover, named or ("jpg" if jpeg_hoped else possible[-1]))
        check_writable(beside, force=force, keep=inputs)
    elif output != options.STANDARD:
        format, jpeg_hoped = format_of(output), False
        if named and named != format:
            raise UsageError(f"{output} cannot be a {named.upper()} file")
        check_writable(output, force=force, keep=inputs)
    elif as_json or sys.stdout.isatty():
        raise UsageError('"-o -" needs standard output piped, and cannot go with --json')

    with explained("read", cover):
        cover.stat()  # Before the user is asked to type anything.

    data = _message(file) if text is None else text.encode(errors="surrogateescape")
    password = get_password(password_file, no_password, confirm=True)
    with progress_shown() as progress:
        stego = api.hide(
            cover,
            data,
            password=password,
            name=file.name if file and name is None else name,
            method=method,
            model=model,
            min_psnr=min_psnr,
            format=format,
            keep_location=keep_location,
            progress=progress,
        )
        progress("Saving", 0, 1)
        output = output or _beside(cover, stego.format)
        if output == options.STANDARD:
            stego.save(encoded := io.BytesIO())
            show(encoded.getvalue())
        else:
            check_writable(output, force=force, keep=inputs)
            stego.save(output, force=force)

    if as_json:
        facts = {
            "method": stego.method,
            "model": stego.model,
            "psnr": stego.psnr,
            "format": stego.format,
            "survives_sharing": stego.survives_sharing,
        }
        show_json(
            {"output": str(output), "bytes": len(data), **facts, "exposure": asdict(stego.exposure)}
        )
    else:
        if jpeg_hoped and stego.format == "png":
            tell(f"The message does not fit a JPEG at {min_psnr:g} dB, so the result is a PNG.")
        where = f"a {stego.format.upper()} file" if output == options.STANDARD else output
        tell(f"Hid {len(data):,} bytes in {where} with {stego.method}, at {stego.psnr:.2f} dB.")
        tell(f"{_EXPOSURES[stego.exposure.level]}: {stego.exposure.reason}.")
        tell(_SHARING[stego.survives_sharing])


def _beside(cover: Path, format: Format) -> Path:
    """photo.jpg gives photo-1.jpg or photo-1.png: nothing hints at a secret."""
    same = cover.suffix.lower() in (JPEG_SUFFIXES if format == "jpg" else (".png",))
    return cover.parent / f"{cover.stem}-1{cover.suffix if same else f'.{format}'}"


def _message(file: Path | None) -> bytes:
    """One byte past the limit is enough for the library to refuse."""
    if file is None and sys.stdin is None:
        raise UsageError("standard input is closed; give FILE or --text")
    if file is None and sys.stdin.isatty():
        tell("Type the message, and end it with Ctrl-D on a line of its own.")
    with explained("read", file or "standard input"), click.open_file(file or "-", "rb") as stream:
        return bytes(stream.read(MAX_MESSAGE_BYTES + 1))
