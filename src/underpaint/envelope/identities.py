"""Public keys, in age's X25519 key files (https://age-encryption.org/v1).

The sender's share is hidden by Elligator 2, so it is as random as the salt whose place it takes.
"""

import os
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import bech32
import monocypher

from underpaint.errors import FileError, UsageError
from underpaint.files import StrPath, read_bytes, writing

MAX_KEY_FILE_BYTES = 1 << 16

_PUBLIC, _SECRET = "age", "age-secret-key-"
_UNSUPPORTED = {
    "age-encryption.org/|BEGIN AGE ENCRYPTED": "is encrypted; open it with `age -d` first",
    "(?m)^ssh-|OPENSSH PRIVATE": "is an SSH key; make an X25519 key with `underpaint keygen`",
    "(?im)^age1pq1|^AGE-SECRET-KEY-PQ-": "is a post-quantum key, and only X25519 ones work here",
    "(?im)^age1[a-z]+1|^AGE-PLUGIN-": "is for a plugin of age, and only X25519 keys work here",
}


@dataclass(frozen=True)
class Recipient:
    """Whom a message is for. As a string, it is `age1...`."""

    public: bytes

    @classmethod
    def of(cls, source: "Recipient | StrPath") -> "Recipient":
        """From `age1...`, or from the path of a file that holds one such line."""
        if isinstance(source, Recipient):
            return source
        if isinstance(source, str) and re.match(r"\s*(age1\w{20}|ssh-\S+ )", source, re.I):
            return cls.parsed(source)
        return cls.parsed(_read(source, "-r takes the public key, age1..."), str(source))

    @classmethod
    def parsed(cls, text: str, file: str | None = None) -> "Recipient":
        try:
            if _SECRET in text.lower():
                raise ValueError("is a secret key; give its public key, age1...")
            public, *others = set(_keys(text, _PUBLIC))
            if others:
                raise ValueError("has several keys, and a message has one recipient")
            if not any(monocypher.x25519(bytes(32), public)):
                raise ValueError("is not a usable key")
        except ValueError as error:
            raise UsageError(f"{file or 'the recipient'} {error}") from None
        return cls(public)

    def __str__(self) -> str:
        return _encoded(_PUBLIC, self.public)

    def agreed(self) -> tuple[bytes, bytes]:
        """A fresh share, and the secret that it has in common with this recipient."""
        share, ephemeral = monocypher.elligator_key_pair(secrets.token_bytes(32))
        return share, monocypher.x25519(ephemeral, self.public) + self.public


@dataclass(frozen=True)
class Identity:
    """The secret key that opens the messages for one recipient."""

    secret: bytes = field(repr=False)

    @classmethod
    def generate(cls) -> "Identity":
        return cls(secrets.token_bytes(32))

    @classmethod
    def all_in(cls, source: "Identities") -> list["Identity"]:
        """A key file may hold several."""
        if isinstance(source, Identity):
            return [source]
        if not isinstance(source, str | os.PathLike):
            return [identity for each in source for identity in cls.all_in(each)]
        return cls.parsed(_read(source, "give the path of its file"), str(source))

    @classmethod
    def parsed(cls, text: str, file: str = "the key file") -> list["Identity"]:
        try:
            return list(map(cls, _keys(text, _SECRET)))
        except ValueError as error:
            raise UsageError(f"{file} {error}") from None

    @property
    def recipient(self) -> Recipient:
        return Recipient(monocypher.x25519_public_key(self.secret))

    def text(self) -> str:
        """As `age-keygen` writes it."""
        now, key = datetime.now(UTC), _encoded(_SECRET, self.secret).upper()
        return f"# created: {now:%Y-%m-%dT%H:%M:%SZ}\n# public key: {self.recipient}\n{key}\n"

    def save(self, path: StrPath) -> None:
        """Readable by its owner alone. No file is ever replaced, since that could lose a key."""
        if os.path.lexists(path):
            raise FileError(f"{path} already exists, and a key never replaces a file")
        with writing(Path(path), force=False, mode=0o600) as file:
            file.write(self.text().encode())

    def agreed(self, share: bytes) -> bytes:
        point = monocypher.elligator_map(share)
        return bytes(monocypher.x25519(self.secret, point) + self.recipient.public)


Identities = Identity | StrPath | Iterable[Identity | StrPath]


def _read(path: StrPath, hint: str) -> str:
    if _SECRET in str(path).lower():
        # Before any error that would repeat it.
        raise UsageError(f"that is a secret key, which must not be an argument; {hint}")
    return key_text(read_bytes(path, MAX_KEY_FILE_BYTES))


def key_text(file: bytes) -> str:
    """Keys are ASCII, so this also reads the UTF-16 that PowerShell's `>` writes."""
    return file.replace(b"\0", b"").decode("ascii", errors="ignore")


def _keys(text: str, kind: str) -> list[bytes]:
    """At least one. The ValueError continues a sentence about the file, and never quotes a key."""
    keys = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        # `age-keygen` prints this label beside the key that it writes.
        prefix, groups = bech32.bech32_decode(line.removeprefix("Public key: "))
        key = bech32.convertbits(groups or [], 5, 8, False)
        if prefix == kind and key and len(key) == 32:
            keys.append(bytes(key))
        elif prefix == _PUBLIC and kind == _SECRET:
            continue
        elif cause := next((c for sign, c in _UNSUPPORTED.items() if re.search(sign, line)), None):
            raise ValueError(cause)
        else:
            raise ValueError(f"is not an age key, or is mistyped or cut short (line {number})")
    if not keys:
        raise ValueError(f"holds no {'secret ' * (kind == _SECRET)}key")
    return keys


def _encoded(kind: str, key: bytes) -> str:
    return bech32.bech32_encode(kind, bech32.convertbits(key, 8, 5) or [])
