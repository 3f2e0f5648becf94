"""What the benchmarks share. UNDERPAINT_PHOTOS names the folder that holds train/ and val/."""

import io
import json
import os
import platform
import re
import sys
import timeit
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

import underpaint

NETWORKS = ["chat-gan", "chat-gan-phase", "afhs-gan"]
SIDE = 256
ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks/results"


def folder(name: str) -> Path:
    if not os.environ.get("UNDERPAINT_PHOTOS"):
        sys.exit("Set UNDERPAINT_PHOTOS to the folder of photos; see docs/benchmarks.md.")
    return Path(os.environ["UNDERPAINT_PHOTOS"], name)


def photos(name: str) -> list[Path]:
    return sorted(folder(name).iterdir())


def phone_photo() -> Path:
    """A JPEG of 12.5 MP."""
    return folder("val/large") / "pixel6pro_park.jpg"


def centre(path: Path, side: int = SIDE) -> Image.Image:
    with Image.open(path) as image:
        left, top = (image.width - side) // 2, (image.height - side) // 2
        return image.crop((left, top, left + side, top + side))


def psnr_of(cover: Path, stego: Path) -> float:
    with Image.open(cover) as before, Image.open(stego) as after:
        return float(peak_signal_noise_ratio(np.asarray(before), np.asarray(after)))


def saved(stego: underpaint.Stego) -> Image.Image:
    """Through the bytes of a PNG file."""
    stego.save(file := io.BytesIO())
    return Image.open(file)


def round_trip(cover: Image.Image, data: bytes, password=None, **options):
    """Returns the stego photo and its PSNR by scikit-image. Stops if a promise is broken."""
    stego = saved(underpaint.hide(cover, data, password=password, **options))
    if underpaint.reveal(stego, password=password, model=options.get("model")).data != data:
        sys.exit("A message came back altered.")
    psnr = float(peak_signal_noise_ratio(np.asarray(cover), np.asarray(stego)))
    if psnr < options["min_psnr"]:
        sys.exit(f"{psnr} dB is under the floor.")
    return stego, psnr


def best_seconds(work, repeats: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def processor() -> str:
    """With its family and model, since a virtual machine's name may not tell the generation."""
    listing = Path("/proc/cpuinfo")
    text = listing.read_text() if listing.exists() else ""
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.+)$", text, re.MULTILINE))
    if len(fields) < 3:
        return fields.get("model name") or platform.processor() or platform.machine()
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def record(name: str, rows: list[dict]) -> None:
    machine = {"machine": platform.machine(), "processor": processor(), "cores": os.cpu_count()}
    path = RESULTS / f"{name}.json"
    path.write_text(json.dumps({**machine, "results": rows}, indent=2) + "\n")


def shown(row: dict) -> dict:
    row = {
        key: round(value, 5) if isinstance(value, float) else value for key, value in row.items()
    }
    print(json.dumps(row), flush=True)
    return row
