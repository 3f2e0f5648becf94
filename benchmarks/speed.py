"""Whole commands on a 12 MP phone photo, with a password: wall time and peak memory. Linux."""

import tempfile
from pathlib import Path

from benchmarks.arithmetic import shares_of_peak
from benchmarks.commands import Underpaint, times, trip
from benchmarks.common import phone_photo, record, shown


def measure(cover: Path, method: str | None, size: int, repeats: int, stego: Path) -> dict:
    trips = [trip(Underpaint(method), cover, size, stego) for _ in range(repeats)]
    facts = trips[-1].hide.facts
    row = {"method": facts["method"], "model": facts["model"], "default": not method}
    return row | {"bytes": size, "psnr": facts["psnr"]} | times(trips)


def main() -> None:
    cover, rows = phone_photo(), []
    with tempfile.TemporaryDirectory() as work:
        png = Path(work, "stego.png")
        for suffix, size in (("jpg", 1000), ("jpg", 100_000), ("png", 1000), ("png", 1_000_000)):
            rows.append(shown(measure(cover, None, size, 3, Path(work, f"stego.{suffix}"))))
        for method in ("mipod", "ut-gan", "lsb"):
            rows.append(shown(measure(cover, method, 1000, 1, png)))
        for suffix in ("jpg", "png"):
            rows.append(shown(measure(cover, "robust", 1024, 3, Path(work, f"stego.{suffix}"))))
        for method in ("chat-gan", "chat-gan-phase"):
            room = Underpaint(method).capacity(cover)
            rows.append(shown({"method": method, "capacity_seconds": round(room.seconds, 2)}))
            rows.append(shown(measure(cover, method, 1000, 3, png)))
            # A fill by the lattice runs no network, so a third of it is timed too.
            full, phase = room.facts[0]["bytes"], method == "chat-gan-phase"
            for size in (1_000_000, full // 3, full) if phase else (1_000_000,):
                rows.append(shown(measure(cover, method, size, 3 if phase else 1, png)))
            if not phase:
                filled = measure(cover, method, full, 1, png)
                rows.append(shown(filled | shares_of_peak(cover, filled)))
    record("speed", rows)


if __name__ == "__main__":
    main()
