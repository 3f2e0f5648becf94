"""The commands that only look: `capacity`, `compare` and `methods`."""

from dataclasses import asdict
from pathlib import Path

import click

import underpaint
from underpaint.cli import options
from underpaint.cli.terminal import finite, progress_shown, show, show_json, tell
from underpaint.errors import UsageError
from underpaint.files import check_writable, writing
from underpaint.photos.formats import format_named


@click.command()
@click.argument("cover", type=options.PATH)
@options.name
@options.password
@options.recipient
@options.method
@options.model
@options.min_psnr
@options.format
@options.as_json
def capacity(
    cover: Path,
    name: str | None,
    password_file: Path | None,
    no_password: bool,
    recipients: tuple[str, ...],
    method: str | None,
    model: Path | None,
    min_psnr: float,
    format: str | None,
    as_json: bool,
) -> None:
    """Say how many bytes fit in the photo COVER, by method.

    The figure holds for any bytes; a message that compresses can be larger. It leaves room for
    a file name of 64 bytes, or for --name if that is longer. A key takes no room.

    \b
      underpaint capacity photo.jpg
      underpaint capacity photo.jpg --method chat-gan --min-psnr 46
    """
    from underpaint.cover import Choices
    from underpaint.photos.reading import read_photo

    wanted = format and format_named(format)
    suiting = [each.name for each in underpaint.methods() if not wanted or wanted in each.formats]
    names = [method] if method or model else suiting
    asked = [Choices(each, model, min_psnr, format) for each in names]
    asked[0].checked()  # Before the wait for a large photo.
    photo, rooms = read_photo(options.photo(cover)), []
    with progress_shown() as progress:
        for choices in asked:
            try:
                rooms.append(choices.cover(photo).room(name, progress))
            except UsageError as error:
                # Such as a JPEG method, for a cover with transparency.
                if not rooms:
                    raise
                tell(f"Not with {choices.method}: {error}.")
    if as_json:
        show_json([asdict(room) for room in rooms])
        return
    for room in rooms:
        show(
            f"{room.method:<16}{room.bytes:>12,} bytes{room.bits_per_pixel:>8.2f} bits per pixel"
            f"   at {min_psnr:g} dB or better"
        )


@click.command()
@click.argument("cover", type=options.PATH)
@click.argument("stego", type=options.PATH)
@options.output("PICTURE", "Write both photos and their magnified difference, side by side.")
@options.force
@options.as_json
def compare(cover: Path, stego: Path, output: Path | None, force: bool, as_json: bool) -> None:
    """Measure how the photo STEGO differs from COVER.

    \b
      underpaint compare photo.jpg holiday.png -o difference.png
    """
    from PIL import Image

    if output:
        if output.suffix.lower() not in (".png", ".jpg", ".jpeg", ".tif", ".tiff"):
            raise UsageError(f"cannot write a picture to {output}; use .png, .jpg or .tif")
        check_writable(output, force=force, keep=(cover, stego))
    result = underpaint.compare(options.photo(cover), options.photo(stego))
    if output:
        picture, kind = result.picture(), Image.registered_extensions()[output.suffix.lower()]
        with writing(output, force=force) as file:
            picture.save(file, kind, compress_level=1, icc_profile=picture.info.get("icc_profile"))
        tell(f"Wrote {output}.")
    if as_json:
        changes = {"changed": result.changed, "largest_change": result.largest_change}
        show_json({"psnr": finite(result.psnr), "ssim": result.ssim, **changes})
        return
    show(f"PSNR            {result.psnr:.2f} dB")
    show(
        f"SSIM            {'too small to measure' if result.ssim is None else f'{result.ssim:.5f}'}"
    )
    show(f"Changed         {result.changed:.2%} of samples")
    show(f"Largest change  {result.largest_change} of 255 levels")


@click.command()
@options.as_json
def methods(as_json: bool) -> None:
    """List the methods that --method accepts.

    \b
      underpaint methods
      underpaint hide photo.jpg notes.txt --method robust
    """
    if as_json:
        show_json([asdict(method) for method in underpaint.methods()])
        return
    for method in underpaint.methods():
        show(f"{method.name:<16}{method.summary}{' (a default)' if method.default else ''}")
