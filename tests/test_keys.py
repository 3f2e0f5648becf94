"""Public keys, in age's files."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

import bech32
import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from PIL import Image

import underpaint
from underpaint import Identity, Recipient, keystream
from underpaint.envelope.keys import Key

OURS, OTHER = Identity(bytes(range(32))), Identity(bytes(range(1, 33)))
P, A = 2**255 - 19, 486662


def test_a_key_from_age_keygen_works(run, program):
    subprocess.run([program("age-keygen"), "-o", "key.txt"], check=True, capture_output=True)
    public = subprocess.check_output([program("age-keygen"), "-y", "key.txt"], text=True).strip()
    run("hide", "cover.png", "--text", "for you", "-r", public)
    assert run("reveal", "cover-1.png", "-i", "key.txt").stdout == b"for you"
    run("reveal", "cover-1.png", status=3)


def test_age_takes_our_key(run, program):
    public = run("keygen", "-o", "key.txt").stdout.decode().strip()
    assert os.stat("key.txt").st_mode & 0o777 == 0o600
    sealed = subprocess.check_output([program("age"), "-r", public], input=b"hello")
    assert (
        subprocess.check_output([program("age"), "-d", "-i", "key.txt"], input=sealed) == b"hello"
    )


def test_keygen_never_replaces_a_file(run):
    made = json.loads(run("keygen", "-o", "key.txt", "--json").stdout)
    before = Path("key.txt").read_text()
    assert made["recipient"] in before
    assert b"already exists" in run("keygen", "-o", "key.txt", status=6).stderr
    assert Path("key.txt").read_text() == before


@pytest.mark.parametrize("method", ["hill", "j-uniward", "chat-gan-phase", "robust"])
def test_only_the_recipient_opens_it(examples, colour, method):
    cover = examples / "photos/coffee.png" if method == "robust" else colour
    stego = underpaint.hide(cover, b"yours", recipient=str(OURS.recipient), method=method)
    assert underpaint.reveal(stego, identity=[OTHER, OURS]).data == b"yours"
    for wrong in ({"identity": OTHER}, {"password": None}):
        with pytest.raises(underpaint.NoMessageError):
            underpaint.reveal(stego, **wrong)


def test_a_key_must_be_chosen(colour):
    for keys in ({}, {"password": "x", "recipient": OURS.recipient}):
        with pytest.raises(underpaint.UsageError, match="password"):
            underpaint.hide(colour, b"x", **keys)


def test_a_flat_photo_has_no_message_for_a_key():
    with pytest.raises(underpaint.NoMessageError):
        underpaint.reveal(Image.new("RGB", (99, 99)), identity=OURS)


def unhidden(share):
    """Elligator 2, as docs/format.md gives it."""
    r = int.from_bytes(share, "little") % 2**254
    w = -A * pow(1 + 2 * r * r, -1, P) % P
    return w if pow(w**3 + A * w * w + w, (P - 1) // 2, P) != P - 1 else (-A - w) % P


def test_the_secret_is_as_the_format_says():
    key = Key(OURS.recipient)
    private = X25519PrivateKey.from_private_bytes(OURS.secret)
    shared = private.exchange(
        X25519PublicKey.from_public_bytes(unhidden(key.salt).to_bytes(32, "little"))
    )
    secret = hashlib.blake2b(
        shared + private.public_key().public_bytes_raw(), key=key.salt, digest_size=32
    )
    assert key.derive("body") == keystream.derive(secret.digest(), "body")


def in_prime_subgroup(u):
    """By the Montgomery ladder. A share made in the usual way always is; a random one in eight."""
    x2, z2, x3, z3 = 1, 0, u, 1
    for bit in bin(2**252 + 27742317777372353535851937790883648493)[2:]:
        if bit == "1":
            x2, z2, x3, z3 = x3, z3, x2, z2
        x3, z3 = (x2 * x3 - z2 * z3) ** 2 % P, u * (x2 * z3 - z2 * x3) ** 2 % P
        x2, z2 = (x2 * x2 - z2 * z2) ** 2 % P, 4 * x2 * z2 * (x2 * x2 + A * x2 * z2 + z2 * z2) % P
        if bit == "1":
            x2, z2, x3, z3 = x3, z3, x2, z2
    return z2 == 0


def test_the_share_looks_random(monkeypatch, rng):
    monkeypatch.setattr("secrets.token_bytes", rng.bytes)
    shares = [Key(OURS.recipient).salt for _ in range(400)]
    ones = np.unpackbits(np.frombuffer(b"".join(shares), np.uint8)).reshape(400, 256).mean(0)
    assert np.abs(ones - 0.5).max() < 0.1
    values = [int.from_bytes(share, "little") % 2**255 for share in shares]
    on_curve = np.mean([pow(u**3 + A * u * u + u, (P - 1) // 2, P) == 1 for u in values])
    assert 0.4 < on_curve < 0.6
    assert in_prime_subgroup(9)
    assert 0.07 < np.mean([in_prime_subgroup(unhidden(share)) for share in shares]) < 0.19


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"\n# caf\u00e9\n  {text.strip()}  ".encode(),
        lambda text: text.splitlines()[-1].lower().encode(),
    ],
)
def test_a_key_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "key").write_bytes(saved(OURS.text()))
    (tmp_path / "public").write_bytes(saved(f"# mine\n{OURS.recipient}\n"))
    assert Identity.all_in(tmp_path / "key") == [OURS]
    assert Recipient.of(tmp_path / "public") == OURS.recipient


SECRET, PUBLIC = OURS.text().split()[-1], str(OURS.recipient)
ZERO = bech32.bech32_encode("age", [0] * 52)


@pytest.mark.parametrize(
    ("arguments", "content", "cause"),
    [
        (f"hide cover.png --text a -r {PUBLIC[:-1]}", "", "mistyped"),
        (f"hide cover.png --text a -r {ZERO}", "", "not a usable key"),
        (f"hide cover.png --text a -r {SECRET}", "", "secret key"),
        (f"hide cover.png --text a -r {PUBLIC} -r {PUBLIC}", "", "one recipient"),
        (f"hide cover.png --text a -r {PUBLIC} --no-password", "", "cannot go with"),
        ("hide cover.png --text a -r file", OURS.text(), "secret key"),
        ("hide cover.png --text a -r file", f"{PUBLIC}\n{OTHER.recipient}", "one recipient"),
        ("hide cover.png --text a -r file", "ssh-ed25519 AAAA me@home", "SSH"),
        (f"reveal cover.png -i {SECRET}", "", "must not be an argument"),
        ("reveal cover.png -i file", SECRET[:-2], "cut short"),
        ("reveal cover.png -i file", PUBLIC, "no secret key"),
        ("reveal cover.png -i file", "age-encryption.org/v1\n-> scrypt", "encrypted"),
    ],
    ids=range(12),
)
def test_a_wrong_kind_of_key_is_named_and_never_repeated(run, arguments, content, cause):
    Path("file").write_text(content)
    [line] = run(*arguments.split(), status=2).stderr.decode().splitlines()
    assert cause in line
    assert SECRET[20:40] not in line
    assert SECRET not in repr(OURS)
