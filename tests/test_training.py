import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import underpaint
from underpaint.lab.chat_gan import Generator
from underpaint.lab.data import Photos
from underpaint.lab.export import finished, to_onnx
from underpaint.lab.recipe import BUILT_IN, Recipe, read_recipe
from underpaint.lab.trainer import Trainer
from underpaint.lab.training import train
from underpaint.lab.vgg import VggLoss
from underpaint.models.model import shipped_models
from underpaint.models.runtime import Graph
from underpaint.progress import silent

TINY = replace(read_recipe("fast"), steps=8, batch=2, crop=16)


def trainer_for(recipe, examples):
    return Trainer(recipe, Photos([examples / "photos"], recipe, silent), torch.device("cpu"))


@pytest.fixture(scope="module")
def vgg():
    try:
        return VggLoss()
    except underpaint.FileError as error:
        pytest.skip(str(error))


def test_a_trained_model_works_and_is_a_key(run, examples):
    shutil.copytree(examples / "photos", "photos")
    Path("photos/broken.jpg").write_text("not a photo")
    Path("mine.toml").write_text(
        'base = "fast"\nsteps = 300\ndepth = 1\ncrop = 16\ntarget_psnr = 43'
    )
    trained = run("train", "mine.toml", "photos", "-o", "mine.model", "--json")
    assert b"broken.jpg" in trained.stderr
    assert json.loads(trained.stdout)["measured"]["parameters"] == 62_431
    assert not Path("mine.model.checkpoint").exists()

    run("hide", "cover.png", "--text", "by my own model", "--model", "mine.model", "-o", "out.png")
    assert run("reveal", "out.png", "--model", "mine.model").stdout == b"by my own model"
    run("reveal", "out.png", status=3)
    run("hide", "photos/camera.png", "--model", "mine.model", status=2)


def test_a_resumed_run_equals_a_whole_one(examples, tmp_path):
    recipe, photos = (
        replace(TINY, adversarial_weight=1, discriminator_steps=1),
        [examples / "photos"],
    )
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


def test_the_seed_decides_the_run(examples):
    first, again, other = (trainer_for(replace(TINY, seed=s), examples).step() for s in (1, 1, 2))
    assert first == again != other


def test_teaching_brings_the_phase_networks_to_the_lattice(examples):
    recipe = replace(read_recipe("fast-phase"), crop=16, steps=150, teaching_share=0.95)
    trainer = trainer_for(recipe, examples)
    psnr, accuracy = [trainer.step() for _ in range(recipe.steps)][-1]
    assert psnr > 44
    assert accuracy > 0.95


def test_the_papers_recipe_follows_algorithm_one(examples, vgg):
    trainer = trainer_for(replace(read_recipe("paper"), batch=2, crop=32), examples)
    trainer.step()
    for optimiser, steps in ((trainer.discriminator_optimiser, 5), (*trainer.optimisers, 1)):
        assert {state["step"].item() for state in optimiser.state.values()} == {steps}
    largest = max(weights.abs().max().item() for weights in trainer.discriminator.parameters())
    assert largest == pytest.approx(0.01)
    assert trainer.discriminator.high_pass.min() == -1


def test_the_vgg_loss_is_about_ten_times_the_mse(colour, vgg):
    stego = underpaint.hide(
        colour, np.random.default_rng(0).bytes(7000), password=None, method="chat-gan"
    )
    x, s = (
        torch.tensor(np.asarray(p)).permute(2, 0, 1)[None].float() for p in (colour, stego.image)
    )
    assert vgg(x, x) == 0
    assert 2 < vgg(x, s) / (x - s).square().mean() < 50


@pytest.mark.parametrize("base", ["fast", "fast-phase"])
def test_the_exported_graph_is_the_trained_network(examples, colour, rng, base):
    recipe = replace(read_recipe(base), crop=16)
    trainer = trainer_for(recipe, examples)
    for _ in range(5):
        trainer.step()
    blank = Generator(3, recipe.depth, recipe.truncation, recipe.phase)
    exported = to_onnx(finished(trainer.generator, blank), cover=3, bits=recipe.depth)
    assert b"chat_gan.py" not in exported
    cover = colour[:37, :50].transpose(2, 0, 1)[None].astype(np.float32)
    bits = rng.choice(np.float32([-1, 1]), (1, recipe.depth, 37, 50))
    expected = trainer.generator.eval()(torch.tensor(cover), torch.tensor(bits)).detach()
    np.testing.assert_allclose(
        Graph(exported, Path()).run(3, cover=cover, bits=bits), expected, atol=1e-3
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stesp = 3", "'stesp'; did you mean 'steps'"),
        ("depth = 1.5", "'depth' must be a whole number"),
        ("depth = 0", "'depth' must be from 1 to 16"),
        ("learning_rate = nan", "'learning_rate' must be at least 0"),
        ('method = "gan"', "'method' must be 'chat-gan' or"),
        ('base = "slow"', "'base' must be one of"),
        ("depth = ", "not TOML"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(tmp_path, text, cause):
    (tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(underpaint.UsageError, match=re.escape(cause)):
        read_recipe(tmp_path / "recipe.toml")


def test_the_defaults_are_the_papers():
    assert read_recipe("paper") == Recipe()


def test_each_shipped_model_was_made_by_its_recipe():
    recipes = (BUILT_IN["fast"].parent / "shipped").glob("*.toml")
    expected = {path.stem: read_recipe(path) for path in recipes}
    assert {model.name: Recipe(**model.card.recipe) for model in shipped_models()} == expected


def test_polishing_saves_the_vgg_loss_for_the_end(examples, vgg):
    plain = replace(TINY, steps=3, polish_steps=3, rounding=False)
    runs = [trainer_for(recipe, examples) for recipe in (plain, replace(plain, vgg_weight=50))]
    for step in range(plain.all_steps):
        for run in runs:
            run.step()
        same = torch.equal(*(run.generator.net.last.weight for run in runs))
        assert same == (step < plain.steps)
