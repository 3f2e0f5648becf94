import base64
import io
import json
import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import underpaint
from underpaint.lab.evaluation import Subject, evaluate
from underpaint.lab.evaluation.statistics import inception_score, mean_of
from underpaint.lab.reports.evaluation import as_html
from underpaint.models.model import Model, shipped_models, write_model

QUICK = {"crop": 96, "vgg": False, "inception": False}
MODELS = {model.name: model.path for model in shipped_models()}


@pytest.fixture
def photos(tmp_path, colour):
    (folder := tmp_path / "photos").mkdir()
    for index in range(3):
        Image.fromarray(colour[:120, 40 * index :][:, :130]).save(folder / f"{index}.png")
    return folder


def pixels(text):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text))))


def untimed(evaluation):
    """Without what a fresh salt or the clock decides."""
    return [
        {k: v for k, v in row["measures"].items() if not re.search("seconds|delivered_psnr", k)}
        for result in evaluation["results"]
        for row in result["photos"]
    ]


def test_the_command_writes_json_and_a_page_that_stands_alone(run, photos):
    (photos / "broken <b>.jpg").write_text("not a photo")
    shutil.copy(MODELS["afhs-gan-colour-41"], model := "<i>$x_$ & 猫.model")
    arguments = ("evaluate", photos, "--method", "chat-gan", "--model", model, "--crop", 96)
    done = run(*arguments, "--no-vgg", "--no-inception", "-o", "out.html", "--json")
    assert b"broken <b>.jpg" in done.stderr
    assert sorted(path.name for path in Path().glob("out*")) == ["out.html", "out.json"]
    figures = json.loads(done.stdout)
    assert figures == json.loads(Path("out.json").read_text())
    assert (figures["photos"], len(figures["skipped"])) == (3, 1)
    assert [r["label"] for r in figures["results"]] == ["chat-gan at 40 dB", "<i>$x_$ & 猫"]

    page = Path("out.html").read_text("utf-8")
    assert f"{figures['results'][0]['measures']['delivered_bpp']['mean']:.3f}" in page
    assert "&lt;i&gt;$x_$ &amp; 猫" in page
    assert not re.search("<[ib]>|<script|<link", page)
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))
    plots = [base64.b64decode(text) for text in re.findall(r'svg\+xml;base64,(.*?)"', page)]
    assert len(plots) == 5
    assert "<i>$x_$ & 猫" in ElementTree.fromstring(plots[0]).itertext()
    run(*arguments, "-o", "out", status=6)


@pytest.mark.parametrize("method", ["chat-gan", "chat-gan-phase"])
def test_the_measures_agree_with_references(photos, method):
    [result] = evaluate([Subject(method, min_psnr=44)], [photos], limit=1, **QUICK)["results"]
    [found] = (row["measures"] for row in result["photos"])
    cover, stego = pixels(result["example"]["cover"]), pixels(result["example"]["stego"])
    assert np.array_equal(cover, np.asarray(Image.open(photos / "0.png"))[12:108, 17:113])
    similarity = structural_similarity(
        cover, stego, channel_axis=2, gaussian_weights=True, use_sample_covariance=False
    )
    assert found["ssim"] == pytest.approx(similarity, abs=1e-6)
    assert found["psnr"] == pytest.approx(peak_signal_noise_ratio(cover, stego), abs=1e-6)
    assert found["delivered_bytes"] == underpaint.capacity(cover, method=method, min_psnr=44).bytes
    assert found["delivered_psnr"] >= 44

    sent, right = found["sent_bpp"], found["accuracy"]
    assert found["effective_bpp"] == pytest.approx(sent * (2 * right - 1))
    assert found["shannon_bpp"] == pytest.approx(
        sent * (1 - stats.entropy([right, 1 - right], base=2))
    )
    assert 0.7 * found["bound_bpp"] < found["delivered_bpp"] < found["bound_bpp"] <= sent
    assert np.sum(result["spectrum"]) == pytest.approx(1, abs=1e-4)


def test_a_model_runs_at_its_own_strength_and_bias_costs_accuracy(photos):
    model = MODELS["chat-gan-colour-46"]
    subjects = [
        Subject(model=model),
        Subject(model=model, ones=1),
        Subject(model=model, min_psnr=49),
    ]
    own, biased, floored = (r["measures"] for r in evaluate(subjects, [photos], **QUICK)["results"])
    assert 45 < own["psnr"]["mean"] < 47 < floored["psnr"]["mean"]
    assert biased["accuracy"]["mean"] < own["accuracy"]["mean"] - 0.05
    assert own["sent_bpp"]["mean"] == pytest.approx(4)
    assert "delivered_bytes" not in biased
    assert own["parameters"]["mean"] == 62_431 + 3 * (603 + 865)


def test_a_photo_with_no_room_counts_as_nothing_and_one_of_the_wrong_kind_is_named(photos, grey):
    Image.new("RGB", (9, 9), "red").save(photos / "tiny.png")
    Image.fromarray(grey).save(photos / "grey.png")
    evaluation = evaluate([Subject(model=MODELS["chat-gan-colour-46"])], [photos], **QUICK)
    [cause], [result] = evaluation["skipped"], evaluation["results"]
    assert re.search(r"grey\.png.*the cover is grey", cause)
    assert result["photos"][-1]["measures"]["delivered_bytes"] == 0
    assert [result["measures"][name]["photos"] for name in ("delivered_bpp", "psnr")] == [4, 3]


def test_a_report_keeps_hidden_pixels_and_folders_above_to_itself(photos, colour):
    alpha = np.full((96, 96), 255, np.uint8)
    alpha[:40] = 0
    Image.fromarray(np.dstack([colour[:96, :96], alpha])).save(photos / "0.png")
    (photos / "0a.png").write_text("not a photo")
    evaluation = evaluate([Subject()], [photos], limit=2, **QUICK)
    [result] = evaluation["results"]
    assert result["photos"][0]["photo"] == "photos/0.png"
    assert str(photos.parent) not in json.dumps(evaluation)
    for name in ("cover", "stego"):
        assert pixels(result["example"][name]).any((1, 2)).tolist() == [False] * 40 + [True] * 56


@pytest.mark.parametrize("value", [[1, 2], {"step": [1, 2]}, {"a": "b"}])
def test_an_odd_card_still_gets_its_report(photos, tmp_path, value):
    model = Model(MODELS["chat-gan-phase-colour"])
    with zipfile.ZipFile(model.path) as parts, open(odd := tmp_path / "odd.model", "wb") as file:
        graphs = (parts.read(f"{name}.onnx") for name in ("generator", "extractor"))
        write_model(
            file,
            replace(
                model.card,
                measured=dict.fromkeys(
                    ("curve", "frequency_weights", "parameters", "flops_per_pixel"), value
                ),
            ),
            *graphs,
        )
    assert b"Delivered" in as_html(evaluate([Subject(model=odd)], [photos], limit=1, **QUICK))


def test_an_interrupted_run_resumes(photos, tmp_path, colour):
    def interrupt(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    subjects, journal = [Subject("chat-gan")], tmp_path / "journal"
    with pytest.raises(KeyboardInterrupt):
        evaluate(subjects, [photos], journal=journal, progress=interrupt, **QUICK)
    kept = re.findall(r'"hide_seconds": ([\d.e-]+)', journal.read_text())
    with journal.open("a") as file:
        file.write('\n{"a line cut sho')
    Image.fromarray(colour[60:]).save(photos / "1.png")

    resumed = evaluate(subjects, [photos], journal=journal, **QUICK)
    assert untimed(resumed) == untimed(evaluate(subjects, [photos], **QUICK))
    times = [row["measures"]["hide_seconds"] for row in resumed["results"][0]["photos"]]
    assert [time == float(old) for time, old in zip(times, kept, strict=False)] == [True, False]


def test_photos_measured_side_by_side_give_the_same_figures(photos, monkeypatch):
    arguments = [Subject("chat-gan")], [photos]
    alone = evaluate(*arguments, **QUICK)
    monkeypatch.setattr("underpaint.lab.evaluation.TIMED_PHOTOS", 1)
    together = evaluate(*arguments, **QUICK)
    assert untimed(together) == untimed(alone)
    assert together["results"][0]["measures"]["hide_seconds"]["photos"] == 1


def test_another_file_is_not_taken_for_a_journal(photos, tmp_path):
    (diary := tmp_path / "my.journal").write_text("Dear diary")
    with pytest.raises(underpaint.FileError, match="not a journal"):
        evaluate([Subject()], [photos], journal=diary, **QUICK)
    assert diary.read_text() == "Dear diary"


def test_the_pretrained_measures(examples, pretrained):
    subjects = [Subject("chat-gan", min_psnr=floor) for floor in (50, 37)]
    evaluation = pretrained(evaluate, subjects, [examples / "photos"])
    faint, strong = (result["measures"] for result in evaluation["results"])
    assert 0 < 3 * faint["vgg"]["mean"] < strong["vgg"]["mean"]
    covers = evaluation["cover_inception"]["mean"]
    assert 2 < covers <= evaluation["photos"]
    assert faint["inception"]["mean"] == pytest.approx(covers, 0.05)


def test_the_interval_is_students(rng):
    values = rng.normal(size=12)
    found, expected = mean_of(values), stats.ttest_1samp(values, 0).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(expected)
    assert mean_of([3]) == {"mean": 3, "low": None, "high": None, "photos": 1}


def test_the_inception_score_and_its_jackknife(rng):
    def score(p):
        return np.exp(np.mean([stats.entropy(row, p.mean(0)) for row in p]))

    p = rng.dirichlet(np.full(20, 0.1), 9)
    error = np.sqrt(8 * np.var([score(np.delete(p, index, 0)) for index in range(9)]))
    found = inception_score(p)
    assert found["mean"] == pytest.approx(score(p))
    assert found["high"] == pytest.approx(score(p) + error * stats.t.ppf(0.975, 8))
