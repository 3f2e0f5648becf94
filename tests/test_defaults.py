"""What is chosen when no method is named, and what the user is told of it."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import underpaint
from underpaint.embedding import exposure, registry


@pytest.fixture
def camera(tmp_path, colour):
    Image.fromarray(colour).save(tmp_path / "camera.JPG", quality=88)
    return tmp_path / "camera.JPG"


def test_a_jpeg_gives_a_jpeg_until_the_message_is_too_large(run, camera, rng):
    told = run("hide", camera.name, "--text", "small").stderr.decode()
    assert "camera-1.JPG with j-uniward" in told
    assert "Hard to detect" in told
    assert run("reveal", "camera-1.JPG").stdout == b"small"
    Path("camera-1.JPG").unlink()
    told = run("hide", camera.name, input=(data := rng.bytes(20_000))).stderr.decode()
    assert "does not fit a JPEG" in told
    assert "camera-1.png with chat-gan-phase" in told
    assert "that it is there is not" in told
    assert run("reveal", "camera-1.png").stdout == data
    assert b"PNG output" in run("hide", camera.name, "-o", "a.jpg", input=data, status=4).stderr


def test_the_outputs_suffix_picks_the_method(run, camera):
    for cover, output, method in ((camera, "a.png", "hill"), ("cover.png", "b.jpeg", "j-uniward")):
        facts = json.loads(run("hide", cover, "--text", "hi", "-o", output, "--json").stdout)
        assert facts["method"] == method
        assert (facts["exposure"]["level"] == "exposed") == (cover == camera)
        assert Image.open(output).format == {"a.png": "PNG", "b.jpeg": "JPEG"}[output]
        assert facts["psnr"] == underpaint.compare(cover, output).psnr >= 40
        assert run("reveal", output).stdout == b"hi"


def test_the_network_takes_over_at_the_documented_rate(colour, rng):
    switch = int(registry.MOST_HIDDEN_BITS * colour.size / 8)
    for size, method in ((switch - 20, "hill"), (switch, "chat-gan-phase")):
        assert underpaint.hide(colour, rng.bytes(size), password=None).method == method
    page = (Path(__file__).parents[1] / "docs/security.md").read_text()
    assert f"{registry.MOST_HIDDEN_BITS:g} bits per sample" in page


@pytest.mark.parametrize(
    ("kind", "share"), [*product(["colour", "grey"], [0.1, 0.45, 1]), ("white", 0.45)]
)
def test_the_default_beats_replacing_lowest_bits(kind, share, rng, colour, grey):
    on_white = np.pad(colour[:40, :40], ((40, 40), (60, 60), (0, 0)), constant_values=255)
    cover = {"colour": colour, "grey": grey, "white": on_white}[kind]
    data = rng.bytes(int(share * cover.size / 8))
    replaced, bits = cover.flatten(), np.unpackbits(np.frombuffer(data, np.uint8))
    replaced[: len(bits)] = replaced[: len(bits)] & 254 | bits
    stego = np.asarray(underpaint.hide(cover, data, password=None).image)
    assert np.square(stego - cover.astype(int)).sum() < np.count_nonzero(replaced != cover.ravel())


def test_a_message_that_cannot_beat_them_still_fits(colour, rng):
    on_white = np.pad(colour[:40, :40], ((40, 40), (60, 60), (0, 0)), constant_values=255)
    stego = underpaint.hide(on_white, data := rng.bytes(on_white.size // 8), password=None)
    assert underpaint.reveal(stego).data == data


def test_that_rate_is_where_the_measured_error_is_a_tenth():
    results = Path(__file__).parents[1] / "benchmarks/results/security-switch.json"
    rows = json.loads(results.read_text())["results"]
    assert rows[0]["method"] == registry.FOR_LOSSLESS
    assert rows[0]["bpp"] == pytest.approx(3 * registry.MOST_HIDDEN_BITS)
    assert min(row["error"] for row in rows) == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("format", [None, "png", "jpg"])
@pytest.mark.parametrize("min_psnr", [40, 54])
def test_the_defaults_capacity_fits(camera, format, min_psnr, rng):
    room = underpaint.capacity(camera, format=format, min_psnr=min_psnr)
    if room.bytes:
        data = rng.bytes(room.bytes)
        stego = underpaint.hide(camera, data, password=None, format=format, min_psnr=min_psnr)
        assert stego.format == (format or "png")
        assert underpaint.reveal(stego).data == data
    assert room.bytes or (format, min_psnr) == ("jpg", 54)


def test_a_wrong_suffix_is_refused_with_the_remedy(camera, tmp_path):
    with pytest.raises(underpaint.UsageError, match="format='png'"):
        underpaint.hide(camera, b"x", password=None).save(tmp_path / "out.png")
    with pytest.raises(underpaint.UsageError, match=r"use \.jpg"):
        underpaint.hide(camera, b"x", password=None, method="f5", format="png")


def test_transparency_is_not_lost_to_a_jpeg(run, colour):
    Image.fromarray(np.dstack([colour, colour[..., 0]])).save("clear.png")
    assert (
        b"transparency" in run("hide", "clear.png", "--text", "a", "-o", "a.jpg", status=2).stderr
    )
    listed = run("capacity", "clear.png")
    assert b"hill" in listed.stdout
    assert b"Not with j-uniward" in listed.stderr


def exposure_of(cover, data=b"x", password="a", **options):
    return underpaint.hide(cover, data, password=password, **options).exposure


def test_exposure_grows_with_the_message_and_in_a_flat_cover(examples, rng):
    found = [
        exposure_of(examples / "photos/coffee.png", rng.bytes(n)) for n in (100, 14_000, 35_000)
    ]
    assert [each.level for each in found] == ["low", "moderate", "exposed"]
    rows, columns = np.indices((250, 250))
    smooth = np.dstack([rows, columns, rows]).astype(np.uint8)
    assert exposure_of(smooth).level == exposure_of(0 * smooth, format="jpg").level == "exposed"


def test_what_is_exposed_whatever_the_detectors_say(camera, colour, tmp_path):
    Image.fromarray(colour).save(finest := tmp_path / "finest.jpg", quality=100)
    decoded = np.asarray(Image.open(camera))
    for cover, options, cause in (
        (camera, {"format": "png"}, "was a JPEG"),
        (decoded, {}, "was a JPEG"),
        (decoded, {"format": "jpg"}, "compressed again"),
        (finest, {}, "quality 99"),
        (Image.fromarray(colour).quantize(), {}, "few colours"),
        (colour, {"password": None}, "no password"),
        (colour, {"method": "lsb"}, "standard detectors"),
        (colour, {"method": "chat-gan"}, "anyone"),
    ):
        found = exposure_of(cover, **options)
        assert (found.level, found.detection_error) == ("exposed", None)
        assert cause in found.reason


def test_the_grey_part_of_a_colour_photo_stays_grey(colour, grey, rng):
    cover = np.dstack([grey[:190, :230]] * 3)
    cover[:90] = colour[:90]
    stego = np.asarray(underpaint.hide(cover, rng.bytes(300), password=None).image)
    assert (stego[91:] == cover[91:]).all()


def test_a_lossless_cover_is_compressed_as_finely_as_the_message_needs(grey, rng):
    rooms = [
        underpaint.capacity(grey, format="jpg", min_psnr=n).bytes for n in (38, 40, 41, 43, 46)
    ]
    assert rooms == sorted(rooms, reverse=True)
    small, large = (
        underpaint.hide(grey, rng.bytes(n), password=None, format="jpg") for n in (9, rooms[1])
    )
    assert small.image.quantization[0][63] > large.image.quantization[0][63]


def test_standard_output_takes_a_format(run, camera):
    assert run("hide", camera, "--text", "a", "-o", "-").stdout.startswith(b"\xff\xd8")
    assert run("hide", camera, "--text", "a", "-o", "-", "--format", "png").stdout[1:4] == b"PNG"
    run("hide", camera, "--text", "a", "-o", "a.jpg", "--format", "png", status=2)


def test_every_cost_based_method_has_a_falling_curve():
    curves = json.loads(exposure.CURVES.read_text())
    assert set(curves) == {"hill", "mipod", "ut-gan", "j-uniward"}
    for curve in curves.values():
        assert (np.diff(curve["strain"]) > 0).all()
        assert curve["error"][0] > 0.4 > 0.15 > curve["error"][-1]
