"""A second reader of the syndrome methods, written from docs/format.md alone."""

import io
import math
import struct

import jpeglib
import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from PIL import Image
from test_specification import NONCE, ceil, derive, sealer, words

import underpaint


def unmask(data, secret, label):
    cipher = Cipher(algorithms.ChaCha20(derive(derive(secret, label), ""), bytes(16)), None)
    return cipher.encryptor().update(data)


def syndrome(q, h, values, k):
    n = len(values)
    w = words(b"", f"trellis {q}", 4093 * h).reshape(-1, h).tolist()
    rows, i = [0] * (k + h), 0
    for j, value in enumerate(values):
        while j >= (i + 3) * n // (k + 2):
            i += 1
        for d, word in enumerate(w[j % 4093]):
            rows[i + d] += (1 + word % (q - 1) if d in (0, h - 1) else word % q) * value
    return [row % q for row in rows[:k]]


def to_bytes(numbers, width):
    text = "".join(f"{number:0{width}b}" for number in numbers)
    return bytes(int(text[at : at + 8], 2) for at in range(0, len(text) - 7, 8))


def read(values):
    n = len(values)
    kept, heads = min(max(n // 64, 288), 16384), min(max(n // 64, 128), 32768)
    stride = next(s for s in range((math.isqrt(5 * n * n) - n) // 2, n) if math.gcd(s, n) == 1)
    salt_ranks = [t % 8 * kept + t // 8 for t in range(8 * kept)]
    salt = to_bytes(syndrome(2, 11, [values[r * stride % n] for r in salt_ranks], 256), 1)
    secret, m = derive(salt, "no password"), n - 8 * kept
    side = math.isqrt(m - 1) + 1
    tables = (words(derive(secret, "order"), "", 4 * side) % side).reshape(4, side).tolist()

    def place(i):
        if i >= m:
            return (kept + i - m) * stride % n
        while True:
            left, right = divmod(i, side)
            for table in tables:
                left, right = right, (left + table[right]) % side
            if (i := left * side + right) < m:
                return (8 * kept + i) * stride % n

    header = to_bytes(syndrome(2, 11, [values[place(i)] for i in range(heads)], 96), 1)
    zeros, version, code, setting, attempt, size = struct.unpack(
        "<IBBBBI", unmask(header, secret, "header mask")
    )
    assert (zeros, version) == (0, 1)
    places = [place(i) for i in range(heads, n - kept)]
    if code == 0:
        k, own = 12 * ceil(8 * size, 19), m - heads
        used = len(places) if 2 * k > own else min(own, 2560 * size)
        count, trits = max(1, min(ceil(used, 32768), k // 256)), []
        for b in range(count):
            block = [values[p] for p in places[b * used // count : (b + 1) * used // count]]
            trits += syndrome(
                3,
                8 if used >= 16 * k and k <= 131072 else 7,
                block,
                (b + 1) * k // count - b * k // count,
            )
        data = to_bytes(
            [int("".join(map(str, trits[at : at + 12])), 3) for at in range(0, k, 12)], 19
        )
    elif code == 1:
        data = to_bytes([values[p] % 2**setting for p in places], setting)
    else:
        bits = [(values[p] + (values[p] < 0)) % 2 for p in places if p % 64 and values[p]]
        groups = np.reshape(bits[: len(bits) - len(bits) % (2**setting - 1)], (-1, 2**setting - 1))
        data = to_bytes(np.bitwise_xor.reduce(groups * np.arange(1, 2**setting), axis=1), setting)
    return sealer(secret, "body").decrypt(
        NONCE, unmask(data[:size], secret, f"body mask {attempt}"), None
    )


@pytest.mark.parametrize(
    ("method", "size"), [("hill", 0), ("mipod", 500), ("hill", 7000), ("lsb", 11_000)]
)
def test_pixels(colour, method, size, rng):
    cover = np.dstack(
        [colour[:120, :130], rng.choice(np.uint8([0, 9, 255]), (120, 130), p=[0.1, 0.1, 0.8])]
    )
    data = rng.bytes(size)
    underpaint.hide(cover, data, password=None, method=method).save(file := io.BytesIO())
    stego = np.asarray(Image.open(file))
    assert read(stego[stego[..., 3] > 0][:, :3].ravel().tolist()) == b"\0\0" + data


@pytest.mark.parametrize("method", ["j-uniward", "f5"])
def test_coefficients(colour, method, rng, tmp_path):
    Image.fromarray(colour[:180, :210]).save(tmp_path / "a.jpg", quality=90)
    data = rng.bytes(200)
    underpaint.hide(tmp_path / "a.jpg", data, password=None, method=method).save(tmp_path / "b.jpg")
    jpeg = jpeglib.read_dct(str(tmp_path / "b.jpg"))
    assert read(np.concatenate([jpeg.Y, jpeg.Cb, jpeg.Cr], axis=None).tolist()) == b"\0\0" + data
