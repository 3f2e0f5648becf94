"""A second writer of the robust layout, from docs/format.md alone, and with no network."""

import zlib

import numpy as np
import pytest
from PIL import Image
from test_specification import NONCE, Code, derive, permutation, sealer, words

import underpaint


def bits(key, label, n):
    return np.unpackbits(words(key, label, n).view(np.uint8))[:n]


def waves(cells, k):
    t = np.arange(8 * (cells + 1)) + 0.5 - 8 * np.arange(cells)[:, None]
    wave = np.sin(np.pi * t / 16) * np.cos(np.pi * (t + 4) * (k + 0.5) / 8) / 2
    return wave * ((t > 0) & (t < 16))


@pytest.mark.parametrize(("rows", "columns", "label"), [(48, 64, 20), (64, 128, 70)])
def test_a_photo_written_from_the_text_opens(examples, rng, rows, columns, label):
    size, salt, message = round(64 * 2 ** (label / 16)), rng.bytes(32), rng.bytes(90)
    padded = (b"\0\0" + message + b"\x80").ljust(size - 48, b"\0")
    parcel = salt + sealer(derive(salt, "no password"), "robust").encrypt(NONCE, padded, None)

    key, n = derive(b"underpaint robust", f"frame {rows} {columns}"), 8 * rows * columns
    order, slots, length = permutation(key, "slots", n), np.zeros(n), n // 8 - n // 10
    slots[np.sort(order[: n // 10])] = bits(key, "pilots", n // 10)
    slots[order[n // 10 : n // 8]] = bits(key, "labels", 128 * length)[label * length :][:length]
    checked = parcel + zlib.crc32(parcel).to_bytes(4, "little")
    slots[order[n // 8 :]] = Code(key, size + 4, n - n // 8).encode(checked)

    photo = Image.open(examples / "photos/camera.png").resize((8 * columns + 8, 8 * rows + 8))
    plane = np.asarray(photo, float)
    carriers = [(u, v) for u in range(3) for v in range(3) if u + v]
    for (u, v), ones in zip(carriers, slots.reshape(8, rows, columns), strict=True):
        down, across, period = waves(rows, u), waves(columns, v), 20 + 2 * (u + v)
        found, offset = down @ plane @ across.T / period, ones / 2 - 0.25
        plane += down.T @ ((np.rint(found - offset) + offset - found) * period) @ across
    assert underpaint.reveal(plane.round().clip(0, 255).astype(np.uint8)).data == message
