"""Whole commands on a 12 MP phone photo, with a password: wall time and peak memory. Linux."""

import filecmp
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import folder, record, shown


def timed(*arguments: object) -> tuple[float, float, bytes]:
    """Seconds, megabytes and standard output."""
    command = [sys.executable, "-m", "underpaint", *map(str, arguments), "--json"]
    environment = {**os.environ, "UNDERPAINT_PASSWORD": "correct horse"}
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, output


def measure(cover: Path, method: str | None, size: int, repeats: int, stego: Path) -> dict:
    message, revealed = stego.with_name("message.bin"), stego.with_name("revealed.bin")
    named = ("--method", method) if method else ()
    hides, reveals = [], []
    for _ in range(repeats):
        message.write_bytes(os.urandom(size))
        hides.append(timed("hide", cover, message, "-o", stego, *named, "--force"))
        reveals.append(timed("reveal", stego, "-o", revealed, "--force"))
        if not filecmp.cmp(message, revealed, shallow=False):
            sys.exit("A message came back altered.")
    facts = json.loads(hides[-1][2])
    row = {"method": facts["method"], "default": not method, "bytes": size, "psnr": facts["psnr"]}
    for name, runs in (("hide", hides), ("reveal", reveals)):
        row[f"{name}_seconds"] = round(statistics.median(run[0] for run in runs), 2)
        row[f"{name}_mb"] = round(max(run[1] for run in runs))
    return row


def main() -> None:
    cover, rows = folder("val/large") / "pixel6pro_park.jpg", []
    with tempfile.TemporaryDirectory() as work:
        for suffix, size in (("jpg", 1000), ("jpg", 100_000), ("png", 1000), ("png", 1_000_000)):
            rows.append(shown(measure(cover, None, size, 3, Path(work, f"stego.{suffix}"))))
        for method in ("mipod", "ut-gan", "lsb"):
            rows.append(shown(measure(cover, method, 1000, 1, Path(work, "stego.png"))))
        for suffix in ("jpg", "png"):
            rows.append(shown(measure(cover, "robust", 1024, 3, Path(work, f"stego.{suffix}"))))
        for method in ("chat-gan", "chat-gan-phase"):
            seconds, _, output = timed("capacity", cover, "--method", method)
            room = json.loads(output)[0]["bytes"]
            rows.append(shown({"method": method, "capacity_seconds": round(seconds, 2)}))
            for size, repeats in ((1000, 3), (1_000_000, 1), (room, 1)):
                rows.append(shown(measure(cover, method, size, repeats, Path(work, "stego.png"))))
    record("speed", rows)


if __name__ == "__main__":
    main()
