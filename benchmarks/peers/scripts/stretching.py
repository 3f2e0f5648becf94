"""One Argon2id, at the setting of `underpaint.envelope.keys`."""

from cryptography.hazmat.primitives.kdf.argon2 import Argon2id


def stretch() -> None:
    Argon2id(salt=bytes(32), length=32, iterations=3, lanes=4, memory_cost=1 << 16).derive(b"x")
