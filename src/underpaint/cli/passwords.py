"""Where a password comes from. Never from an argument, which other users could see."""

import os
import sys
from pathlib import Path

import click

from underpaint.cli.terminal import tell
from underpaint.errors import FileError, UsageError
from underpaint.files import explained

MAX_PASSWORD_CHARACTERS = 1 << 16


def get_password(file: Path | None, without: bool, *, confirm: bool) -> str | None:
    if without:
        if file:
            raise UsageError("--no-password and --password-file contradict each other")
        return None
    if file:
        return _read(file)
    if password := os.environ.get("UNDERPAINT_PASSWORD"):
        return password
    if not any(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        raise UsageError(
            "there is no terminal to ask for a password; "
            "use --password-file, UNDERPAINT_PASSWORD or --no-password"
        )
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=confirm, err=True))


def _read(path: Path) -> str:
    """The whole file, less a byte-order mark and the line endings and blank lines at its end."""
    try:
        with explained("read", path), path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_PASSWORD_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise FileError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    if "\0" in text:
        raise FileError(f"{path} is not UTF-8 text, as it has zero bytes; save it as UTF-8")
    if len(text) > MAX_PASSWORD_CHARACTERS:
        raise FileError(f"{path} is past the limit of {MAX_PASSWORD_CHARACTERS:,} characters")
    last_line_end = f"{text}\n".index("\n", len(text.rstrip()))
    if not (password := text[:last_line_end]).strip():
        raise UsageError(f"{path} holds no password; to go without one, use --no-password")
    if password != password.strip():
        tell(f"Note: the password in {path} begins or ends with white space, which counts.")
    return password
