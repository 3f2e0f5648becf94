"""Bad input: past a limit, broken, or from a stranger."""

import io
import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import underpaint
from underpaint import album
from underpaint.embedding.network.header import PUBLIC, Header, Places
from underpaint.embedding.syndrome import layout, sender
from underpaint.envelope.identities import Identity, Recipient, key_text
from underpaint.envelope.keys import Key
from underpaint.envelope.message import Message, pack, unpack
from underpaint.lab.recipe import Recipe, read_recipe
from underpaint.models.model import Model, shipped_models, write_model
from underpaint.photos.reading import read_photo
from underpaint.web.server import framed, unframed

COMMAND = [sys.executable, "-m", "underpaint"]
linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and devices")


def capped(*arguments, script='"$@"'):
    """Under 1 GB of data and 20 s of processor time."""
    command = ["sh", "-c", f"ulimit -d 1000000; ulimit -t 20; {script}", "sh", *COMMAND, *arguments]
    # Under a limit on files, Python would cut its own bytecode short, and fail on it later.
    environment = {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(command, capture_output=True, env=os.environ | environment)
    [line] = done.stderr.decode().splitlines()
    return done.returncode, line


def claiming(format, width, height):
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), format)
    data = bytearray(file.getvalue())
    if format == "png":
        data[16:24] = struct.pack(">II", width, height)
        data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    elif format == "jpeg":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, height, width)
    else:
        struct.pack_into("<ii", data, 18, width, height)
    return bytes(data)


@linux
@pytest.mark.parametrize("format", ["png", "jpeg", "bmp"])
def test_too_many_pixels_are_refused_before_decoding(run, format):
    Path("huge").write_bytes(claiming(format, 60_000, 60_000))
    status, line = capped("reveal", "huge")
    assert (status, "limit of 268,435,456 pixels" in line) == (6, True)


def test_a_200_megapixel_photo_is_within_the_limit():
    Image.new("1", (16_320, 12_240)).save(file := io.BytesIO(), "png", compress_level=1)
    assert read_photo(file).pixels.shape == (12_240, 16_320, 1)


@linux
@pytest.mark.parametrize(
    ("arguments", "script", "cause"),
    [
        ("hide cover.png sparse", '"$@"', "limit of 536,870,912"),
        (
            "hide cover.png",
            'head -c 600000000 /dev/zero 2>/dev/null | "$@"',
            "limit of 536,870,912",
        ),
        ("reveal sparse", '"$@"', "limit of 2,147,483,648"),
        ("reveal cover.png -i /dev/zero", '"$@"', "limit of 65,536"),
        ("reveal large.png", '"$@"', "memory"),
        ("hide cover.png --text a -o -", '"$@" > /dev/full', "No space left"),
        ("hide cover.png --text a -o out.png", 'ulimit -f 8; "$@"', "too large"),
        ("methods", '"$@" >&-', "standard output"),
    ],
)
def test_a_limit_or_a_full_disk_gets_one_line(run, arguments, script, cause):
    with open("sparse", "wb") as file:
        file.truncate(3 << 30)
    Path("large.png").write_bytes(claiming("png", 16_384, 16_384))
    status, line = capped(*arguments.split(), script=script)
    assert (status, cause in line) == (6, True), line
    assert sorted(os.listdir()) == ["cover.png", "large.png", "sparse"]


def test_a_closed_pipe_gets_one_line(run):
    ours, theirs = os.pipe()
    os.close(ours)
    done = subprocess.run([*COMMAND, "methods"], stdout=theirs, stderr=subprocess.PIPE)
    os.close(theirs)
    assert (done.returncode, done.stderr.count(b"\n")) == (6, 1)


@linux
def test_a_message_that_expands_too_far_is_refused(run, monkeypatch):
    stream = zlib.compressobj(wbits=-15)
    block = stream.compress(bytes(1 << 20)) + stream.flush(zlib.Z_FULL_FLUSH)
    monkeypatch.setattr("underpaint.cover.pack", lambda _: b"\1\0" + block * 1500 + stream.flush())
    cover = np.full((1300, 1300, 3), (90, 120, 150), np.uint8)
    underpaint.hide(cover, b"", password=None, method="lsb", min_psnr=30).save("bomb.png")
    status, line = capped("reveal", "bomb.png", "--no-password")
    assert (status, "expands past the limit" in line) == (6, True), line


def test_a_mislabelled_file_is_read_as_what_it_is(run):
    os.rename("cover.png", "cover.jpg")
    run("hide", "cover.jpg", "--text", "a")
    assert Image.open("cover-1.png").format == "PNG"
    Path("script.png").write_text("%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 99 99\n")
    assert b"known format" in run("reveal", "script.png", status=6).stderr


def mutated(original):
    """With a few stretches overwritten, cut out or put in."""

    def changed(edits):
        data = bytearray(original)
        for start, length, new in edits:
            data[start : start + length] = new
        return bytes(data)

    edit = st.tuples(st.integers(0, len(original)), st.integers(0, 4), st.binary(max_size=4))
    cut = st.integers(0, len(original)).map(lambda end: original[:end])
    return st.lists(edit, min_size=1, max_size=4).map(changed) | cut


fuzzing = settings(max_examples=int(os.environ.get("UNDERPAINT_FUZZ", 150)))
VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("format", ["png", "jpeg", "webp", "avif", "tiff", "bmp", "gif", "ppm"])
@fuzzing
@given(data=st.data())
def test_fuzz_photos(colour, format, data):
    Image.fromarray(colour[:12, :12]).save(file := io.BytesIO(), format)
    with suppress(underpaint.FileError):
        assert read_photo(data.draw(mutated(file.getvalue()))).pixels.dtype == np.uint8


@fuzzing
@given(st.data())
def test_fuzz_the_envelope(data):
    packed = [pack(Message(text, "näme")) for text in (b"a", b"ab" * 40, bytes(range(99)) * 300)]
    parts = [part.payload() for part in album.split(packed[1], [99] * 3, 1).values()]
    chosen = data.draw(st.lists(st.sampled_from(packed + parts), min_size=1, max_size=3))
    with suppress(underpaint.UnderpaintError):
        message = unpack(album.whole([data.draw(mutated(chosen[0])), *chosen[1:]]))
        assert "/" not in (message.name or "")


def numbers(bits):
    return st.integers(0, 40) | st.integers(0, 2**bits - 1)


@fuzzing
@given(st.sampled_from(shipped_models()), numbers(32), numbers(16), numbers(8), numbers(32))
def test_fuzz_a_networks_header(colour, model, tiles, pixels, scale, size):
    """A sender can seal any header."""
    photo = read_photo(colour[:64, :64])
    sealed = Header(model.fingerprint[:4], 0, tiles, pixels, scale, size).sealed(Key(None))
    Places(photo, PUBLIC).write(sealed, forged := photo.pixels.copy(), photo.pixels)
    with pytest.raises(underpaint.UnderpaintError):
        underpaint.reveal(forged)


@fuzzing
@given(numbers(2), numbers(8), numbers(32), st.sampled_from(["lsb", "f5"]))
def test_fuzz_a_syndrome_header(colour, code, setting, size, method):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sender, "Header", lambda *_: layout.Header(code, setting, 99, size))
        patch.setattr(sender.receiver, "holds", lambda *_: True)
        forged = underpaint.hide(colour[:64, :64], b"", password=None, method=method, min_psnr=20)
    with pytest.raises(underpaint.UnderpaintError):
        underpaint.reveal(forged)


SMALL = min(shipped_models(), key=lambda model: model.path.stat().st_size)


def model_with(card):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("card.json", card)
    return file.getvalue()


@fuzzing
@given(st.data())
def test_fuzz_a_model_card(data):
    card = json.loads(replace(SMALL.card, recipe={}, measured={}).to_json())
    changed = st.dictionaries(st.sampled_from(list(card)), VALUES, max_size=2)
    files = (
        mutated(model_with(json.dumps(card)))
        | mutated(json.dumps(card).encode()).map(model_with)
        | changed.map(lambda values: model_with(json.dumps(card | values)))
        | st.just(model_with("[" * 100_000))
    )
    with suppress(underpaint.FileError):
        assert len(Model("own.model", data.draw(files)).fingerprint) == 32


def as_toml(value):
    if isinstance(value, dict):
        return "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


@fuzzing
@given(st.data())
def test_fuzz_a_recipe(tmp_path_factory, data):
    keys = st.sampled_from(["base", *(key.name for key in fields(Recipe))])
    texts = st.dictionaries(keys, VALUES | st.just("\0.toml") | st.just("\0.py"), max_size=3).map(
        lambda values: "\n".join(f"{k} = {as_toml(v)}" for k, v in values.items()).encode()
    )
    path, nested = (
        tmp_path_factory.getbasetemp() / "fuzzed.toml",
        st.just(b"noise = " + b"[" * 9999),
    )
    path.write_bytes(
        data.draw(texts | nested | mutated(b'base = "fast"\nnoise = ["blur"]\nseed = 1\n'))
    )
    with suppress(underpaint.UnderpaintError):
        assert read_recipe(path).published()["steps"] > 0


KEY = Identity(bytes(range(32)))


@fuzzing
@given(mutated(KEY.text().split("\n", 1)[1].encode()), mutated(str(KEY.recipient).encode()))
def test_fuzz_keys(secret, public):
    with suppress(underpaint.UsageError):
        assert Identity.parsed(key_text(secret)) == [KEY]
    with suppress(underpaint.UnderpaintError):
        assert Recipient.of(public.decode("latin-1")) == KEY.recipient


@fuzzing
@given(mutated(b"".join(framed({"goal": "room"}, {"photo": b"1234", "message": b"56"}))))
def test_fuzz_the_pages_requests(body):
    with suppress(ValueError):
        assert body.endswith(b"".join(unframed(body)[1].values()))


def test_a_model_cannot_read_another_file(colour, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile(SMALL.path) as archive:
        graph, extractor = onnx.load(archive.open("generator.onnx")), archive.read("extractor.onnx")
    onnx.save(graph, "graph.onnx", save_as_external_data=True, location="private.bin")
    with open("own.model", "wb") as file:
        write_model(file, SMALL.card, Path("graph.onnx").read_bytes(), extractor)
    with pytest.raises(underpaint.FileError, match="location of a file"):
        underpaint.hide(colour[..., : SMALL.card.channels], b"x", password=None, model="own.model")


def test_the_library_is_safe_in_threads(examples):
    def round_trip(method):
        stego = underpaint.hide(
            examples / "photos/coffee.png", method, password=None, method=method
        )
        return underpaint.reveal(stego).data.decode()

    methods = 2 * ["hill", "j-uniward", "chat-gan-phase", "robust"]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(round_trip, methods)) == methods


def test_the_library_leaves_its_host_alone(examples):
    script = """if True:
        import logging, os, random, signal, sys, numpy, underpaint
        from PIL import Image

        def state():
            return (
                Image.MAX_IMAGE_PIXELS, numpy.geterr(), numpy.random.get_state()[1].tolist(),
                random.getstate(), logging.root.handlers[:], logging.root.level, os.getcwd(),
                signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM),
                {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"},
            )

        before = state()
        for method in (None, "chat-gan", "robust"):
            underpaint.detect(underpaint.hide(sys.argv[1], b"x", password=None, method=method))
        assert state() == before
    """
    subprocess.run([sys.executable, "-c", script, examples / "photos/rocket.jpg"], check=True)
