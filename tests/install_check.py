"""Install from a built wheel and from a git URL; hide and reveal with no torch and no network."""

import os
import shutil
import subprocess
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


def install(python, *arguments):
    run(python, "-m", "pip", "install", "--quiet", "--no-compile", *arguments)


def built_wheel(python, work):
    """By way of the source distribution. The tools stay out of the environment under test."""
    install(python, "--target", work / "tools", "build")
    command = python, "-m", "build", "--outdir", work, ROOT
    run(*command, stdout=subprocess.DEVNULL, cwd=work / "tools")
    return next(work.glob("*.whl"))


def installed(work):
    """The digest of each file, but for pip's notes on where the package came from."""
    [record] = work.glob("env/lib/*/site-packages/underpaint-*.dist-info/RECORD")
    return {line for line in record.read_text().splitlines() if "direct_url.json" not in line}


def check(python, work):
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


# Or else each command would compile NumPy and numba anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
with tempfile.TemporaryDirectory() as temporary:
    work, checked = Path(temporary), None
    venv.create(work / "env", with_pip=True)
    python = work / "env" / "bin" / "python"
    for source in (built_wheel(python, work), f"git+{ROOT.as_uri()}"):
        install(python, source)
        # They differ only if there are uncommitted changes, or if a build leaves a file out.
        if installed(work) != checked:
            check(python, Path(tempfile.mkdtemp(dir=work)))
            checked = installed(work)
        run(python, "-m", "pip", "uninstall", "--quiet", "--yes", "underpaint")
        print(f"Works when installed from {source}")
