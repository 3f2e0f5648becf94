"""Features against sealwatch's, the detectors' training, and detection error in `evaluate`."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import stats

from underpaint.analysis import dctr, rich_model
from underpaint.analysis.ensemble import Ensemble
from underpaint.analysis.weighted_stego import replaced_share
from underpaint.lab.evaluation import Steganalysis, Subject, evaluate
from underpaint.lab.reports.evaluation import as_html
from underpaint.lab.steganalysis import examiner
from underpaint.lab.steganalysis.convolutional import NETWORKS, Detector
from underpaint.lab.steganalysis.fisher import Fisher
from underpaint.progress import silent

QUICK = {"crop": 64, "vgg": False, "inception": False}


@pytest.fixture(scope="module")
def sealwatch():
    from benchmarks.references import sealwatch

    return sealwatch()


@pytest.fixture(scope="module")
def photos(tmp_path_factory, examples):
    """Twelve parts of one photo, none overlapping."""
    folder, whole = tmp_path_factory.mktemp("photos"), Image.open(examples / "photos/coffee.png")
    for n in range(12):
        left, top = 140 * (n % 4), 130 * (n // 4)
        whole.crop((left, top, left + 128, top + 128)).save(folder / f"{n}.png")
    return folder


def test_scrmq1_has_sealwatchs_submodels(colour, sealwatch):
    pixels = colour[:48, :61]
    spatial = [sealwatch.srmq1.extract(pixels[..., n]) for n in range(3)]
    theirs = {name: sum(each[name] for each in spatial) for name in spatial[0]}
    theirs |= sealwatch.crm.extract(pixels, Tc=3)
    ours = {name: np.sort(bins) for name, bins in rich_model.submodels(pixels).items()}
    # It orders the bins otherwise, and joins the spam submodels in pairs.
    for name, bins in theirs.items():
        for part in np.split(np.ravel(bins), 2 if np.size(bins) in (200, 338) else 1):
            part = np.sort(part / part.sum())
            same = [
                k
                for k, v in ours.items()
                if v.shape == part.shape and np.allclose(v, part, atol=1e-6)
            ]
            assert same, name
            del ours[same[0]]
    assert not ours
    assert [len(rich_model.features(pixels[..., :n])) for n in (3, 1)] == [18_157, 12_753]


def test_dctr_is_sealwatchs(grey, rng, sealwatch):
    samples = (grey[:72, :88] + rng.random((72, 88)) - 128).astype(np.float32)
    theirs = np.array(list(sealwatch.dctr.extract(samples.astype(float), 4).values()))
    differences = np.abs(dctr.histograms(samples, 4).reshape(-1, 5) - theirs)
    assert (
        np.count_nonzero(differences > 1e-9) < 10
    )  # Single precision may round a value the other way.


@pytest.mark.parametrize("share", [0, 0.2, 0.7])
def test_weighted_stego_estimates_the_share_replaced(colour, share, rng):
    replaced = colour & 254 | rng.integers(2, size=colour.shape, dtype=np.uint8)
    stego = np.where(rng.random(colour.shape) < share, replaced, colour)
    assert replaced_share(stego) == pytest.approx(share, abs=0.05)


def test_the_ensemble_nears_the_best_possible_error_and_survives_its_file(rng, tmp_path):
    def drawn(shift):
        return np.square(rng.normal(9 + shift, 1, (1500, 60))).astype(np.float32)

    fisher = Fisher(drawn(0), drawn(0.3), np.arange(1500), seed=0)
    fisher.ensemble(fisher.best_size()).save(tmp_path / "a.npz")
    ensemble = Ensemble.load(tmp_path / "a.npz")
    error = (np.mean(ensemble.scores(drawn(0)) > 0) + np.mean(ensemble.scores(drawn(0.3)) < 0)) / 2
    assert error == pytest.approx(stats.norm.cdf(-0.3 * np.sqrt(60) / 2), abs=0.025)


@pytest.mark.parametrize("name", ["xunet", "wisernet"])
def test_a_network_learns_what_is_there_and_owns_up_when_nothing_is(name, colour, rng):
    covers = [colour[top : top + 64, left : left + 64] for top in (0, 99) for left in (0, 70, 140)]
    noisy = [(c + rng.normal(0, 6, c.shape)).clip(0, 255).astype(np.uint8) for c in covers]
    detector = Detector(name, covers[:4], noisy[:4], 25, 0, silent)
    assert detector.converged
    assert (detector.scores(noisy[4:]) > detector.scores(covers[4:])).all()
    assert not Detector(name, covers, covers, 3, 0, silent).converged


@pytest.mark.parametrize("name", NETWORKS)
def test_every_network_scores_a_grey_photo_of_any_size(name, grey):
    photos = [grey[:70, :130, None]]
    assert np.isfinite(Detector(name, photos, photos, 1, 0, silent).scores(photos)).all()


def test_the_command_reports_errors_controls_and_curves(run, photos):
    options = ("--detector", "scrmq1", "--detector", "dctr", "--splits", 3, "--crop", 64)
    methods = ("--method", "hill", "--method", "j-uniward", "--bytes", 8, "--min-psnr", 30)
    table = run("evaluate", photos, *methods, *options, "--no-vgg", "--no-inception").stdout
    assert b"SCRMQ1 error" in table
    hill, uniward = json.loads(Path("evaluation.json").read_text())["results"]
    assert (list(hill["detection"]), list(uniward["detection"])) == (["scrmq1"], ["scrmq1", "dctr"])
    found = hill["detection"]["scrmq1"]
    assert (found["verdict"], len(found["errors"]), found["test_pairs"]) == ("measured", 3, 24)
    assert found["error"] > 0.3
    assert found["control_error"] < 0.15
    assert "ROC curves" in Path("evaluation.html").read_text("utf-8")


def test_a_detector_that_has_not_converged_is_never_shown_as_security(photos):
    settings = Steganalysis(("xunet",), splits=1, steps=2)
    evaluation = evaluate([Subject("hill", size=8)], [photos], steganalysis=settings, **QUICK)
    assert evaluation["results"][0]["detection"]["xunet"]["verdict"] == "not converged"
    page = as_html(evaluation).decode()
    assert re.search("<td>not converged <small>control", page)
    assert "ROC" not in page


def test_no_photo_is_on_both_sides(photos, tmp_path):
    for path in sorted(photos.iterdir()):
        (tmp_path / path.name).write_bytes(path.read_bytes())
        Image.open(path).save(tmp_path / f"copy of {path.stem}.bmp")
    paths = sorted(tmp_path.iterdir())
    chosen = examiner.Examiner([paths], [], 64, Steganalysis(), silent)
    [pairs] = chosen.pairs(Subject("lsb", size=8))
    assert (len(pairs.sources), len(set(pairs.sources))) == (96, 12)
    for trains in chosen._splits(pairs.sources, 5):
        assert trains.sum() == 48
        assert not set(pairs.sources[trains]) & set(pairs.sources[~trains])

    settings = {"steganalysis": Steganalysis(), "training": [tmp_path], "limit": 1}
    [cause] = evaluate([Subject("lsb", size=8)], [photos], **settings, **QUICK)["skipped"]
    assert "both the training and the test" in cause


def test_the_roc_counts_what_is_found_at_each_rate_of_false_alarms():
    found = examiner._curve(np.array([[0, 1, 2, 3], [1.5, 2.5, 3.5, -9]]))
    assert found[[0, 12, 13, 25, 38, 50]].tolist() == [0.25, 0.25, 0.5, 0.75, 0.75, 1]


def test_a_detector_with_a_misplaced_threshold_still_gets_its_credit():
    scores = np.array([[1, 2, 3, 6], [4, 5, 7, 8]])
    assert (examiner._least_error(scores), examiner._untuned_error(scores)) == (0.125, 0.5)
    assert examiner._least_error(np.zeros((2, 4))) == 0.5
