"""Install from a built wheel and from a git URL; hide and reveal with no torch and no network."""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NO_SOCKETS = """
import sys

def refuse(event, arguments):
    if event.startswith("socket."):
        raise SystemExit(f"The network was used: {event}")

sys.addaudithook(refuse)
from underpaint.cli import main
main()
"""


def run(*command, **options):
    return subprocess.run([str(part) for part in command], check=True, **options)


def offline():
    """A network namespace also stops compiled code, where this system grants one."""
    prefix = ["unshare", "--map-root-user", "--net"]
    return prefix if shutil.which("unshare") and not subprocess.call([*prefix, "true"]) else []


def check(source, work):
    venv.create(work / "env")
    python = work / "env" / "bin" / "python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--quiet",
        "--no-compile",
        source,
    )
    run(python, "-c", "import importlib.util as u; assert not u.find_spec('torch')")
    run(python.with_name("underpaint"), "methods")
    message = os.urandom(5000)
    options = {"cwd": work, "env": {**os.environ, "UNDERPAINT_PASSWORD": "elsewhere"}}
    underpaint = [*offline(), python, "-c", NO_SOCKETS]
    for method in ("chat-gan", "afhs-gan", "hill", "ut-gan", "j-uniward"):
        stego = f"{method}.{'jpg' if method == 'j-uniward' else 'png'}"
        hide = ["hide", ROOT / "examples/photos/coffee.png", "--method", method, "-o", stego]
        run(*underpaint, *hide, "--min-psnr", "35", input=message, **options)
        revealed = run(*underpaint, "reveal", stego, stdout=subprocess.PIPE, **options)
        assert revealed.stdout == message
    hide = ["hide", ROOT / "examples/photos/rocket.jpg", "--method", "robust", "-o", "robust.jpg"]
    run(*underpaint, *hide, input=message[:100], **options)
    revealed = run(*underpaint, "reveal", "robust.jpg", stdout=subprocess.PIPE, **options)
    assert revealed.stdout == message[:100]
    run(python, "-c", "import underpaint.web.server as s; open(s.__file__[:-9] + 'static/page.js')")
    found = run(*underpaint, "detect", "chat-gan.png", stdout=subprocess.PIPE, **options)
    assert b"stego" in found.stdout
    print(f"Works when installed from {source}")


with tempfile.TemporaryDirectory() as temporary:
    folder = Path(temporary)
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, stdout=subprocess.DEVNULL)
    check(next(folder.glob("*.whl")), folder / "wheel")
    check(f"git+{ROOT.as_uri()}", folder / "git")
