"""Where a key comes from. A secret never comes from an argument, which other users could see."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

import underpaint
from underpaint.cli.terminal import tell
from underpaint.errors import FileError, UsageError
from underpaint.files import explained

if TYPE_CHECKING:
    from underpaint.envelope.keys import Lock, Opener

MAX_PASSWORD_CHARACTERS = 1 << 16


def get_lock(file: Path | None, without: bool, recipients: tuple[str, ...]) -> "Lock":
    if not recipients:
        return _password(file, without, confirm=True)
    if file or without:
        raise UsageError("-r cannot go with --password-file or --no-password")
    if len(recipients) > 1:
        raise UsageError("a message has one recipient; hide it once for each")
    return underpaint.Recipient.of(recipients[0])


def get_openers(file: Path | None, without: bool, identities: tuple[Path, ...]) -> list["Opener"]:
    """With a key file, a password is tried too only if an option names one."""
    from underpaint.envelope.keys import openers_of

    asked = file or without or not identities
    return openers_of(
        _password(file, without, confirm=False) if asked else None, identities or None
    )


def _password(file: Path | None, without: bool, *, confirm: bool) -> str | None:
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
            "use --password-file, UNDERPAINT_PASSWORD, a public key or --no-password"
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
