"""Time and memory from 12 to 120 MP, workers, the page, and --help. Linux.

python -m benchmarks.scale pixels | workers | page | help
"""

import http.client
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from PIL import Image

import underpaint
from benchmarks.common import phone_photo, photos, record, shown
from benchmarks.speed import measure
from underpaint.web.server import CONTENT_TYPE, framed

COMMAND = [sys.executable, "-m", "underpaint"]


def seconds(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def tiled(path: Path, side: int) -> None:
    """A phone photo, mirrored outward until it has ``side`` times its pixels."""
    pixels = np.asarray(Image.open(phone_photo()))
    more = [(0, round(size * side**0.5) - size) for size in pixels.shape[:2]]
    Image.fromarray(np.pad(pixels, [*more, (0, 0)], "symmetric")).save(path, quality=92)


def pixels(work: Path) -> list[dict]:
    rows = []
    for times in (1, 9.6):
        tiled(work / "cover.jpg", times)
        megapixels = 12.53 * times
        for method, suffix in (
            (None, "jpg"),
            (None, "png"),
            ("chat-gan-phase", "png"),
            ("robust", "jpg"),
        ):
            row = measure(work / "cover.jpg", method, 1000, 1, work / f"stego.{suffix}")
            rows.append(
                shown({"megapixels": megapixels, "allowed_mb": round(12 * megapixels + 300), **row})
            )
    return rows


def workers(work: Path) -> list[dict]:
    (covers := work / "covers").mkdir()
    for path in (photos("train/coco") + photos("train/other-jpeg"))[:500]:
        (covers / path.name).symlink_to(path)
    (work / "message").write_bytes(os.urandom(200))
    job = [*COMMAND, "hide", covers, work / "message", "-o", work / "out", "--force", "--workers"]
    one, two = (seconds(partial(subprocess.run, [*job, count], check=True)) for count in "12")
    return [shown({"photos": 500, "one": one, "two": two, "times": one / two})]


def page(work: Path) -> list[dict]:
    """The request that the page makes, its transfer included, beside the library. Both are warm."""
    rows = []
    serve = partial(subprocess.Popen, [*COMMAND, "serve"], stdout=subprocess.PIPE, text=True)
    with serve() as server, ExitStack() as stack:
        stack.callback(server.terminate)
        address = urlsplit(server.stdout.readline().strip()).netloc
        for path in (photos("val/clic")[0], phone_photo()):
            for goal, method in (
                ("hidden", "j-uniward"),
                ("room", "chat-gan-phase"),
                ("sharing", "robust"),
            ):
                files = {"photo": path.read_bytes(), "message": os.urandom(100)}

                def asked(goal=goal, files=files) -> None:
                    connection = http.client.HTTPConnection(address)
                    body = b"".join(framed({"goal": goal, "password": "x"}, files))
                    connection.request("POST", "/api/hide", body, {"Content-Type": CONTENT_TYPE})
                    if b'"psnr"' not in connection.getresponse().read():
                        sys.exit("The page's job failed.")

                def called(method=method, files=files) -> None:
                    underpaint.hide(*files.values(), password="x", method=method).save(io.BytesIO())

                runs = [(seconds(asked), seconds(called)) for _ in range(3)][1:]
                through, direct = map(statistics.median, zip(*runs, strict=True))
                row = {"photo": path.name, "goal": goal, "page": through, "library": direct}
                rows.append(shown(row | {"times": through / direct}))
    return rows


def help(work: Path) -> list[dict]:
    def asked() -> None:
        subprocess.run([*COMMAND, "hide", "--help"], stdout=subprocess.DEVNULL, check=True)

    return [shown({"seconds": statistics.median(seconds(asked) for _ in range(9))})]


if __name__ == "__main__":
    os.environ["UNDERPAINT_PASSWORD"] = "correct horse"
    parts = {part.__name__: part for part in (pixels, workers, page, help)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            record(f"scale-{name}", parts[name](Path(temporary)))
