import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

import underpaint
from underpaint.lab.reports.measures import MEASURES
from underpaint.lab.reports.studies import as_html
from underpaint.lab.steganalysis.settings import Steganalysis
from underpaint.lab.studies.catalogue import STUDIES
from underpaint.lab.studies.design import Claim
from underpaint.lab.studies.findings import _from_card
from underpaint.lab.studies.plan import Budget, Folders, Plan
from underpaint.lab.studies.running import run_studies
from underpaint.models.model import Model

ROOT = Path(__file__).parents[1]


def test_studies_run_share_their_runs_and_resume(run, examples, monkeypatch):
    # Exporting a model takes far longer than these runs, and the longer the larger it is.
    def shrunk(row):
        keys = {"attention": "afca", "generator_attention": [1], "extractor_attention": [3]}
        keys |= {"method": "steganogan-residual"} if row.baseline else {}
        return replace(row, keys={**row.keys, **keys})

    for name in ("frequency-weights", "low-frequency"):
        rows = [*map(shrunk, STUDIES[name].rows[:2])]
        monkeypatch.setitem(STUDIES, name, replace(STUDIES[name], rows=rows))
    arguments = (
        *("study", "frequency-weights", "low-frequency", "--train", examples / "photos"),
        *("--steps", 30, "--batch", 2, "--crop", 16, "-o", "out"),
    )
    Path("test").mkdir()
    Path("cover.png").rename("test/cover.png")
    weights, loss = json.loads(run(*arguments, "--test", "test", "--jobs", 2, "--json").stdout)[
        "studies"
    ]
    models = {path: path.stat().st_mtime_ns for path in Path("out/runs").glob("*.model")}
    assert len(models) == 3 + 1

    assert [len(row["seeds"]) for row in loss["rows"]] == [1, 3]
    baseline = loss["rows"][1]
    accuracies = [seed["accuracy"]["mean"] for seed in baseline["seeds"]]
    assert baseline["measures"]["accuracy"] == pytest.approx(sum(accuracies) / 3, 1e-5)
    assert baseline["ranges"]["accuracy"] == pytest.approx(max(accuracies) - min(accuracies), 1e-5)
    assert len(weights["rows"][0]["frequency_weights"]) == 1 + 1
    assert Path("out/report.html").read_text("utf-8").count("image/svg+xml") == 2

    run(*arguments, "--test", "test", status=6)
    assert b"The loss raises PSNR" in run(*arguments, "--test", "test", "--force").stdout
    assert {path: path.stat().st_mtime_ns for path in Path("out/runs").glob("*.model")} == models


def test_the_weight_of_the_high_bands_is_read_from_the_generators_last_attention():
    grid = [[0.2 if down + across >= 8 else -0.8 for across in range(7)] for down in range(7)]
    card = {"flops_per_pixel": 0, "frequency_weights": {"generator 3": grid}}
    found = _from_card({"card": {"measured": card}})
    assert found["high_band_weight"]["mean"] == pytest.approx(0.25)


def test_a_security_study_trains_the_analysts_own_model(examples, tmp_path, monkeypatch):
    whole = Image.open(examples / "photos/coffee.png")
    for n in range(10):
        (folder := tmp_path / ("train" if n < 8 else "test")).mkdir(exist_ok=True)
        whole.crop((100 * (n % 5), 99 * (n // 5), 100 * (n % 5) + 64, 99 * (n // 5) + 64)).save(
            folder / f"{n}.png"
        )
    whole = STUDIES["secret-models"]
    rows = [row for row in whole.rows if row.label in ("HILL-ACMP", "CHAT-GAN, seed unknown")]
    rows[1] = replace(rows[1], keys={**rows[1].keys, "vgg_weight": 0, "attention": "none"})
    monkeypatch.setitem(STUDIES, "secret-models", replace(whole, rows=rows, claims=()))
    options = {"budget": Budget(20, 2, 16), "steganalysis": Steganalysis(splits=2, steps=2)}
    findings = run_studies(
        ["secret-models"], [tmp_path / "train"], [tmp_path / "test"], tmp_path / "runs", **options
    )
    assert sorted(Model(path).card.recipe["seed"] for path in tmp_path.glob("runs/*.model")) == [
        0,
        1,
    ]
    assert findings["studies"][0]["name"] == "secret-models"
    hill, _ = findings["studies"][0]["rows"]
    assert hill["detection"]["scrmq1"]["training_pairs"] == 8
    assert hill["detection"]["wisernet"]["verdict"] == "not converged"
    assert "wisernet_error" not in hill["measures"]
    assert b"not converged" in as_html(findings)


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_is_well_formed(name):
    study, folders = STUDIES[name], Folders((), "")
    plan = Plan(Budget(7, 4, 48), folders, folders, [], None, folders, Steganalysis())
    tests = [test for row in study.rows for test in plan.tests(study, row, folders)]
    assert len({test.result(Path()) for test in tests}) == len(study.rows) + 2 * (
        not study.detectors
    )
    recipes = [run.recipe for test in tests for run in test.runs]
    assert {(recipe.all_steps, recipe.batch, recipe.crop) for recipe in recipes} == {(7, 4, 48)}
    assert set(study.measures) <= set(MEASURES)
    assert {"vgg", "inception"} & set(study.measures) <= set(study.slow_measures)
    labels = {row.label for row in study.rows}
    for claim in study.claims:
        assert claim.measure in study.measures
        assert {side for pair in claim.pairs for side in pair if isinstance(side, str)} <= labels


@pytest.mark.parametrize(
    ("pairs", "alike", "verdict"),
    [
        ([("high", "low")], False, "held"),
        ([("low", "high")], False, "did not hold"),
        ([("near", "low")], False, "within the spread"),
        ([("high", "low"), ("low", "near")], False, "held in part"),
        ([("high", "low"), (5, "high")], False, "did not hold"),
        ([("near", "low")], True, "held"),
        ([("high", "low")], True, "did not hold"),
        ([(("low", "high"), 10)], False, "held"),
        ([("high", "absent")], False, "not comparable"),
    ],
)
def test_a_difference_counts_beyond_twice_the_seeds_range(pairs, alike, verdict):
    rows = {"low": {"x": 10}, "near": {"x": 11.9}, "high": {"x": 12.1}, "absent": {}}
    assert Claim("", "x", pairs, alike).judged(rows, 1)["verdict"] == verdict


@pytest.mark.parametrize(("psnr", "verdict"), [(40, "held"), (41, "held"), (39, "not comparable")])
def test_a_lead_won_with_more_distortion_proves_nothing(psnr, verdict):
    rows = {"ours": {"x": 2, "psnr": psnr}, "theirs": {"x": 1, "psnr": 40}}
    assert Claim("", "x", [("ours", "theirs")], matched=True).judged(rows, 0)["verdict"] == verdict


def test_a_claim_with_a_comparison_missing_holds_only_in_part():
    rows = {"a": {"x": 2}, "b": {"x": 1}, "c": {}}
    assert Claim("", "x", [("a", "b"), ("a", "c")]).judged(rows, 0)["verdict"] == "held in part"


def test_folders_are_told_apart_by_their_bytes(tmp_path):
    for name in ("red", "blue"):
        (tmp_path / name).mkdir()
        Image.new("RGB", (8, 8), name).save(tmp_path / name / "1.bmp")
    assert Folders.of([tmp_path / "red"]).digest != Folders.of([tmp_path / "blue"]).digest


def test_grey_test_photos_are_refused_before_any_training(examples, grey, tmp_path):
    Image.fromarray(grey).save(tmp_path / "grey.png")
    with pytest.raises(underpaint.FileError, match="no colour photo"):
        run_studies(["placement"], [examples / "photos"], [tmp_path], tmp_path / "runs")
    assert not list((tmp_path / "runs").iterdir())


def test_the_page_shows_the_kept_results_of_every_study():
    page = (ROOT / "docs/experiments.md").read_text("utf-8")
    kept = [
        study
        for path in (ROOT / "benchmarks/results").glob("studies-*.json")
        for study in json.loads(path.read_text())["studies"]
    ]
    assert {study["name"] for study in kept} == set(STUDIES)
    for claim in (claim for study in kept for claim in study["claims"]):
        assert re.search(rf"{re.escape(claim['text'])} \| \**{claim['verdict']}\b", page)
