import copy
import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import underpaint
from underpaint.lab.networks import abdh
from underpaint.lab.pretrained.vgg import VggLoss
from underpaint.lab.recipe import BUILT_IN, read_recipe
from underpaint.lab.training import OWN_TRAINERS, train
from underpaint.lab.training.data import Photos
from underpaint.lab.training.export import finished, to_onnx
from underpaint.lab.training.team import Team
from underpaint.lab.training.trainer import Trainer
from underpaint.models.model import Model
from underpaint.models.runtime import Graph
from underpaint.progress import silent

TINY = replace(read_recipe("fast"), steps=8, batch=2, crop=16)


def trainer_for(recipe, examples, steps=0):
    photos = Photos([examples / "photos"], recipe, silent)
    trainer = Trainer(recipe, photos, Team(torch.device("cpu")))
    for _ in range(steps):
        trainer.step()
    return trainer


def learned(trainer):
    return torch.cat([weights.flatten() for weights in trainer.coders.parameters()])


@pytest.fixture(scope="module")
def vgg(pretrained):
    return pretrained(VggLoss)


def test_a_trained_model_works_and_is_a_key(run, examples):
    shutil.copytree(examples / "photos", "photos")
    Path("photos/broken.jpg").write_text("not a photo")
    Path("mine.toml").write_text(
        'base = "fast"\nsteps = 200\ndepth = 1\ncrop = 16\ntarget_psnr = 43'
    )
    trained = run("train", "mine.toml", "photos", "-o", "mine.model", "--json", "--logs", "logs")
    assert b"broken.jpg" in trained.stderr
    assert json.loads(trained.stdout)["measured"]["parameters"] == 62_431
    assert not Path("mine.model.checkpoint").exists()
    logged = EventAccumulator("logs").Reload().Scalars("accuracy")
    assert [event.step for event in logged] == list(range(25, 201, 25))
    assert logged[-1].value > 0.8

    run("hide", "cover.png", "--text", "by my own model", "--model", "mine.model", "-o", "out.png")
    assert run("reveal", "out.png", "--model", "mine.model").stdout == b"by my own model"
    run("reveal", "out.png", status=3)
    run("hide", "photos/camera.png", "--model", "mine.model", status=2)


def test_a_resumed_run_equals_a_whole_one(examples, tmp_path):
    recipe = replace(TINY, attention="none", adversarial_weight=1, discriminator_steps=1)
    photos = [examples / "photos"]
    train(recipe, photos, tmp_path / "whole.model")

    def interrupt(stage, done, total):
        if stage.startswith("Training") and done == 5:
            raise KeyboardInterrupt

    halves, notes = tmp_path / "halves.model", []
    with pytest.raises(KeyboardInterrupt):
        train(recipe, photos, halves, checkpoint_seconds=0, progress=interrupt)
    with pytest.raises(underpaint.FileError, match="another recipe"):
        train(replace(recipe, seed=1), photos, halves)
    train(recipe, photos, halves, notify=notes.append)
    assert notes == ["Resuming from step 5 of 8"]
    assert halves.read_bytes() == (tmp_path / "whole.model").read_bytes()


@pytest.fixture
def shallow_abdh(monkeypatch):
    """Every kind of layer and every stride, without the blocks that only repeat."""

    class ResNet50(abdh.ResNet50):
        def __init__(self):
            super().__init__()
            for repeats in (slice(18, 20), slice(12, 17), slice(8, 11), slice(6, 7)):
                del self[repeats]

    class Translator(abdh.Translator):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            del self.net[4:12]

    monkeypatch.setattr(abdh, "ResNet50", ResNet50)
    monkeypatch.setattr(abdh, "Translator", Translator)


@pytest.mark.usefixtures("shallow_abdh")
@pytest.mark.parametrize(
    ("base", "keys"),
    [
        ("fast", {"method": "steganogan-basic", "frozen_share": 0.6, "target_psnr": 30}),
        ("fast", {"method": "abdh", "target_psnr": 35, "image_weight": 0.01, "steps": 350}),
        ("fast-hidden", {"image_weight": 0.03}),
    ],
    ids=["steganogan", "abdh", "hidden"],
)
def test_a_rival_learns_to_carry_a_message(examples, colour, tmp_path, pretrained, base, keys):
    recipe = replace(read_recipe(base), batch=4, crop=16, depth=1, **{"steps": 210, **keys})
    pretrained(train, recipe, [examples / "photos"], model := tmp_path / "rival.model")
    stego = underpaint.hide(colour, b"by a rival", password=None, model=model, min_psnr=15)
    assert underpaint.reveal(stego, model=model).data == b"by a rival"


def test_a_users_own_networks_and_attention_plug_in(run, examples):
    run("train", examples / "own_parts/recipe.toml", examples / "photos", "-o", "own.model")
    run("hide", "cover.png", "--text", "by my own network", "--model", "own.model", "-o", "out.png")
    assert run("reveal", "out.png", "--model", "own.model").stdout == b"by my own network"
    with zipfile.ZipFile("own.model") as model:
        assert b"Sigmoid" in model.read("extractor.onnx")
        assert b"Sigmoid" not in model.read("generator.onnx")
        assert all(bytes(examples) not in model.read(name) for name in model.namelist())


def test_two_processes_train_as_one_does(run, examples, monkeypatch):
    """With no batch statistics, half a batch each and a mean of gradients is the same sum."""
    Path("shared.toml").write_text(
        'base = "fast"\nsteps = 6\ncrop = 16\nfrozen_share = 1\nimage_power = 1\n'
        "bfloat16 = false\nrounding = false\nadversarial_weight = 1\ndiscriminator_steps = 1\n"
        'discriminator = "yenet"\nmethod = "steganogan-residual"'
    )
    arguments = ["train", "shared.toml", examples / "photos", "--json", "-o"]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    run(*arguments, "one.model")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    done = subprocess.run(
        [*torchrun, "--local-addr=127.0.0.1", "-m", "underpaint", "--", *arguments, "two.model"],
        capture_output=True,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
    )
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout)["output"] == "two.model"
    stego = np.random.default_rng(0).uniform(100, 110, (1, 3, 20, 20)).astype(np.float32)
    one, two = (Model(f"{name}.model").extract(stego) for name in ("one", "two"))
    np.testing.assert_allclose(one, two, atol=1e-4)


def test_the_processes_share_batch_norm_statistics(examples):
    class Zeroing(Team):
        def average(self, tensors):
            for tensor in tensors:
                tensor.detach().zero_()

    trainer = Trainer(
        TINY, Photos([examples / "photos"], TINY, silent), Zeroing(torch.device("cpu"))
    )
    trainer.step()
    norms = [part for part in trainer.coders.modules() if isinstance(part, torch.nn.BatchNorm2d)]
    assert [norm.running_var.any() or norm.running_mean.any() for norm in norms] == [False] * 6


def test_a_run_does_not_resume_under_other_code(examples, tmp_path):
    def interrupt(stage, done, total):
        if stage.startswith("Training"):
            raise KeyboardInterrupt

    gate = Path(shutil.copy(examples / "own_parts/gate.py", tmp_path))
    arguments = (
        replace(TINY, attention=f"{gate}:DeviationGate"),
        [examples / "photos"],
        tmp_path / "m",
    )
    with pytest.raises(KeyboardInterrupt):
        train(*arguments, checkpoint_seconds=0, progress=interrupt)
    gate.write_text(gate.read_text().replace("sigmoid", "tanh"))
    with pytest.raises(underpaint.FileError, match="other code"):
        train(*arguments)


def test_a_batch_must_divide_among_the_processes(examples):
    with pytest.raises(underpaint.UsageError, match="'batch' must be a multiple of the 3"):
        Trainer(TINY, Photos([examples / "photos"], TINY, silent), Team(torch.device("cpu"), 0, 3))


def test_the_seed_decides_the_run(examples):
    first, again, other = (
        learned(trainer_for(replace(TINY, seed=s), examples, 1)) for s in (1, 1, 2)
    )
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


@pytest.mark.parametrize(
    "keys",
    [
        {"low_frequency_weight": 1},
        {"inconsistency_weight": 1},
        {"message_adversarial_weight": 1},
        {"adversarial_weight": 1},
        {"message_loss": "squared"},
        {"easing_share": 0.5},
        {"noise": ["blur"]},
    ],
    ids=lambda keys: next(iter(keys)),
)
def test_each_term_changes_what_is_learned(examples, keys):
    """The baseline has an idle discriminator, so that both runs draw the same crops."""
    plain = replace(TINY, adversarial_weight=1e-30, discriminator_steps=1, discriminator_clip=0)
    with_it, without = (trainer_for(r, examples, 2) for r in (replace(plain, **keys), plain))
    assert not torch.equal(learned(with_it), learned(without))


APART = [name for name in BUILT_IN if read_recipe(name).method in OWN_TRAINERS]


@pytest.mark.parametrize("name", APART)
def test_a_recipe_with_its_own_trainer_trains_and_resumes_exactly(examples, name):
    recipe = read_recipe(name)
    recipe = replace(recipe, batch=2, crop=2 ** max(5, recipe.levels))
    photos, team = Photos([examples / "photos"], recipe, silent), Team(torch.device("cpu"))
    whole, resumed = (OWN_TRAINERS[recipe.method](recipe, photos, team) for _ in range(2))

    def weights(trainer):
        return torch.cat([w.flatten() for w in trainer.state()["networks"][0].values()])

    whole.step()
    assert not torch.equal(weights(whole), weights(resumed))
    resumed.restore(copy.deepcopy(whole.state()))
    whole.step()
    resumed.step()
    assert np.isfinite(whole.history.latest()).all()
    assert torch.equal(weights(whole), weights(resumed))


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name not in APART])
def test_every_built_in_recipe_trains(examples, pretrained, name):
    recipe = read_recipe(name)
    recipe = replace(recipe, batch=2, crop=max(16, recipe.patch))
    before, after = (pretrained(trainer_for, recipe, examples, steps) for steps in (0, 2))
    assert np.isfinite(after.history.latest()).all()
    assert not torch.equal(learned(before), learned(after))


def test_divergence_is_named_and_never_saved(examples, tmp_path):
    recipe = replace(TINY, optimiser="adam", learning_rate=1e30)
    with pytest.raises(underpaint.UsageError, match="'learning_rate'"):
        train(recipe, [examples / "photos"], tmp_path / "lost.model")
    assert not list(tmp_path.iterdir())


def test_the_papers_recipe_follows_algorithm_one(examples, vgg):
    trainer = trainer_for(replace(read_recipe("paper"), batch=2, crop=32), examples, 1)
    [adversary] = trainer.adversaries.values()
    for optimiser, steps in ((adversary.optimiser, 5), (*trainer.optimisers, 1)):
        assert {state["step"].item() for state in optimiser.state.values()} == {steps}
    largest = max(weights.abs().max().item() for weights in adversary.network.parameters())
    assert largest == pytest.approx(0.01)
    assert adversary.network.high_pass.min() == -1


@pytest.mark.parametrize("loss", ["wasserstein", "logistic"])
def test_a_discriminator_learns_to_score_stego_photos_high(examples, colour, loss):
    recipe = replace(TINY, adversarial_weight=1, discriminator_loss=loss, discriminator_rate=1e-3)
    adversary = trainer_for(replace(recipe, discriminator_clip=0), examples).adversaries["photos"]
    cover = torch.tensor(colour[:32, :32]).permute(2, 0, 1)[None].float()
    stego = cover + 10 * torch.randn(cover.shape, generator=torch.Generator().manual_seed(0))
    for _ in range(20):
        adversary.learn(cover, stego)
    assert adversary.loss(cover, stego) > adversary.loss(stego, cover) + 0.5


def test_the_vgg_loss_is_about_ten_times_the_mse(colour, vgg):
    stego = underpaint.hide(
        colour, np.random.default_rng(0).bytes(7000), password=None, method="chat-gan"
    )
    x, s = (
        torch.tensor(np.asarray(p)).permute(2, 0, 1)[None].float() for p in (colour, stego.image)
    )
    assert vgg(x, x) == 0
    assert 2 < vgg(x, s) / (x - s).square().mean() < 50


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"method": "afhs-gan", "generator_attention": [2]},
        {"method": "hidden", "patch": 8, "truncation": 255},
        {"attention": "gsop", "generator_attention": [1]},
    ],
    ids=lambda keys: next(iter(keys.values()), "chat-gan"),
)
def test_the_exported_graph_is_the_trained_network(examples, colour, rng, keys):
    trainer = trainer_for(replace(TINY, **keys), examples, 5)
    exported = to_onnx(finished(trainer).generator, cover=3, bits=TINY.depth)
    assert b".py" not in exported
    for height, width in ((37, 50), (64, 3)):
        cover = colour[:height, :width].transpose(2, 0, 1)[None].astype(np.float32)
        bits = rng.choice(np.float32([-1, 1]), (1, TINY.depth, height, width))
        expected = trainer.coders.generator.eval()(torch.tensor(cover), torch.tensor(bits)).detach()
        np.testing.assert_allclose(
            Graph(exported, Path()).run(3, cover=cover, bits=bits), expected, atol=1e-3
        )


def test_polishing_saves_the_vgg_loss_for_the_end(examples, vgg):
    plain = replace(TINY, steps=3, polish_steps=3, rounding=False)
    runs = [trainer_for(recipe, examples) for recipe in (plain, replace(plain, vgg_weight=50))]
    for step in range(plain.all_steps):
        for run in runs:
            run.step()
        same = torch.equal(*map(learned, runs))
        assert same == (step < plain.steps)


def test_ut_gan_learns_its_payload_and_prices_changes(run, examples, rng):
    Path("ut.toml").write_text(
        'base = "fast-ut-gan"\nsteps = 120\nbatch = 4\ncrop = 32\nlearning_rate = 0.02'
    )
    assert (
        b"does not need it" in run("train", "ut.toml", examples / "photos", "-o", "ut.model").stderr
    )
    assert Model("ut.model").card.measured["curve"]["psnr"][-1] == pytest.approx(58.5, abs=2)
    run("hide", "cover.png", "--model", "ut.model", input=(data := rng.bytes(900)))
    assert run("reveal", "cover-1.png").stdout == data
    assert run("reveal", "cover-1.png", "--model", "ut.model").stdout == data
