import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import underpaint
from underpaint import cli

COMMAND = [sys.executable, "-m", "underpaint"]


def on_a_terminal(*arguments, answers=()):
    """What the command shows on a terminal, when each prompt gets the next answer."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*COMMAND, *arguments], start_new_session=True, **streams) as process:
        os.close(theirs)
        shown, answers = b"", list(answers)
        with pytest.raises(OSError, match="Input/output"):  # noqa: PT012
            while True:
                shown += os.read(ours, 4096)
                if answers and shown.endswith(b": "):
                    os.write(ours, answers.pop(0) + b"\n")
    os.close(ours)
    assert process.returncode == 0, shown
    return shown


def test_a_file_comes_back_under_its_name(spawn, rng):
    Path("in").mkdir()
    Path("in/größe 📦.bin").write_bytes(data := rng.bytes(3000))
    assert b"3,000 bytes in cover-1.png" in spawn("hide", "cover.png", "in/größe 📦.bin").stderr
    spawn("reveal", "cover-1.png")
    assert Path("größe 📦.bin").read_bytes() == data
    Path("größe 📦.bin").write_bytes(b"edited since")
    spawn("reveal", "cover-1.png", status=6)
    assert Path("größe 📦.bin").read_bytes() == b"edited since"
    spawn("reveal", "cover-1.png", "--force")
    assert Path("größe 📦.bin").read_bytes() == data


@pytest.mark.parametrize("data", [b"", b"line\r\n\x1b[31m\xff\0"])
def test_pipes_carry_the_exact_bytes(spawn, data):
    Path("out.png").write_bytes(spawn("hide", "cover.png", "-", "-o", "-", input=data).stdout)
    assert spawn("reveal", "out.png").stdout == data


def test_json(run):
    options = ("--method", "chat-gan", "--min-psnr", "45", "--json")
    [room] = json.loads(run("capacity", "cover.png", *options).stdout)
    assert room["bytes"] == underpaint.capacity("cover.png", method="chat-gan", min_psnr=45).bytes
    Path("full.bin").write_bytes(os.urandom(room["bytes"]))
    hid = json.loads(run("hide", "cover.png", "full.bin", "-o", "out.png", *options).stdout)
    compared = json.loads(run("compare", "cover.png", "out.png", "-o", "seen.png", "--json").stdout)
    assert compared["psnr"] == hid["psnr"] >= 45
    assert Image.open("seen.png").width > 3 * Image.open("cover.png").width
    revealed = json.loads(run("reveal", "out.png", "-o", "back", "--json").stdout)
    assert revealed == {"name": "full.bin", "bytes": room["bytes"], "output": "back"}
    assert json.loads(run("reveal", "cover.png", "--json", status=3).stdout)["exit_status"] == 3
    assert json.loads(run("compare", "cover.png", "cover.png", "--json").stdout)["psnr"] is None


@pytest.mark.parametrize("command", [("methods",), ("capacity", "cover.png")])
def test_every_method_is_listed(run, command):
    lines = run(*command).stdout.decode().splitlines()
    assert [line.split()[0] for line in lines] == [
        *("chat-gan", "chat-gan-phase", "afhs-gan", "hill", "mipod"),
        *("ut-gan", "lsb", "j-uniward", "f5", "robust"),
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("hide cover.png --text a -o out.jpg --method hill", 2, "destroy"),
        ("hide cover.png --text a -o out.gif", 2, "destroy"),
        ("hide cover.png cover.png --text a", 2, "not both"),
        ("hide cover.png --text a --method nope", 2, "chat-gan-phase"),
        ("reveal cover.png", 3, "no message"),
        ("hide cover.png cover.png", 4, "bytes"),
        ("hide cover.png --text a -o ./cover.png --force", 6, "never overwritten"),
        ("hide cover.png --text a -o nowhere/out.png", 6, "no folder"),
        ("reveal cover.png -o nowhere/", 6, "no folder"),
        ("hide cover.png missing.txt", 6, "missing.txt"),
        ("hide missing.png --text a", 6, "missing.png"),
        ("hide cover.png --text a --model cover.png", 6, "not a usable model"),
        ("evaluate . --method nope", 2, "afhs-gan"),
        ("evaluate . --min-psnr nan", 2, "from 0 to 200"),
        ("evaluate . --bpp -1", 2, "bits per pixel"),
        ("evaluate . --detector-train .", 2, "needs --detector"),
        ("detect missing.png", 6, "missing.png"),
        ("evaluate nowhere", 6, "no folder"),
        ("evaluate . --model cover.png", 6, "not a usable model"),
        ("evaluate . -o nowhere/report.html", 6, "no folder"),
        ("study nope --train . --test . -o out", 2, "truncation"),
        ("study cost --train . --test . -o out", 2, "both the training and the test"),
        ("compare cover.png cover.png -o cover.png --force", 6, "never overwritten"),
    ],
)
def test_a_failure_has_its_status_and_one_line_and_leaves_nothing(spawn, arguments, status, cause):
    before = Path("cover.png").read_bytes()
    [line] = spawn(*arguments.split(), status=status).stderr.decode().splitlines()
    assert cause in line
    assert os.listdir() == ["cover.png"]
    assert Path("cover.png").read_bytes() == before


@pytest.mark.parametrize("command", ["hide", "reveal"])
def test_an_empty_output_is_not_the_current_folder(run, command):
    assert b"-o is empty" in run(command, "cover.png", "-o", "", status=2).stderr


def test_a_link_to_the_cover_is_the_cover(run):
    os.link("cover.png", "other.png")
    run("hide", "cover.png", "--text", "a", "-o", "other.png", "--force", status=6)


def test_a_password_reads_the_same_however_it_was_saved(run):
    run("hide", "cover.png", "--text", "hi", "-o", "out.png", UNDERPAINT_PASSWORD="caf\u00e9 ")
    for text in ("caf\u00e9 ", "cafe\u0301 \n", "\ufeffcaf\u00e9 \r\n", "caf\u00e9 \r \r"):
        Path("password").write_bytes(text.encode())
        assert run("reveal", "out.png", "--password-file", "password").stdout == b"hi"
    Path("password").write_text("caf\u00e9  ")
    assert (
        b"white space" in run("reveal", "out.png", "--password-file", "password", status=3).stderr
    )
    Path("password").write_bytes("caf\u00e9 ".encode("utf-16"))
    assert b"UTF-8" in run("reveal", "out.png", "--password-file", "password", status=6).stderr


def test_going_without_a_password_must_be_asked_for(run):
    assert b"--no-password" in run("hide", "cover.png", status=2, UNDERPAINT_PASSWORD="").stderr
    run("hide", "cover.png", "--text", "open", "--no-password")
    assert run("reveal", "cover-1.png", "--no-password").stdout == b"open"


@pytest.mark.skipif(sys.platform != "linux", reason="reads a pseudo-terminal as Linux ends it")
def test_on_a_terminal_the_password_is_asked_and_text_is_tamed(run, monkeypatch):
    monkeypatch.delenv("UNDERPAINT_PASSWORD")
    text = "a\x1b]0;owned\x07\x9b2J\rb\u202e\tc"
    assert b"sesame" not in on_a_terminal(
        "hide", "cover.png", "--text", text, answers=[b"sesame"] * 2
    )
    shown = on_a_terminal("reveal", "cover-1.png", answers=[b"sesame"])
    assert shown.endswith(rb"a\x1b]0;owned\x07\x9b2J\rb\u202e" + b"\tc\r\n")


@pytest.mark.parametrize(
    ("stored", "safe"),
    [("../../up.txt", "up.txt"), ("C:\\a\\b", "b"), (".profile", "_profile"), ("..", "message")],
)
def test_a_stored_name_stays_in_the_folder(run, monkeypatch, stored, safe):
    monkeypatch.setattr("underpaint.envelope.message._stored", str.encode)
    underpaint.hide("cover.png", b"x", password=None, name=stored).save("out.png")
    Path("a/b").mkdir(parents=True)
    run("reveal", "out.png", "--no-password", "-o", "a/b")
    assert {str(path) for path in Path().rglob("*")} == {
        "cover.png",
        "out.png",
        "a",
        "a/b",
        f"a/b/{safe}",
    }


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_while_writing_leaves_no_file(run, interruption):
    script = (
        "import os, signal; from underpaint.cli import main\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"os.fsync = lambda _: signal.raise_signal({int(interruption)}); main()"
    )
    assert (
        subprocess.call([sys.executable, "-c", script, "hide", "cover.png", "--text", "a"]) == 130
    )
    assert os.listdir() == ["cover.png"]


def test_hiding_imports_nothing_from_the_train_extra(spawn):
    imports = spawn("hide", "cover.png", "--text", "a", PYTHONPROFILEIMPORTTIME="1").stderr
    assert b"numba" in imports
    assert not re.search(rb" (torch|matplotlib|jinja2|scipy\.special|huggingface_hub)\n", imports)


def test_cached_loops_load_without_numbas_compiler(run):
    for _ in range(2):
        arguments = ("hide", "cover.png", "--text", "a", "-o", "out.jpg", "--force")
        imports = run(*arguments, PYTHONPROFILEIMPORTTIME="1").stderr
    assert not re.search(rb" (numba\.np\.arraymath|underpaint\.lab\.recipe)\n", imports)


def test_every_public_name_can_be_imported():
    assert [getattr(underpaint, name).__name__ for name in underpaint.__all__] == underpaint.__all__


def test_revealing_from_a_png_needs_no_numba(run):
    run("hide", "cover.png", "--text", "a")
    assert b"numba" not in run("reveal", "cover-1.png", PYTHONPROFILEIMPORTTIME="1").stderr


def test_a_short_write_to_standard_output_is_a_failure(run, rng):
    run("hide", "cover.png", input=rng.bytes(9000))
    # Python would cut its own bytecode files short, and fail on them later.
    script = 'ulimit -f 4; PYTHONUNBUFFERED=1 PYTHONDONTWRITEBYTECODE=1 "$@" reveal cover-1.png > a'
    assert subprocess.call(["sh", "-c", script, "sh", *COMMAND]) == 6


COMMANDS = sorted(cli.underpaint.commands)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_offers_json_and_imports_nothing_heavy(spawn, command):
    done = spawn(command, "--help", PYTHONPROFILEIMPORTTIME="1")
    assert f"  underpaint {command}".encode() in done.stdout
    assert b"--json" in done.stdout
    assert not re.search(rb" (numpy|PIL|cryptography|rich|starlette)\n", done.stderr)


def test_the_shell_completes_methods(spawn):
    words = {"COMP_WORDS": "underpaint hide --method rob", "COMP_CWORD": "3"}
    assert spawn(_UNDERPAINT_COMPLETE="bash_complete", **words).stdout == b"plain,robust\n"


def test_a_photo_may_come_through_a_pipe(spawn):
    stego = spawn("hide", "-", "--text", "piped", "-o", "-", input=Path("cover.png").read_bytes())
    assert spawn("reveal", "-", input=stego.stdout).stdout == b"piped"
    assert json.loads(spawn("detect", "-", "--json", input=stego.stdout).stdout)["photos"]


def test_a_mistyped_option_is_json_too(run):
    done = run("hide", "cover.png", "--min-psnr", "high", "--json", status=2)
    assert "--min-psnr" in json.loads(done.stdout)["error"]


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_any_script_works_in_paths_and_names(spawn, locale):
    os.rename("cover.png", "写真 صورة.png")
    Path("заметки 📦").write_text("x")
    spawn("hide", "写真 صورة.png", "заметки 📦", LC_ALL=locale)
    os.remove("заметки 📦")
    spawn("reveal", "写真 صورة-1.png", LC_ALL=locale)
    assert Path("заметки 📦").read_text() == "x"


@pytest.mark.skipif(sys.platform != "linux", reason="reads a pseudo-terminal as Linux ends it")
def test_no_color_is_heeded(run, monkeypatch):
    script = "import underpaint.cli as cli; cli.terminal._BAR_AFTER_SECONDS = 0; cli.main()"
    monkeypatch.setattr(sys.modules[__name__], "COMMAND", [sys.executable, "-c", script])
    monkeypatch.setenv("TERM", "xterm-256color")
    for no_color in ("", "1"):
        monkeypatch.setenv("NO_COLOR", no_color)
        shown = on_a_terminal("hide", "cover.png", "--text", "a", "--force")
        assert bool(re.search(rb"\x1b\[3\d[;m]", shown)) != bool(no_color)
