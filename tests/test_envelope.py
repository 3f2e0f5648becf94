import hashlib
import zlib
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from hypothesis import given
from hypothesis import strategies as st

from underpaint import FileError, Message
from underpaint.envelope import message
from underpaint.envelope.keys import Key
from underpaint.envelope.names import safe_name


@given(st.binary(max_size=300), st.integers(1, 50), st.sampled_from([None, "a.txt", "посылка 📦"]))
def test_packing_comes_back_and_adds_only_its_overhead(chunk, copies, name):
    original = Message(chunk * copies, name)
    packed = message.pack(original)
    assert message.unpack(packed) == original
    assert len(packed) <= len(original.data) + message.overhead(name)


@pytest.mark.parametrize("size", [20_000, 6_000_000])
def test_text_is_compressed(size):
    text = (b"It was the best of times, it was the worst of times. " * size)[:size]
    packed = message.pack(Message(text))
    assert len(packed) < size / 20
    assert message.unpack(packed).data == text


def test_expansion_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(message, "MAX_MESSAGE_BYTES", 1000)
    with pytest.raises(FileError, match="limit of 1,000"):
        message.unpack(b"\x01\x00" + zlib.compress(bytes(1001), wbits=-15))


@pytest.mark.parametrize(
    "packed", [b"", b"\0\5ab", b"\x09\0", b"\1\0\xff\xff", b"\2\0\x03", b"\1\0"]
)
def test_a_malformed_envelope_is_an_error(packed):
    with pytest.raises(FileError, match="cannot unpack"):
        message.unpack(packed)


@given(st.text(st.one_of(st.sampled_from("./\\\0\x1b\n "), st.characters()), max_size=400))
def test_any_stored_name_becomes_a_plain_one(name):
    safe = safe_name(name)
    assert PurePosixPath(safe).parts == (safe,)
    assert safe != ".."
    assert len(PureWindowsPath("_" + safe.replace(":", "")).parts) == 1
    assert min(safe) >= " "
    assert len(safe.encode()) <= 255


def test_a_hostile_senders_name_is_cleaned_on_arrival():
    name = b"../../etc/\x1b[2Jpasswd"
    assert message.unpack(bytes([0, len(name)]) + name).name == "_[2Jpasswd"


def test_sealing_follows_the_specification():
    salt = bytes(range(32))
    argon2 = Argon2id(salt=salt, length=32, iterations=3, lanes=4, memory_cost=65536)
    key = hashlib.blake2b(b"body", key=argon2.derive("café".encode()), digest_size=32).digest()
    sealed = Key("cafe\u0301", salt).seal("body", b"secret")
    assert ChaCha20Poly1305(key).decrypt(bytes(12), sealed, None) == b"secret"


def test_any_altered_byte_is_noticed():
    key = Key(None)
    sealed = key.seal("body", b"secret")
    assert key.open("body", sealed) == b"secret"
    for at in range(len(sealed)):
        assert key.open("body", sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :]) is None
