import re
from dataclasses import fields
from pathlib import Path

import pytest

import underpaint
from underpaint.lab.recipe import BUILT_IN, FOLDER, NOISES, Recipe, read_recipe
from underpaint.lab.training import noise, train
from underpaint.models.model import shipped_cost_model, shipped_models, shipped_robust_model

PARTS = """
from torch import nn

def Narrow(width):
    return nn.Conv2d(width, 7, 1)

def Judge(channels):
    return nn.Flatten()
"""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stesp = 3", "'stesp'; did you mean 'steps'"),
        ("depth = 1.5", "'depth' must be a whole number"),
        ("depth = 0", "'depth' must be from 1 to 16"),
        ("learning_rate = nan", "'learning_rate' must be at least 0"),
        ("image_weight = inf", "'image_weight' must be at least 0, and finite"),
        ('method = "gan"', "'method' must be one of 'chat-gan-phase', 'ut-gan', 'robust', "),
        ('attention = "cbam"', "'attention' must be one of 'own', 'none', "),
        ("attention = false", "'attention' must be text"),
        ('discriminator = "xu"', "'discriminator' must be one of"),
        ("generator_attention = [0]", "'generator_attention' must be 'all' or a list"),
        ("extractor_attention = [4]", "'extractor_attention' must be blocks from 1 to 3"),
        ('noise = "blur"', "'noise' must be a list drawn from"),
        ('base = "fast"\ndiscriminator = "srnet"', "'adversarial_weight' must be above 0"),
        ('method = "abdh"\ngenerator_attention = [1]', "'attention' must be a module when"),
        ('base = "fast-phase"\nvgg_weight = 1', "'vgg_weight' must be 0 for chat-gan-phase"),
        ("patch_bits = 9", "'patch_bits' must be 0 except for hidden"),
        ('method = "hidden"\npatch_bits = 257', "'patch_bits' must be at most"),
        ('method = "hidden"\ncrop = 40', "'crop' must be a multiple of 'patch'"),
        ('base = "slow"', "'base' must be one of"),
        ('base = "recipe.toml"', "'base' must be a recipe that does not lead back"),
        ("depth = ", "not TOML"),
        ('attention = "absent.py:Gate"', "cannot load the recipe's 'attention'"),
        ('attention = "parts.py:Absent"', "cannot load the recipe's 'attention'"),
        ('attention = "parts.py:Narrow"', "cannot run the recipe's 'attention'"),
        ('discriminator = "parts.py:Judge"', "'discriminator': ValueError: the discriminator gave"),
        ('method = "parts.py"', "'method' must be a file that defines a Generator"),
    ],
)
def test_a_mistake_is_named_before_any_photo_is_read(tmp_path, text, cause):
    (tmp_path / "recipe.toml").write_text(text)
    (tmp_path / "parts.py").write_text(PARTS)
    with pytest.raises(underpaint.UsageError, match=re.escape(cause)):
        train(tmp_path / "recipe.toml", [tmp_path / "no photos"], tmp_path / "out.model")


def test_a_recipe_may_start_from_a_file_beside_it(tmp_path):
    (tmp_path / "first.toml").write_text('base = "fast"\ndepth = 2\nseed = 4')
    (tmp_path / "second.toml").write_text('base = "first.toml"\nseed = 5')
    recipe = read_recipe(tmp_path / "second.toml")
    assert (recipe.optimiser, recipe.depth, recipe.seed) == ("muon", 2, 5)


def test_the_defaults_are_the_papers():
    assert read_recipe("paper") == Recipe()


def test_every_noise_has_its_layer():
    assert tuple(noise.LAYERS) == NOISES


def test_each_shipped_model_was_made_by_its_recipe():
    expected = {path.stem: read_recipe(path) for path in (FOLDER / "shipped").glob("*.toml")}
    models = [*shipped_models(), shipped_cost_model(), shipped_robust_model()]
    assert {model.name: Recipe(**model.card.recipe) for model in models} == expected


def test_the_manual_has_every_key_and_recipe():
    manual = (Path(__file__).parents[1] / "docs/training.md").read_text()
    names = [*(key.name for key in fields(Recipe)), *BUILT_IN]
    assert [name for name in names if f"`{name}`" not in manual] == []
