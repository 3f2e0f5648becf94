"""The shipped detectors, on photos that they were not trained on."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import underpaint
from underpaint.analysis import BLIND_SPOTS, detection
from underpaint.lab.steganalysis.shipping import ship
from underpaint.models.model import shipped_models


def at_one_bit(cover, rng, **options):
    """A little under, so that it fits the lowest bits of a grey photo."""
    return underpaint.hide(
        cover, rng.bytes(cover.shape[0] * cover.shape[1] // 9), password="a", **options
    )


@pytest.mark.parametrize("method", ["chat-gan", "chat-gan-phase", "afhs-gan", "lsb"])
def test_one_bit_a_pixel_is_found(method, colour, grey, rng):
    for cover in (colour, grey):
        assert underpaint.detect(cover).verdict == "nothing found"
        found = underpaint.detect(at_one_bit(cover, rng, method=method, min_psnr=35))
        assert found.verdict == "stego"
        assert found.scores["lsb" if method == "lsb" else "header"] >= 1


def test_a_model_of_ones_own_has_no_public_header_and_shows_only_by_its_noise(colour, rng):
    [model] = (model.path for model in shipped_models() if model.name == "chat-gan-colour-46")
    found = underpaint.detect(at_one_bit(colour, rng, model=model))
    assert "header" not in found.scores
    assert found.scores["colour"] > underpaint.detect(colour).scores["colour"] + 0.4


def test_f5_is_found_and_a_short_default_message_is_not(examples, rng, tmp_path):
    Image.open(examples / "photos/camera.png").save(cover := tmp_path / "a.jpg", quality=80)
    assert underpaint.detect(cover).verdict == "nothing found"
    assert underpaint.detect(underpaint.hide(cover, rng.bytes(100), password="a")).score < 1
    data = rng.bytes(underpaint.capacity(cover, method="f5", min_psnr=30).bytes)
    found = underpaint.detect(underpaint.hide(cover, data, password="a", method="f5", min_psnr=30))
    assert (found.verdict, list(found.scores)) == ("suspicious", ["jpeg"])


def test_a_message_with_no_password_is_found_however_small(colour):
    for format in ("png", "jpg"):
        found = underpaint.detect(underpaint.hide(colour, b"", password=None, format=format))
        assert found.reason == "a message that needs no password"


def test_a_jpeg_that_was_compressed_twice_raises_no_alarm(colour, tmp_path):
    Image.fromarray(colour).save(tmp_path / "a.jpg", quality=60)
    Image.open(tmp_path / "a.jpg").save(tmp_path / "b.jpg", quality=95)
    assert underpaint.detect(tmp_path / "b.jpg").verdict == "cannot tell"


def test_untouched_photos_from_other_sources_are_not_called_stego(outside):
    paths = [*sorted(outside.glob("val/kodak/*"))[::4], *sorted(outside.glob("val/clic/*"))[::4]]
    assert "stego" not in {underpaint.detect(path).verdict for path in paths}


def test_the_command_gives_a_table_goes_past_a_bad_file_and_needs_no_torch(run, spawn, colour, rng):
    Path("folder").mkdir()
    at_one_bit(colour, rng, method="lsb").save("folder/a\nb.png")
    Image.fromarray(colour[:50]).save("folder/small.png")
    Path("folder/broken.jpg").write_text("not a photo")
    done = spawn("detect", "cover.png", "folder", status=6, PYTHONPROFILEIMPORTTIME="1")
    verdicts = [line[8:21].strip() for line in done.stdout.decode().splitlines()]
    assert verdicts == ["Verdict", "nothing found", "stego", "unread", "cannot tell"]
    assert BLIND_SPOTS.encode() in done.stderr
    assert not re.search(rb" (torch|matplotlib|scipy\.special)\n", done.stderr)
    [row] = json.loads(run("detect", "cover.png", "--json").stdout)["photos"]
    assert row["score"] == underpaint.detect("cover.png").score
    run("detect", "folder/broken.jpg", status=6)


def test_detectors_can_be_trained_again(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(detection, "WINDOW", 128)
    whole = Image.open(examples / "photos/coffee.png")
    for n in range(4):
        whole.crop((140 * n, 130, 140 * n + 128, 258)).save(tmp_path / f"{n}.png")
    ship([tmp_path], tmp_path)
    made = {path.name for path in tmp_path.iterdir() if path.suffix != ".png"}
    assert made == {path.name for path in detection.SHIPPED.iterdir()}
    levels = json.loads((tmp_path / "calibration.json").read_text())["detectors"]
    assert np.all([each["alarm"] > each["typical"] for each in levels.values()])
