"""The peers' random bytes recovered from a saved file, per pixel of 256x256 COCO centre crops."""

import os
import shutil
import statistics
import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks.commands import holds
from benchmarks.common import SIDE, centre, photos, psnr_of, shown
from benchmarks.peers.tools import STEGANO, STEGANOGAN, Scripted, Steghide, stegano_capacity
from underpaint.photos.crops import crops
from underpaint.photos.jpeg import segments
from underpaint.photos.jpeg.cover import read_coefficients
from underpaint.photos.reading import read_photo

STEGANOGAN_SIZES = (30, 100, 300, 600, 1200)
"""Its code spends 255 bytes on 5, so a crop's eight planes hold one copy of about the last."""
CROPS, STEGANOGAN_CROPS = 20, 8
"""SteganoGAN's error correction, in pure Python, takes seconds for each try."""

Outcome = tuple[int, float]
"""The bytes that came back, and the PSNR."""


def capacity(work: Path) -> list[dict]:
    def cropped(suffix: str, count: int = CROPS) -> list[Path]:
        every = photos("val/coco")
        chosen = every[:: max(1, len(every) // count)][:count]
        return [crop(path, work / f"{path.stem}.{suffix}") for path in chosen]

    rows = [
        summary("Stegano", "png", largest(STEGANO, cropped("png"), [stegano_capacity(SIDE**2)])),
        summary(
            "SteganoGAN",
            "png",
            largest(STEGANOGAN, cropped("png", STEGANOGAN_CROPS), STEGANOGAN_SIZES),
        ),
    ]
    if not shutil.which("steghide"):
        print("steghide is not on the PATH, so it is left out.", file=sys.stderr)
        return rows
    for suffix in ("jpg", "bmp"):
        rows.append(summary("steghide", suffix, [*map(by_steghide, cropped(suffix))]))
    return rows


def crop(photo: Path, path: Path) -> Path:
    """A JPEG is cut from the photo's coefficients, so that it keeps their quality."""
    if path.suffix == ".jpg":
        [cut] = crops(read_photo(photo), SIDE, keep_jpeg=True)
        path.write_bytes(segments.joined(read_coefficients(cut).written()))
    else:
        centre(photo).save(path)
    return path


def beside(cover: Path) -> tuple[Path, Path, Path]:
    """A cover's message, stego photo and revealed message."""
    return tuple(map(cover.with_suffix, (".message", f".stego{cover.suffix}", ".revealed")))


def largest(tool: Scripted, covers: list[Path], sizes: Iterable[int]) -> list[Outcome]:
    """For each cover, the last of ``sizes`` before one is lost, or 0. A size takes one process."""
    outcomes, pending = {}, {cover: beside(cover) for cover in covers}
    for size in sizes:
        hides, reveals = [], []
        for cover, (message, stego, revealed) in pending.items():
            message.write_bytes(os.urandom(size))
            revealed.unlink(missing_ok=True)
            hides += [cover, message, stego]
            reveals += [stego, revealed]
        tool.hide(*hides)
        tool.reveal(*reveals)
        for cover, (message, stego, revealed) in list(pending.items()):
            if holds(revealed, message.read_bytes()):
                outcomes[cover] = size, psnr_of(cover, stego)
            else:
                outcomes.setdefault(cover, (0, psnr_of(cover, stego)))
                del pending[cover]
        if not pending:
            break
    return list(outcomes.values())


def by_steghide(cover: Path) -> Outcome:
    """The most that it accepts, to its cipher's block of 16 bytes."""
    tool, (message, stego, revealed) = Steghide(), beside(cover)
    for size in range(tool.stated_capacity(cover), 0, -16):
        message.write_bytes(data := os.urandom(size))
        if not tool.hide(cover, message, stego).failed:
            tool.reveal(stego, revealed)
            return size * holds(revealed, data), psnr_of(cover, stego)
    sys.exit(f"steghide took no message in {cover.name}.")


def summary(peer: str, suffix: str, outcomes: list[Outcome]) -> dict:
    rates = [8 * size / SIDE**2 for size, _ in outcomes]
    row = {"data": "coco", "photos": len(rates), "peer": peer, "format": suffix}
    row |= {"mean_bpp": statistics.fmean(rates), "median_bpp": float(statistics.median(rates))}
    row |= {"worst_bpp": min(rates), "came_back": sum(rate > 0 for rate in rates)}
    return shown(row | {"mean_psnr": statistics.fmean(psnr for _, psnr in outcomes)})
