import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

import underpaint
from underpaint import cli

# The tests run in several processes, which would otherwise fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def colour():
    """A real photo whose sides are not multiples of the tile."""
    return np.asarray(Image.open(EXAMPLES / "photos/coffee.png"))[100:290, 150:380]


@pytest.fixture(scope="session")
def grey():
    return np.asarray(Image.open(EXAMPLES / "photos/camera.png"))[30:260, 100:350]


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def outside():
    """The photos that may not be committed."""
    if not os.environ.get("UNDERPAINT_PHOTOS"):
        pytest.skip("UNDERPAINT_PHOTOS is not set")
    return Path(os.environ["UNDERPAINT_PHOTOS"])


@pytest.fixture(scope="session")
def program():
    """The path of an outside program, or a skip."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def pretrained():
    """Builds a network whose weights come from Hugging Face, or skips if they cannot be had."""

    def build(network, *arguments):
        try:
            return network(*arguments)
        except underpaint.FileError as error:
            if "cannot download" not in str(error):
                raise
            pytest.skip(str(error))

    return build


def checked(done, status):
    assert done.returncode == status, done.stderr.decode()
    assert b"Traceback" not in done.stderr
    return done


@pytest.fixture
def spawn(tmp_path, colour, monkeypatch):
    """The real command, in a folder that holds cover.png. Checks the exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UNDERPAINT_PASSWORD", "open sesame")
    Image.fromarray(colour).save("cover.png")

    def spawn(*arguments, status=0, input=b"", **environment):
        command = [sys.executable, "-m", "underpaint", *map(str, arguments)]
        done = subprocess.run(
            command, input=input, capture_output=True, env=os.environ | environment
        )
        return checked(done, status)

    return spawn


@pytest.fixture
def run(spawn, capfdbinary):
    """Like `spawn`, but in this process, which has already paid for numba and torch."""

    def run(*arguments, status=0, input=b"", **environment):
        # Python and the C library read their variables only as a process starts.
        if not all(name.startswith("UNDERPAINT_") for name in environment):
            return spawn(*arguments, status=status, input=input, **environment)
        capfdbinary.readouterr()
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as end:  # noqa: PT012
            patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(input)))
            for name, value in environment.items():
                patch.setenv(name, value)
            cli.underpaint([*map(str, arguments)], prog_name="underpaint")
        done = subprocess.CompletedProcess(arguments, end.value.code, *capfdbinary.readouterr())
        return checked(done, status)

    return run
