"""The peers, each in the shape of `commands.Underpaint`."""

import re
import sys
from pathlib import Path

from benchmarks.commands import PASSWORD, Run, run
from benchmarks.common import ROOT

SCRIPTS = Path(__file__).parent / "scripts"


def script(peer: str) -> tuple[Path, Path]:
    """The command that runs our script for a peer, in the peers' environment."""
    if not (python := ROOT / "build/peers/bin/python").exists():
        sys.exit("The peers are not installed; run `make peers`.")
    return python, SCRIPTS / f"{peer.lower().replace('-', '_')}_peer.py"


class Scripted:
    """Its verbs take the files of one job, or of several in a row."""

    def __init__(self, name: str, *, reliable: bool) -> None:
        self.name, self.reliable = name, reliable

    def hide(self, *files: Path) -> Run:
        return run(*script(self.name), "hide", *files)

    def reveal(self, *files: Path) -> Run:
        return run(*script(self.name), "reveal", *files)


STEGANOGAN = Scripted("SteganoGAN", reliable=False)
STEGANO = Scripted("Stegano", reliable=True)


def stegano_capacity(pixels: int) -> int:
    """It has three bits a pixel, and first writes the length in digits and a colon."""
    room = 3 * pixels // 8
    return next(size for size in range(room, 0, -1) if size + len(f"{size}:") <= room)


class Steghide:
    """Without the file's name or compression, either of which would cost random bytes some room."""

    name, reliable = "steghide", False

    def hide(self, cover: Path, message: Path, stego: Path) -> Run:
        files = ("-cf", cover, "-ef", message, "-sf", stego)
        return run("steghide", "embed", *files, "-p", PASSWORD, "-f", "-N", "-Z", check=False)

    def reveal(self, stego: Path, revealed: Path) -> Run:
        files = ("-sf", stego, "-xf", revealed)
        return run("steghide", "extract", *files, "-p", PASSWORD, "-f", check=False)

    def stated_capacity(self, cover: Path) -> int:
        """Rounded up from what it prints, which leaves out its header."""
        said = run("steghide", "info", cover, "-p", "", check=False, LC_ALL="C").output.decode()
        number, unit = re.search(r"capacity: ([\d.]+) (\w+)", said).groups()
        return round((float(number) + 0.05) * {"Byte": 1, "KB": 1 << 10, "MB": 1 << 20}[unit])
