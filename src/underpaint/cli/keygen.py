"""`underpaint keygen`."""

import sys
from pathlib import Path

import click

import underpaint
from underpaint.cli import options
from underpaint.cli.terminal import show, show_json, tell
from underpaint.errors import UsageError


@click.command()
@options.output("FILE", 'The key file to write, or "-" for standard output.', required=True)
@options.as_json
def keygen(output: Path, as_json: bool) -> None:
    """Make a secret key, and print the public key that others hide messages for.

    The file is an age identity, so a key from `age-keygen` does as well.

    \b
      underpaint keygen -o key.txt
      underpaint hide photo.jpg notes.txt -r age1...
      underpaint reveal photo-1.jpg -i key.txt
    """
    identity = underpaint.Identity.generate()
    if output == options.STANDARD:
        if as_json or sys.stdout is None or sys.stdout.isatty():
            raise UsageError('"-o -" needs standard output piped, and cannot go with --json')
        show(identity.text().encode())
        tell(f"Public key: {identity.recipient}")
        return
    identity.save(output)
    if as_json:
        show_json({"output": str(output), "recipient": str(identity.recipient)})
    else:
        tell(f"Wrote {output}. Keep it secret, and give out this public key:")
        show(str(identity.recipient))
