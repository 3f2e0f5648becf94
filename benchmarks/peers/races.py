"""Our commands and a peer's on the same photo, taking turns."""

from pathlib import Path

from PIL import Image

from benchmarks.commands import Underpaint, times, trip
from benchmarks.common import centre, phone_photo, photos, psnr_of, shown
from benchmarks.peers.tools import STEGANO, STEGANOGAN, stegano_capacity

REPEATS = 3
SHARES = (0.1, 0.3, 0.6, 1)
"""Of Stegano's largest message."""


def race(cover: Path, sizes: dict, work: Path) -> list[dict]:
    """``sizes`` holds the bytes of each tool's message, the peer's first."""
    stegos = {tool: work / f"{tool.name}.png" for tool in sizes}
    trips = {tool: [] for tool in sizes}
    for _ in range(REPEATS):
        for tool, size in sizes.items():
            trips[tool].append(trip(tool, cover, size, stegos[tool]))
    rows = [
        {"tool": tool.name, "bytes": size, "runs": REPEATS}
        | {"came_back": sum(each.came_back for each in trips[tool])}
        | {"psnr": psnr_of(cover, stegos[tool]), "file_bytes": stegos[tool].stat().st_size}
        | times(trips[tool])
        for tool, size in sizes.items()
    ]
    peer = rows[0]
    for row in rows[1:]:
        for verb in ("hide", "reveal"):
            row[f"{verb}_times_as_fast"] = peer[f"{verb}_seconds"] / row[f"{verb}_seconds"]
            row[f"{verb}_share_of_memory"] = row[f"{verb}_mb"] / peer[f"{verb}_mb"]
        row["times_the_file"] = row["file_bytes"] / peer["file_bytes"]
    return [*map(shown, rows)]


def steganogan(work: Path) -> list[dict]:
    """At 1 MP: its 600 bytes, and all that our networks hold."""
    centre(phone_photo(), 1000).save(cover := work / "cover.png")
    networks = (Underpaint("chat-gan-phase"), Underpaint("chat-gan"))
    filled = {tool: tool.capacity(cover).facts[0]["bytes"] for tool in networks}
    return race(cover, {STEGANOGAN: 600} | filled, work)


def stegano(work: Path) -> list[dict]:
    """1 kB in 12 MP, to PNG."""
    return race(phone_photo(), {STEGANO: 1000, Underpaint(): 1000}, work)


def quality(work: Path) -> list[dict]:
    """PSNR to PNG, from 1 kB up to Stegano's largest message."""
    rows, stego = [], work / "stego.png"
    for cover in (*photos("val/kodak")[::12], *photos("val/coco")[::50]):
        with Image.open(cover) as image:
            largest = stegano_capacity(image.width * image.height)
        for size in (1000, *(round(share * largest) for share in SHARES)):
            method = trip(Underpaint(), cover, size, stego).hide.facts["method"]
            row = {"photo": cover.name, "bytes": size, "share_of_largest": size / largest}
            row |= {"method": method, "psnr": psnr_of(cover, stego)}
            trip(STEGANO, cover, size, stego)
            rows.append(shown(row | {"peer_psnr": psnr_of(cover, stego)}))
    return rows
