"""Folders of photos, on local workers and on a real Dask cluster."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

import underpaint
from underpaint.batch.cluster import is_private, trusted_hosts
from underpaint.batch.workers import Workers, outcomes
from underpaint.photos.folders import listed

COMMAND = [sys.executable, "-m", "underpaint"]


def make_photos(colour, count):
    Path("in").mkdir()
    for n in range(count):
        Image.fromarray(colour[n : n + 130, n : n + 130]).save(f"in/{n:02}.png")


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def made():
    return sorted(Path("out").glob("*.png"))


def test_a_batch_goes_on_past_a_bad_file_and_then_tries_only_that(run, colour):
    Path("in/año 📷").mkdir(parents=True)
    for name in ("a.png", "a.jpg", "año 📷/b.JPEG"):
        Image.fromarray(colour).save(f"in/{name}")
    Path("in/bad.png").write_text("no photo")
    assert b"Failed in/bad.png" in run("hide", "in", "--text", "hi", status=6).stderr
    written = {str(p.relative_to("in-1")): p.read_bytes() for p in Path("in-1").rglob("*.*")}
    assert set(written) == {"a.png.png", "a.jpg.jpg", "año 📷/b.JPEG"}
    report = json.loads(Path("in-1.report.json").read_text())
    assert [row.get("exit_status", 0) for row in report["photos"]] == [0, 0, 0, 6]
    assert b"sesame" not in Path("in-1.report.json.journal").read_bytes()

    Image.fromarray(colour).save("in/bad.png")
    assert b"3 of 4" in run("hide", "in", "--text", "hi").stderr
    assert all(Path("in-1", name).read_bytes() == file for name, file in written.items())
    assert not Path("in-1.report.json.journal").exists()
    run("hide", "in", "--text", "hi", status=6)

    Image.fromarray(colour).save("in-1/plain.png")
    run("reveal", "in-1", "-o", "got", status=3)
    messages = list(Path("got").rglob("message.txt"))
    assert [(m.read_text(), m.stat().st_mode & 0o777) for m in messages] == [("hi", 0o600)] * 4


def test_another_message_or_password_is_never_taken_for_done(run, colour):
    make_photos(colour, 1)
    Path("in/bad.png").touch()
    hide = ("hide", "in", "-o", "out", "--workers", "1", "--json")
    run(*hide, "--text", "one", status=6)
    for text, password in (("two", "open sesame"), ("one", "another")):
        done = run(*hide, "--text", text, status=6, UNDERPAINT_PASSWORD=password)
        assert "already exists" in json.loads(done.stdout)["error"]


@pytest.mark.parametrize("interruption", [signal.SIGKILL, signal.SIGTERM])
def test_an_interrupted_batch_resumes(run, colour, interruption):
    make_photos(colour, 14)
    hide = ["hide", "in", "--text", "hi", "-o", "out"]
    with subprocess.Popen([*COMMAND, *hide], stderr=subprocess.PIPE) as process:
        until(made)
        process.send_signal(interruption)
        # The pipe closes only when the workers have ended too.
        assert b"Traceback" not in process.stderr.read()
    before = {path: path.read_bytes() for path in made()}
    assert 0 < len(before) < 14
    assert b"Resuming" in run(*hide).stderr
    assert len(made()) == 14
    assert all(path.read_bytes() == file for path, file in before.items())


@pytest.mark.parametrize(
    "arguments",
    [
        "hide in notes -o out --report notes",
        "hide in in-1/00.png",
        "reveal in -i key --report key",
        "detect in --report in/00.png",
        "detect cover.png --report cover.png",
    ],
)
def test_force_never_replaces_an_input(run, colour, arguments):
    make_photos(colour, 1)
    Path("in-1").mkdir()
    for name in ("notes", "in-1/00.png"):
        Path(name).write_text("precious")
    underpaint.Identity.generate().save("key")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert b"never overwritten" in run(*arguments.split(), "--force", status=6).stderr
    assert all(path.read_bytes() == content for path, content in before.items())


def test_an_older_result_under_another_suffix_is_named(run, colour):
    make_photos(colour, 1)
    run("hide", "in", "--text", "old", "--format", "webp")
    assert b"00.webp: it is left" in run("hide", "in", "--text", "new", "--force", status=6).stderr


def test_the_journal_gives_no_way_to_guess_a_message(run):
    Path("in").mkdir()
    Path("in/bad.png").touch()
    run("hide", "cover.png", "--text", "1234", "-o", "in/pin.png")
    run("reveal", "in", status=6)
    journal = Path("in-messages.report.json.journal").read_text()
    assert "pin.png" in journal
    assert hashlib.sha256(b"1234").hexdigest() not in journal


def test_a_cluster_that_loses_every_worker_is_given_up(cluster, monkeypatch):
    address, (_, *workers), _ = cluster
    with Workers(scheduler=address).pool(1, secret=True) as pool:
        monkeypatch.setattr("underpaint.batch.cluster._PATIENCE_SECONDS", 1)
        for worker in workers:
            worker.kill()
        with pytest.raises(underpaint.FileError, match="lost its workers"):
            list(outcomes(pool, [1], lambda n: partial(abs, n)))


def test_a_worker_that_dies_costs_only_its_own_photo():
    def work_for(n):
        return partial(os._exit, 1) if n == 3 else partial(abs, -n)

    with Workers(2).pool(9, secret=False) as pool:
        results = dict(outcomes(pool, range(9), work_for))
    assert "died" in str(results.pop(3))
    assert results == {n: n for n in range(9) if n != 3}


def test_results_never_share_a_name_and_are_not_taken_for_photos(tmp_path):
    for name in ("a/x.png", "a/X.jpg", "a/x.png.png", "b/x.png", "a/out/y.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    names = listed([tmp_path / "a", tmp_path / "b"], tmp_path / "a/out")
    assert len({str(name).casefold() for name in names.values()}) == len(names) == 4
    with pytest.raises(underpaint.UsageError, match="holds the photos"):
        listed([tmp_path / "a"], tmp_path / "a")


def test_keys_go_only_where_the_way_is_local_or_encrypted():
    private = ["tcp://127.0.0.1:8786", "localhost:8786", "tcp://[::1]:1", "tls://192.0.2.1:8786"]
    public = [
        "tcp://192.0.2.1:1",
        "192.0.2.1:1",
        "ws://a.invalid",
        "localhost.invalid:1",
        "0.0.0.0:1",
    ]
    assert [*filter(is_private, private + public)] == private
    assert trusted_hosts(["tcp://127.0.0.1:1", "tcp://127.0.0.1:2"]) == ["127.0.0.1"]
    with pytest.raises(underpaint.UsageError, match="a worker"):
        trusted_hosts(["tcp://127.0.0.1:1", "tcp://192.0.2.1:1"])


def test_an_open_scheduler_is_refused_before_any_connection(monkeypatch):
    monkeypatch.setattr("distributed.Client", lambda *_, **__: pytest.fail("it connected"))
    with (
        pytest.raises(underpaint.UsageError, match="in the clear"),
        Workers(scheduler="tcp://192.0.2.1:8786").pool(1, secret=True),
    ):
        pass


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and two workers on loopback, in a folder where they see none of the photos."""
    home, processes = tmp_path_factory.mktemp("cluster"), []
    with ExitStack() as stack:

        def start(*arguments):
            options = [
                "--scheduler-file",
                "scheduler.json",
                "--host",
                "127.0.0.1",
                "--no-dashboard",
            ]
            command = [sys.executable, "-m", "dask", *arguments, *options]
            log = stack.enter_context(open(home / "log", "a"))
            processes.append(
                stack.enter_context(subprocess.Popen(command, cwd=home, stdout=log, stderr=log))
            )
            stack.callback(processes[-1].kill)

        start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0")
        until(lambda: (home / "log").read_text().count("Registered to") == 2)
        yield json.loads((home / "scheduler.json").read_text())["address"], processes, home / "log"


def test_a_cluster_loses_nothing_when_a_worker_is_killed(spawn, colour, cluster):
    (address, (scheduler, worker, _), log), count = cluster, 12
    make_photos(colour, count)
    there = ("--scheduler", address)
    with subprocess.Popen(
        [*COMMAND, "hide", "in", "--text", "hush", "-o", "out", *there]
    ) as hiding:
        until(lambda: len(made()) >= 3)
        worker.kill()
        assert len(made()) < count
    assert hiding.returncode == 0
    spawn("reveal", "out", "-o", "got", *there)
    assert [path.read_text() for path in Path("got").rglob("*.txt")] == ["hush"] * count
    assert len(json.loads(spawn("detect", "out", "--json", *there).stdout)["photos"]) == count
    assert "sesame" not in log.read_text()

    evaluate = ("evaluate", "in", "--method", "lsb", "--no-vgg", "--no-inception", "--json")
    here, away = (json.loads(spawn(*evaluate, "--force", *where).stdout) for where in ((), there))
    for result in (here, away):
        assert result["photos"] == count
    assert away["results"][0]["measures"]["psnr"] == here["results"][0]["measures"]["psnr"]

    with subprocess.Popen(
        [*COMMAND, "hide", "in", "--text", "a", "-o", "cut", *there], stderr=subprocess.PIPE
    ) as cut:
        until(lambda: list(Path("cut").glob("*.png")))
        scheduler.kill()
        assert b"the same command resumes" in cut.stderr.read()
    assert cut.returncode == 6
