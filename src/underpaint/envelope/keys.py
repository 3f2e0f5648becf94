"""From a password and a salt to authenticated encryption."""

import secrets
import unicodedata

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from underpaint import keystream
from underpaint.errors import UsageError

SALT_BYTES = 32
TAG_BYTES = 16

_NONCE = bytes(12)


def check_password(password: str | None) -> None:
    if password is not None and not (isinstance(password, str) and password):
        raise UsageError("a password must be text, and not empty; pass None to go without one")


class Key:
    """The key of one message. Its salt is fresh, so each label seals one published text only.

    Without a password, anyone who has the salt has the key.
    """

    def __init__(self, password: str | None, salt: bytes | None = None) -> None:
        check_password(password)
        self.salt = secrets.token_bytes(SALT_BYTES) if salt is None else salt
        if password is None:
            self._secret = keystream.derive(self.salt, "no password")
        else:
            # RFC 9106's second recommended setting. No work factor is read from a photo.
            argon2 = Argon2id(salt=self.salt, length=32, iterations=3, lanes=4, memory_cost=1 << 16)
            text = unicodedata.normalize("NFC", password)
            self._secret = argon2.derive(text.encode(errors="surrogatepass"))

    def derive(self, label: str) -> bytes:
        return keystream.derive(self._secret, label)

    def seal(self, label: str, plain: bytes) -> bytes:
        return ChaCha20Poly1305(self.derive(label)).encrypt(_NONCE, plain, None)

    def open(self, label: str, sealed: bytes) -> bytes | None:
        """None if the key is wrong or any byte was altered."""
        try:
            return ChaCha20Poly1305(self.derive(label)).decrypt(_NONCE, sealed, None)
        except InvalidTag:
            return None
