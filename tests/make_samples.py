"""Write any sample photo that is missing. A sample from a released version is never remade."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

import underpaint
from underpaint.embedding.network import header
from underpaint.embedding.registry import choose
from underpaint.embedding.syndrome import layout
from underpaint.envelope.keys import Key
from underpaint.envelope.message import pack
from underpaint.models.model import Model, shipped_models
from underpaint.photos.reading import read_photo
from underpaint.photos.services import SERVICES
from underpaint.progress import silent

SAMPLES = Path(__file__).parent / "samples"
COFFEE = Image.open(Path(__file__).parents[1] / "examples/photos/coffee.png")
COVER = COFFEE.crop((200, 150, 330, 230))
INDEX = SAMPLES / "index.json"
PHASE = {"method": "chat-gan-phase"}
index = json.loads(INDEX.read_text()) if INDEX.exists() else {}


def keep(file, image, password, **outcome):
    if file not in index:
        image.save(SAMPLES / file, **({"optimize": True} if isinstance(image, Image.Image) else {}))
        index[file] = {"password": password, **outcome}


def keep_message(file, image, password, data, name=None, **keys):
    keep(file, image, password, name=name, sha256=hashlib.sha256(data).hexdigest(), **keys)


for model in shipped_models():
    cover = read_photo(COVER.convert("RGB" if model.card.channels == 3 else "L"))
    alone = replace(choose(model.card.method, None), models=(model,))
    data = np.random.default_rng(0).bytes(alone.capacity(cover, 30, silent) // 2)
    done = alone.embed(cover, pack(underpaint.Message(data)), Key(None), 30, silent)
    keep_message(f"{model.name}.png", done.photo.image(), None, data)

for file, data, name in (
    ("password-deflate.png", b"To be, or not to be. " * 3, "h\u00e4mlet.txt"),
    ("password-lzma.png", "".join(f"{n}\n" for n in range(3000)).encode(), "numbers.txt"),
    ("password-empty.png", b"", None),
):
    image = underpaint.hide(COVER, data, password="caf\u00e9", name=name, **PHASE).image
    keep_message(file, image, "caf\u00e9", data, name)

round_cover = COVER.copy()
round_cover.putalpha(Image.radial_gradient("L").resize(COVER.size).point(lambda v: 255 * (v < 170)))
image = underpaint.hide(round_cover, b"round", password=None, **PHASE).image
keep_message("transparent.png", image, None, b"round")

blocks = bytes(np.random.default_rng(0).bytes(36_000))
image = underpaint.hide(Image.new("RGB", (260, 200), "teal"), blocks, password=None, **PHASE).image
keep_message("two-blocks.png", image, None, blocks)

full = np.random.default_rng(0).bytes(underpaint.capacity(COVER).bytes)
image = underpaint.hide(COVER, full, password="right", **PHASE).image
keep("wrong-password.png", image, "wrong", error="NoMessageError")
image.paste("white", (0, 0, 130, 10))
keep("damaged.png", image, "right", error="DamagedError")
keep("untouched.png", COVER, "right", error="NoMessageError")

for method, share in (
    ("hill", 1),
    ("mipod", 0.01),
    ("ut-gan", 0.2),
    ("lsb", 0.6),
    ("j-uniward", 0.2),
    ("f5", 0.3),
):
    options = {"method": method, "min_psnr": 30}
    data = np.random.default_rng(0).bytes(int(share * underpaint.capacity(COVER, **options).bytes))
    stego = underpaint.hide(COVER, data, password="right", **options)
    keep_message(f"{method}.{stego.format}", stego, "right", data)
keep("wrong-password.jpg", stego, "wrong", error="NoMessageError")

for file, size in (("robust.jpg", COFFEE.size), ("robust-large.jpg", (1024, 1024))):
    data = np.random.default_rng(0).bytes(size[0] // 4)
    stego = underpaint.hide(COFFEE.resize(size), data, password="right", method="robust")
    sent = replace(stego, photo=SERVICES["whatsapp"].send(stego.photo))
    keep_message(file, sent, "right", data)
    if file == "robust.jpg":
        keep("robust-wrong-password.jpg", sent, "wrong", error="NoMessageError")

identity = underpaint.Identity(bytes(range(32)))
if not (SAMPLES / "key.txt").exists():
    identity.save(SAMPLES / "key.txt")
stego = underpaint.hide(COVER, b"yours", recipient=identity.recipient)
keep_message("recipient.png", stego, None, b"yours", identity="key.txt")
stego = underpaint.hide(COVER, b"not yours", recipient=underpaint.Identity.generate().recipient)
keep("wrong-key.png", stego, None, identity="key.txt", error="NoMessageError")

if not (own := SAMPLES / "own.model").exists():
    own.write_bytes(next(m for m in shipped_models() if m.name == "chat-gan-grey-51").content())
stego = underpaint.hide(COVER.convert("L"), b"mine", password=None, model=own)
keep_message("own-model.png", stego, None, b"mine", model=own.name)
keep("own-model-not-given.png", stego, None, error="NoMessageError")

full = np.random.default_rng(0).bytes(underpaint.capacity(COVER.convert("L"), **PHASE).bytes)
stego = underpaint.hide(COVER.convert("L"), full, password=None, **PHASE)
keep_message("chat-gan-phase-grey-full.png", stego, None, full)
full = np.random.default_rng(0).bytes(underpaint.capacity(COVER, min_psnr=30, **PHASE).bytes)
stego = underpaint.hide(COVER, full, password=None, min_psnr=30, **PHASE)
keep_message("chat-gan-phase-colour-full.png", stego, None, full)

newer = {"error": "FileError", "cause": "newer Underpaint"}
for module, method in ((header, "chat-gan-phase"), (layout, "hill")):
    with patch.object(module, "VERSION", 200):
        stego = underpaint.hide(COVER, b"later", password=None, method=method)
    keep(f"newer-format-{method}.png", stego, None, **newer)
with patch.object(Model, "fingerprint", bytes(32)):
    keep("newer-model.png", underpaint.hide(COVER, b"later", password=None, **PHASE), None, **newer)
done = choose("hill", None).embed(read_photo(COVER), b"\xc8\0later", Key(None), 40, silent)
keep("newer-compression.png", done.photo.image(), None, **newer)

pixels = np.array(underpaint.hide(COVER, full[:1000], password=None, method="hill").image)
pixels[40, 60, 1] ^= 1
keep("damaged-hill.png", Image.fromarray(pixels), None, error="DamagedError")

if "cut-short.png" not in index:
    (SAMPLES / "cut-short.png").write_bytes((SAMPLES / "hill.png").read_bytes()[:3000])
    index["cut-short.png"] = {"password": "right", "error": "FileError"}

_, *parts = underpaint.hide_album([COVER] * 3, b"in three parts", spares=1, password=None)
for number, part in enumerate(parts):
    keep(f"album-{number}.png", part, None, error="IncompleteError")

INDEX.write_text(json.dumps(index, indent=2) + "\n")
