"""1 kB in 12 MP beside the work that no tool could avoid, and runs with nothing yet compiled."""

import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.commands import Run, Underpaint, holds, medians, run, trip
from benchmarks.common import centre, phone_photo, shown
from benchmarks.peers.tools import SCRIPTS

SIZE = 1000


def floors(work: Path, repeats: int = 5) -> list[dict]:
    def floor(verb: str, *files: Path) -> Run:
        return run(sys.executable, SCRIPTS / f"{verb}_floor.py", *files)

    cover, tool, pairs = phone_photo(), Underpaint(), defaultdict(list)
    for _ in range(repeats):
        for suffix in ("jpg", "png"):
            done = trip(tool, cover, SIZE, stego := work / f"stego.{suffix}")
            pairs["reveal", suffix].append((done.reveal, floor("reveal", stego)))
            if suffix == "jpg":
                pairs["hide", suffix].append((done.hide, floor("hide", cover, work / "floor.jpg")))
    rows = []
    for (verb, suffix), runs in sorted(pairs.items()):
        row = {"job": verb, "format": suffix, **_beside(runs, "our", "floor")}
        rows.append(shown(row | {"times": row["our_seconds"] / row["floor_seconds"]}))
    return rows


def first_run(work: Path, repeats: int = 3) -> list[dict]:
    """Each verb starts from an empty cache of its own, as a sender's and a receiver's would."""
    rows, message, revealed = [], work / "message.bin", work / "revealed.bin"

    def there_and_back(tool, cover: Path, size: int, stego: Path, caches: str) -> tuple[Run, Run]:
        message.write_bytes(data := os.urandom(size))
        hide = tool.hide(cover, message, stego, NUMBA_CACHE_DIR=f"{caches}/sender")
        reveal = tool.reveal(stego, revealed, NUMBA_CACHE_DIR=f"{caches}/receiver")
        if not holds(revealed, data):
            sys.exit("A message came back altered.")
        return hide, reveal

    # Half full, so that there are wrong bits, and the decoder must be compiled.
    centre(phone_photo(), 512).save(small := work / "small.png")
    network = Underpaint("chat-gan")
    for tool, cover, size, suffix in (
        (Underpaint(), phone_photo(), SIZE, "jpg"),
        (Underpaint(), phone_photo(), SIZE, "png"),
        (network, small, network.capacity(small).facts[0]["bytes"] // 2, "png"),
    ):
        stego, pairs = work / f"stego.{suffix}", defaultdict(list)
        for _ in range(repeats):
            with tempfile.TemporaryDirectory() as caches:
                first, later = (there_and_back(tool, cover, size, stego, caches) for _ in range(2))
            for verb, *pair in zip(("hide", "reveal"), first, later, strict=True):
                pairs[verb].append(pair)
        for verb, runs in pairs.items():
            row = {"job": verb, "method": tool.name, "bytes": size, "format": suffix}
            row |= _beside(runs, "first", "later")
            rows.append(shown(row | {"more_seconds": row["first_seconds"] - row["later_seconds"]}))
    return rows


def _beside(pairs: list[tuple[Run, Run]], first: str, second: str) -> dict:
    firsts, seconds = zip(*pairs, strict=True)
    return {"runs": len(pairs)} | medians(first, firsts) | medians(second, seconds)
