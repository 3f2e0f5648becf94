"""The robust method through simulated services. Every message is fresh, and a success is exact.

    python -m benchmarks.robust services | accidents | room | peer | detection

`services` needs ImageMagick: UNDERPAINT_MAGICK names its program if that is not `convert`.
`peer` needs `make peers`.
"""

import io
import os
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

import underpaint
from benchmarks.accidents import ACCIDENTS, as_webp, by_imagemagick
from benchmarks.commands import run
from benchmarks.common import photos, record, shown
from benchmarks.peers.tools import script
from benchmarks.security import measured
from underpaint.embedding.robust import bands
from underpaint.embedding.robust.frame import Frame
from underpaint.embedding.robust.sender import RobustMethod
from underpaint.envelope.keys import Key
from underpaint.envelope.message import ANY_NAME
from underpaint.lab.evaluation import Steganalysis, Subject
from underpaint.photos.reading import read_photo
from underpaint.photos.services import HARSHEST, SERVICES, flattened
from underpaint.progress import silent

MAGICK = os.environ.get("UNDERPAINT_MAGICK", "convert")
rng = np.random.default_rng()


def covers(*names: str, longest: int | None = None):
    """Those of a size that the method takes."""
    for path in (path for name in names for path in photos(f"val/{name}")):
        if path.suffix == ".heic":
            continue
        image = read_photo(path).image()
        if longest:
            image.thumbnail((longest, longest), Image.Resampling.LANCZOS, None)
        if Frame.suiting(image.size):
            yield image


def hidden(cover: Image.Image, size: int, floor: float):
    """The message, the saved PNG and its PSNR by scikit-image; or None if it is refused."""
    data = rng.bytes(size)
    try:
        stego = underpaint.hide(cover, data, password=None, method="robust", min_psnr=floor)
    except underpaint.DoesNotFitError:
        return None
    stego.save(file := io.BytesIO())
    image = Image.open(file)
    psnr = float(peak_signal_noise_ratio(np.asarray(cover), np.asarray(image)))
    if psnr < floor:
        sys.exit(f"{psnr} dB is under the floor.")
    return data, image, psnr


def comes_back(received, data: bytes) -> bool:
    try:
        if underpaint.reveal(received).data != data:
            sys.exit("A message came back altered.")
    except (underpaint.NoMessageError, underpaint.DamagedError):
        return False
    return True


def sent(image: Image.Image, service) -> bytes:
    return service.send(read_photo(image)).jpeg


def through_services(label: str, images, size: int, floor: float, messages: int) -> dict:
    back, psnrs, accepted = Counter(), [], []
    for cover in images:
        results = [hidden(cover, size, floor) for _ in range(messages)]
        accepted.append(all(results))
        for data, stego, psnr in filter(None, results):
            psnrs.append(psnr)
            files = {name: sent(stego, service) for name, service in SERVICES.items()}
            for service in HARSHEST:
                files[f"{service.name} by imagemagick"] = by_imagemagick(stego, service, MAGICK)
            files |= {f"webp {q}": as_webp(stego, HARSHEST[0], q) for q in (75, 80, 90)}
            back.update({name: comes_back(file, data) for name, file in files.items()})
    row = {"covers": label, "bytes": size, "floor": floor, "photos": len(accepted)}
    row |= {"accepted": sum(accepted), "messages": len(psnrs), "psnr": statistics.median(psnrs)}
    return shown(row | {"came_back": {name: int(count) for name, count in back.items()}})


def services() -> list[dict]:
    return [
        *(
            through_services(label, covers("clic", "large", longest=longest), size, floor, messages)
            for label, longest, messages in (("large", None, 3), ("1024 pixels", 1024, 2))
            for size, floor in ((1024, 42), (256, 45))
        ),
        through_services("small", covers("kodak", "coco", "bossbase"), 100, 42, 2),
    ]


def accidents() -> list[dict]:
    """Each accident, then one service, which are taken in turn."""
    rows, turn = [], list(SERVICES.values())
    for label, names, size in (("large", ("clic", "large"), 256), ("kodak", ("kodak",), 100)):
        back, sendings = Counter(), 0
        for cover in covers(*names):
            for data, stego, _ in filter(None, (hidden(cover, size, 42) for _ in range(3))):
                sendings += 1
                for index, (name, accident) in enumerate(ACCIDENTS.items()):
                    service = turn[(sendings + index) % len(turn)]
                    back[name] += comes_back(sent(accident(stego, rng), service), data)
        rows.append(shown({"covers": label, "bytes": size, "messages": sendings, **back}))
    return rows


class PlainLattice:
    """In a model's place: every coefficient moves by the same share, and is trusted alike."""

    name, fingerprint = "plain lattice", b"plain lattice"

    def move(self, cells, bits):
        periods = cells[:, bands.CARRIERS] / bands.STEPS * bits
        return cells[:, -2:-1] * (np.rint(periods - 0.25) + 0.25 - periods) * bits * bands.STEPS

    def extract(self, cells):
        return 4 * np.sin(2 * np.pi * cells[:, bands.CARRIERS] / bands.STEPS)


def plain_change(cover, stego) -> float | None:
    """The RMS change of brightness in the cells that are as plain as a sky, if there are many."""
    frame = Frame.suiting(cover.image().size)[-1]
    before, after = (
        bands.described(frame.plane(flattened(p).convert("L"))) for p in (cover, stego)
    )
    if (plain := before[-1] > 0.6).mean() < 0.1:
        return None
    return float(
        np.sqrt(np.square(after - before)[bands.CARRIERS].sum(0)[plain].mean()) / bands.CELL
    )


def room() -> list[dict]:
    """What `capacity` names, each size then really hidden; and what learning adds."""
    rows = []
    for label, names, size in (("large", ("clic", "large"), 1024), ("kodak", ("kodak",), 100)):
        images = [read_photo(image) for image in covers(*names)]
        for name, own in (("robust", None), (PlainLattice.name, PlainLattice())):
            method, row = RobustMethod(own=own), {"covers": label, "method": name}
            for floor in (42, 45):
                sizes = [method.capacity(cover, floor, silent) for cover in images]
                if own is None:
                    row[f"refused_at_{floor}"] = sum(
                        method.embed(cover, rng.bytes(most), Key(None), floor, silent) is None
                        for cover, most in zip(images, sizes, strict=True)
                    )
                row[f"median_at_{floor}"] = int(statistics.median(sizes)) - ANY_NAME
                row[f"least_at_{floor}"] = max(0, min(sizes) - ANY_NAME)
            made = [(c, method.embed(c, rng.bytes(size), Key(None), 42, silent)) for c in images]
            changes = [plain_change(cover, done.photo) for cover, done in made if done]
            changes = [change for change in changes if change is not None]
            row |= {"bytes": size, "with_sky": len(changes), "sky_rms": statistics.median(changes)}
            rows.append(shown(row))
    return rows


def peer() -> list[dict]:
    """blind-watermark is told the message's length, and gets each photo at its first size again."""
    theirs = script("blind-watermark")
    ours = (sys.executable, "-m", "underpaint")
    rows = []
    with tempfile.TemporaryDirectory() as work:
        cover, message, stego, got = (Path(work, n) for n in ("c.png", "m", "s.png", "got.png"))
        options = ("--method", "robust", "--name", "", "--no-password", "--force")
        for name, hide, reveal in (
            (
                "robust",
                (*ours, "hide", cover, message, "-o", stego, *options),
                (*ours, "reveal", "--no-password"),
            ),
            ("blind-watermark", (*theirs, cover, message, stego), (*theirs, 100)),
        ):
            back, psnrs, hides, reveals = Counter(), [], [], []
            for image in list(covers("clic"))[::3]:
                image.save(cover, compress_level=1)
                message.write_bytes(data := rng.bytes(100))
                hides.append(run(*hide).seconds)
                marked = Image.open(stego)
                psnrs.append(peak_signal_noise_ratio(np.asarray(image), np.asarray(marked)))
                for service in (None, *SERVICES.values()):
                    received = Image.open(io.BytesIO(sent(marked, service))) if service else marked
                    if name != "robust":
                        received = received.resize(image.size, Image.Resampling.LANCZOS)
                    received.save(got, compress_level=1)
                    done = run(*reveal, got, check=False)
                    reveals.append(done.seconds)
                    back[service.name if service else "as a file"] += done.output == data
            medians = map(statistics.median, (psnrs, hides, reveals))
            row = dict(zip(("psnr", "hide_seconds", "reveal_seconds"), medians, strict=True))
            rows.append(shown({"method": name, "photos": len(psnrs), **row, **back}))
    return rows


def detection() -> list[dict]:
    """By `detect`, which knows the pilots; and by a detector that does not."""
    found = Counter()
    for cover in covers("clic", "kodak"):
        _, stego, _ = hidden(cover, 100, 42)
        cases = {"cover": cover, "stego": stego, "sent": sent(stego, HARSHEST[0])}
        found.update({name: "pilots" in underpaint.detect(x).scores for name, x in cases.items()})
        found["photos"] += 1
    settings = Steganalysis(detectors=("scrmq1",), crops_a_side=1)
    blind = measured(
        "lossless", photos("train/lossless"), 512, settings, [Subject("robust", size=100)]
    )
    return [shown({name: int(count) for name, count in found.items()}), *blind]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (services, accidents, room, peer, detection)}
    for name in sys.argv[1:] or parts:
        record(f"robust-{name}", parts[name]())
