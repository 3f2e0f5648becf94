"""`underpaint hide`."""

import io
import sys
from pathlib import Path

import click

from underpaint import api
from underpaint.cli import options
from underpaint.cli.passwords import get_password
from underpaint.cli.terminal import progress_shown, show, show_json, tell
from underpaint.envelope.message import MAX_MESSAGE_BYTES
from underpaint.errors import UsageError
from underpaint.files import check_writable, explained
from underpaint.photos.writing import check_suffix


@click.command()
@click.argument("cover", type=options.PATH)
@click.argument("file", type=options.PATH, required=False)
@click.option("--text", help="Hide this text instead of a file.")
@options.output("OUT", 'The PNG to write, or "-" for standard output.  [default: beside the cover]')
@options.name
@options.password
@options.method
@options.model
@options.min_psnr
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
    keep_location: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Hide FILE in the photo COVER. Without FILE, or with "-", read standard input.

    \b
      underpaint hide photo.jpg notes.txt -o holiday.png
      underpaint hide photo.jpg --text "Noon, at the gate."
    """
    if file is not None and text is not None:
        raise UsageError("give either FILE or --text, not both")
    file = None if file == options.STANDARD else file
    output = output or _beside(cover)
    if output != options.STANDARD:
        check_suffix(output)
        check_writable(output, force=force, keep=(cover, file, password_file, model))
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
            keep_location=keep_location,
            progress=progress,
        )
        progress("Saving", 0, 1)
        if output == options.STANDARD:
            stego.save(encoded := io.BytesIO())
            show(encoded.getvalue())
        else:
            stego.save(output, force=force)

    if as_json:
        facts = {"method": stego.method, "model": stego.model, "psnr": stego.psnr}
        show_json({"output": str(output), "bytes": len(data), **facts})
    else:
        tell(f"Hid {len(data):,} bytes in {output} with {stego.method}, at {stego.psnr:.2f} dB.")
        tell("Send it as a file: resizing it or saving it as JPEG destroys the message.")


def _beside(cover: Path) -> Path:
    """photo.jpg gives photo.png, and photo.png gives photo-1.png: nothing hints at a secret."""
    return cover.parent / f"{cover.stem}{'-1' if cover.suffix.lower() == '.png' else ''}.png"


def _message(file: Path | None) -> bytes:
    """One byte past the limit is enough for the library to refuse."""
    if file is None and sys.stdin is None:
        raise UsageError("standard input is closed; give FILE or --text")
    if file is None and sys.stdin.isatty():
        tell("Type the message, and end it with Ctrl-D on a line of its own.")
    with explained("read", file or "standard input"), click.open_file(file or "-", "rb") as stream:
        return bytes(stream.read(MAX_MESSAGE_BYTES + 1))
