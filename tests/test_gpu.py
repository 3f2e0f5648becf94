from dataclasses import replace

import numpy as np
import pytest
import torch

import underpaint
from underpaint.lab.networks.blocks import PixelConv
from underpaint.lab.recipe import NOISES, read_recipe
from underpaint.lab.training.data import Photos
from underpaint.lab.training.team import Team
from underpaint.lab.training.trainer import Trainer
from underpaint.models import runtime
from underpaint.progress import silent

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")

# Adam in single precision, so that two processors stay close.
RECIPE = replace(
    read_recipe("fast"),
    steps=40,
    depth=1,
    optimiser="adam",
    learning_rate=1e-3,
    bfloat16=False,
    rounding=False,
    frozen_share=0.5,
)


def trained(recipe, examples, device, steps=None, state=None):
    photos = Photos([examples / "photos"], recipe, silent)
    trainer = Trainer(recipe, photos, Team(torch.device(device)))
    if state:
        trainer.restore(state)
    while trainer.steps_done < (steps or recipe.steps):
        trainer.step()
    return trainer


def assert_alike(first, second):
    for name, tolerance in (("psnr", 0.3), ("accuracy", 0.01)):
        ours, theirs = (trainer.history.curve()[name] for trainer in (first, second))
        assert ours == pytest.approx(theirs, abs=tolerance)


@pytest.mark.parametrize(
    "keys",
    [
        {"adversarial_weight": 1, "discriminator_steps": 2},
        {"method": "afhs-gan", "low_frequency_weight": 1, "optimiser": "muon"},
        {"noise": NOISES, "frozen_share": 0},
    ],
)
def test_recorded_steps_follow_those_of_the_cpu(examples, keys):
    recipe = replace(RECIPE, **keys)
    assert_alike(trained(recipe, examples, "cuda"), trained(recipe, examples, "cpu"))


def test_a_run_begun_on_the_cpu_resumes_on_the_gpu(examples):
    state = trained(RECIPE, examples, "cpu", steps=10).state()
    assert_alike(trained(RECIPE, examples, "cuda", state=state), trained(RECIPE, examples, "cpu"))


@pytest.mark.parametrize("method", ["chat-gan", "chat-gan-phase", "afhs-gan"])
@pytest.mark.parametrize("sender_has_gpu", [True, False])
def test_a_photo_opens_on_the_other_processor(colour, rng, monkeypatch, method, sender_has_gpu):
    if not runtime.has_gpu():
        pytest.skip("onnxruntime-gpu is not installed")
    cover = np.pad(colour, ((0, 1400), (0, 1400), (0, 0)), "symmetric")
    data = rng.bytes(underpaint.capacity(cover, method=method).bytes * 3 // 4)
    monkeypatch.setattr(runtime, "has_gpu", lambda: sender_has_gpu)
    stego = underpaint.hide(cover, data, password=None, method=method)
    monkeypatch.setattr(runtime, "has_gpu", lambda: not sender_has_gpu)
    assert underpaint.reveal(stego).data == data


def test_pixels_are_read_in_single_precision():
    conv, pixels = PixelConv(3), 255 * torch.rand(16, 3, 64, 64)
    expected = conv(pixels)
    conv.to("cuda", memory_format=torch.channels_last)
    assert (conv(pixels.cuda()).cpu() - expected).abs().max() < 1e-5
