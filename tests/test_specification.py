"""A second reader, written from docs/format.md alone, so that the text and the code agree."""

import hashlib
import json
import lzma
import os
import struct
import unicodedata
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

import underpaint

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

MODELS = Path(__file__).parents[1] / "src/underpaint/models"
PLACE, NONCE = b"underpaint network", bytes(12)
DEGREES = [(48, 16, 40, 3), (72, 16, 33, 3), (96, 16, 28, 3), (128, 16, 24, 3)]
DEGREES += [(176, 16, 20, 3), (208, 16, 17, 3), (232, 12, 15, 3), (251, 4, 0, 4)]


def ceil(a, b):
    return -(-a // b)


def derive(key, label):
    return hashlib.blake2b(label.encode("ascii"), key=key, digest_size=32).digest()


def words(key, label, n):
    cipher = Cipher(algorithms.ChaCha20(derive(key, label), bytes(16)), None)
    return np.frombuffer(cipher.encryptor().update(bytes(4 * n)), "<u4")


def permutation(key, label, n):
    return np.argsort(words(key, label, n), kind="stable")


def sealer(secret, label):
    return ChaCha20Poly1305(derive(secret, label))


def graph(k, z):
    """For each row of checks, the bits of a block that its z checks sum; -1 stands for none."""
    m = 256 - k
    rows = [{k + r: 0, k + r - 1: 0} if r else {k: 0, 255: z - 1} for r in range(m)]
    high, percent, low = next(entry[1:] for entry in DEGREES if k <= entry[0])
    degrees = [high if column < k * percent // 100 else low for column in range(k)]
    draws = iter(words(b"", f"ldpc {k} {z}", sum(degrees) * (m + 1)).reshape(-1, m + 1).tolist())
    for column in np.repeat(range(k), degrees).tolist():
        f, *ties = next(draws)
        row = rows[min((column in rows[r], len(rows[r]), ties[r], r) for r in range(m))[-1]]
        cycles = np.zeros(z, int)
        for other in (other for other in rows if column in other):
            for shared in row.keys() & other.keys():
                cycles[(other[column] - other[shared] + row[shared]) % z] += 1
        row[column] = (f + np.roll(cycles, -(f % z)).argmin()) % z
    checks = [np.array([c * z + (np.arange(z) + s) % z for c, s in row.items()]) for row in rows]
    checks[0][1, 0] = -1
    return checks


class Code:
    def __init__(self, key, size, slots):
        self.size = size
        n = min(slots, max(ceil(8 * size * 256, 40), 2048))
        self.blocks = b = ceil(n, 262144)
        self.lanes = z = n // (256 * b)
        self.columns = max(40, ceil(8 * size, b * z))
        self.checks = graph(self.columns, z)
        runs, turns = permutation(key, "runs", 256 * z), words(key, "turns", 256 * z)
        self.places = runs * b + (np.arange(b)[:, None] + turns) % b
        self.slots = np.arange(slots) % self.places.size
        self.whitening = np.unpackbits(words(key, "whitening", slots).view(np.uint8))[:slots]

    def encode(self, data):
        bits = np.zeros((self.columns * self.lanes, self.blocks), int)
        bits.flat[: 8 * self.size] = np.unpackbits(np.frombuffer(data, np.uint8))
        coded = np.zeros(self.places.size, int)
        for block, places in zip(bits.T, self.places, strict=True):
            sums = np.array([block[row[2:]].sum(0) for row in self.checks])
            coded[places] = np.append(block, sums.T.cumsum().reshape(self.lanes, -1).T % 2)
        return coded[self.slots] ^ self.whitening

    def decode(self, logits):
        votes = np.bincount(self.slots, np.where(self.whitening, -logits, logits))
        blocks = [self.peel(votes[places])[: self.columns * self.lanes] for places in self.places]
        return np.packbits(np.transpose(blocks)).tobytes()[: self.size]

    def peel(self, votes):
        """Sum-product decoding."""
        belief = np.append(-votes, 1e30)  # Positive for 0; the last is "none".
        replies = [np.zeros(row.shape) for row in self.checks]
        for _ in range(100):
            for row, reply in zip(self.checks, replies, strict=True):
                told = belief[row] - reply
                logs, signs = np.log(np.tanh(abs(told) / 2 + 1e-9)), np.copysign(1, told)
                others = np.exp(logs.sum(0) - logs).clip(max=1 - 1e-9)
                reply[:] = 2 * np.arctanh(others) * signs.prod(0) * signs
                belief[row] = told + reply
            if all((np.sign(belief[row]).prod(0) == 1).all() for row in self.checks):
                assert (belief[:-1] * votes > 0).mean() < 0.03, "too many bits were wrong"
                return belief[:-1] < 0
        pytest.fail("the parity checks do not hold")


def find_model(start):
    for path in MODELS.glob("*.model"):
        with zipfile.ZipFile(path) as model:
            card = json.loads(model.read("card.json"))
            if hashlib.sha256(card["extractor_sha256"].encode("ascii")).digest()[:4] == start:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = 1
                return card, onnxruntime.InferenceSession(model.read("extractor.onnx"), options)
    pytest.fail("no model has the header's fingerprint")


def read_header(photo, visible, password):
    """The secret, the fields, and the pixels that hold them."""
    channels = photo.shape[2]
    groups = ceil(2048, channels)
    rounds = visible.size // groups
    g, starts = np.arange(groups), words(PLACE, "starts", groups)
    r = permutation(PLACE, "rounds", rounds)[(starts + np.arange(rounds)[:, None]) % rounds]
    candidates = r * groups + (g + words(PLACE, "deal", rounds)[r]) % groups
    pixels = candidates[visible.ravel()[candidates].argmax(0), g]
    signs = (photo.reshape(-1, channels)[pixels] % 2 * 2.0 - 1) * visible.ravel()[pixels, None]
    header = Code(PLACE, 65, 2048).decode(signs.ravel()[:2048])
    salt, secret = header[:32], derive(header[:32], "no password")
    if password:
        argon = Argon2id(salt=salt, length=32, iterations=3, lanes=4, memory_cost=64 * 1024)
        secret = argon.derive(unicodedata.normalize("NFC", password).encode())
    fields = sealer(secret, "header").decrypt(NONCE, header[32:], None)
    return secret, struct.unpack("<B4sBIHBI", fields), pixels


def plain_slots(extractor, stego, live, key, extent, tuning):
    used = np.argsort(np.indices(live.shape).max(0).ravel(), kind="stable")[:extent]
    planes = extractor.run(None, {"stego": stego})[0][0] * live
    return planes.reshape(len(planes), -1)[:, used] * tuning / 16


def phase_slots(extractor, stego, live, key, extent, tuning):
    (h, w), area = live.shape, live.size
    weights, first, depth = ((1, 402, 709), 3, 12) if stego.shape[1] == 3 else ((1,), 1, 4)
    phase = np.tensordot(weights, stego[0].astype(int), 1)
    rank = permutation(key, "ranks", area).reshape(h, w)
    if tuning:
        setting = np.float32([extent / area, tuning / 16]).reshape(1, 2, 1, 1)
        cells = extractor.run(None, {"stego": stego, "setting": setting})[0][0]
        load, sharpness = cells[:, np.arange(h)[:, None] // 4, np.arange(w) // 4]
    slots = []
    for plane in range(depth):
        threshold = first * rank if plane < first else plane * area + rank
        size = np.clip((load - threshold / area) * sharpness, 0, 6) if tuning else 6
        slots.append((size * (phase // 2**plane % 2 * 2 - 1) * live)[threshold < extent])
    return np.concatenate(slots)


def read_slots(image, password=None):
    """The secret, the body's code, and a logit for each slot: 0 if it is erased."""
    photo = np.asarray(image.convert("L" if image.mode in ("L", "LA") else "RGB"))
    photo, visible = np.atleast_3d(photo), np.asarray(image.convert("RGBA"))[..., 3] > 0
    secret, fields, taken = read_header(photo, visible, password)
    version, model, attempt, tiles, extent, tuning, size = fields
    card, extractor = find_model(model)
    assert (version, card["channels"]) == (1, photo.shape[2])
    key = derive(secret, f"layout {attempt}")
    rows, columns = ceil(image.height, 64), ceil(image.width, 64)
    h, w = ceil(image.height, rows), ceil(image.width, columns)
    overhang = [(0, rows * h - image.height), (0, columns * w - image.width)]
    levels = np.pad(np.where(visible[..., None], photo, 128), [*overhang, (0, 0)], "edge")
    visible.flat[taken] = False
    live, logits = np.pad(visible, overhang), []
    slots_of = phase_slots if card["method"] == "chat-gan-phase" else plain_slots
    for tile in permutation(key, "tiles", rows * columns)[:tiles]:
        y, x = tile // columns * h, tile % columns * w
        stego = levels[y : y + h, x : x + w].transpose(2, 0, 1)[None].astype(np.float32)
        logits.append(slots_of(extractor, stego, live[y : y + h, x : x + w], key, extent, tuning))
    return secret, Code(key, size, np.size(logits)), np.ravel(logits)


def read(image, password=None):
    secret, code, logits = read_slots(image, password)
    payload = sealer(secret, "body").decrypt(NONCE, code.decode(logits), None)
    name, data = payload[2 : 2 + payload[1]].decode(), payload[2 + payload[1] :]
    if payload[0] == 1:
        data = zlib.decompress(data, wbits=-15)
    if payload[0] == 2:
        filters = [{"id": lzma.FILTER_LZMA2, "dict_size": 4 << 20}]
        data = lzma.decompress(data, lzma.FORMAT_RAW, filters=filters)
    return name, data


def check(cover, data, name, password=None):
    hidden = underpaint.hide(cover, data, password=password, name=name, method="chat-gan-phase")
    assert read(hidden.image, password) == (name, data)
    return hidden.image


def test_a_compressible_message_under_a_password(colour):
    text = "".join(f"{n} green bottles\n" for n in range(200))
    check(colour, text.encode(), "café.txt", password="se\u0301same")


@pytest.mark.parametrize(("kind", "size"), [("colour", 16_000), ("grey", 6000)])
def test_a_message_that_the_networks_place(kind, size, rng, request):
    image = check(request.getfixturevalue(kind), rng.bytes(size), "placed.bin")
    assert len(np.unique(abs(read_slots(image)[2]))) > 100


def test_a_grey_photo(grey, rng):
    check(grey, rng.bytes(300), "grey.bin")


def test_transparent_pixels(colour, rng):
    alpha = rng.choice(np.uint8([0, 1, 255]), colour.shape[:2], p=[0.05, 0.05, 0.9])
    alpha[:40, :60] = 0
    check(np.dstack([colour, alpha]), rng.bytes(300), "clear.bin")


def test_two_blocks(rng):
    image = check(np.full((200, 260, 3), (90, 130, 170), np.uint8), rng.bytes(36_000), "big.bin")
    assert read_slots(image)[1].blocks == 2


def test_a_noisy_model_carries_the_specified_slots(colour, rng):
    data = rng.bytes(1000)
    hidden = underpaint.hide(colour, data, password=None, name="n", method="chat-gan")
    secret, code, logits = read_slots(hidden.image)
    body = sealer(secret, "body").encrypt(NONCE, b"\0\1n" + data, None)
    assert code.size == len(body)
    agree = (logits > 0) == code.encode(body)
    assert agree[logits != 0].mean() > 0.6  # Chance gives 0.50, give or take 0.01.
