"""From a password or a public key, and a salt, to authenticated encryption."""

import hashlib
import secrets
import unicodedata
from functools import partial
from types import EllipsisType

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from underpaint import keystream, parallel
from underpaint.envelope.identities import Identities, Identity, Recipient
from underpaint.errors import UsageError
from underpaint.files import StrPath

SALT_BYTES = 32
TAG_BYTES = 16

Lock = str | Recipient | None
"""What a message is hidden with: a password, a public key, or nothing."""
Opener = str | Identity | None

_NONCE = bytes(12)


def lock_of(password: str | EllipsisType | None, recipient: Recipient | StrPath | None) -> Lock:
    """``password`` is an ellipsis if it was left out."""
    if recipient is not None:
        if password not in (None, ...):
            raise UsageError("give either a password or a recipient, not both")
        return Recipient.of(recipient)
    if isinstance(password, EllipsisType):
        raise UsageError("give a password or a recipient; password=None lets anyone read it")
    _check(password)
    return password


def openers_of(password: str | None, identity: Identities | None) -> list[Opener]:
    """To be tried in turn."""
    _check(password)
    identities: list[Opener] = [] if identity is None else [*Identity.all_in(identity)]
    return [*identities, password] if password or not identities else identities


def _check(password: str | None) -> None:
    if password is not None and not (isinstance(password, str) and password):
        raise UsageError("a password must be text, and not empty; pass None to go without one")


class Key:
    """The key of one message. Its salt is fresh, so each label seals one published text only.

    With no password or recipient, anyone who has the salt has the key.
    """

    def __init__(self, source: Lock | Opener, salt: bytes | None = None) -> None:
        """A recipient's salt is never given: it is the sender's share."""
        self.salt = secrets.token_bytes(SALT_BYTES) if salt is None else salt
        self._stretching = None
        if source is None:
            self._secret = keystream.derive(self.salt, "no password")
        elif not isinstance(source, str):
            self.salt, agreed = (
                source.agreed()
                if isinstance(source, Recipient)
                else (self.salt, source.agreed(self.salt))
            )
            self._secret = hashlib.blake2b(agreed, key=self.salt, digest_size=32).digest()
        else:
            # A sender has the cover to price meanwhile.
            self._stretching = parallel.beside(partial(_stretched, source, self.salt))

    def derive(self, label: str) -> bytes:
        return keystream.derive(self._stretching() if self._stretching else self._secret, label)

    def seal(self, label: str, plain: bytes) -> bytes:
        return ChaCha20Poly1305(self.derive(label)).encrypt(_NONCE, plain, None)

    def open(self, label: str, sealed: bytes) -> bytes | None:
        """None if the key is wrong or any byte was altered."""
        try:
            return ChaCha20Poly1305(self.derive(label)).decrypt(_NONCE, sealed, None)
        except InvalidTag:
            return None


def _stretched(password: str, salt: bytes) -> bytes:
    """By RFC 9106's second recommended setting. No work factor is read from a photo."""
    argon2 = Argon2id(salt=salt, length=32, iterations=3, lanes=4, memory_cost=1 << 16)
    return argon2.derive(unicodedata.normalize("NFC", password).encode(errors="surrogatepass"))
