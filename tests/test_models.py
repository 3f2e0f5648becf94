import json
import zipfile

import pytest

import underpaint
from underpaint.models import runtime
from underpaint.models.model import shipped_models


@pytest.mark.parametrize("channels", [1, 3])
def test_chat_gans_models_span_37_to_51_db(channels):
    cards = [model.card for model in shipped_models()]
    levels = [card.psnr for card in cards if (card.method, card.channels) == ("chat-gan", channels)]
    assert max(levels) > 50.5
    assert min(levels) < 37.6


def test_afhs_gan_ships_three_depths():
    assert {m.card.depth for m in shipped_models() if m.card.method == "afhs-gan"} == {2, 5, 8}


def test_the_header_can_tell_the_shipped_models_apart():
    assert len({model.fingerprint[:4] for model in shipped_models()}) == len(shipped_models())


def card_with(**fields):
    return lambda card: json.dumps(json.loads(card) | fields)


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("card.json", card_with(format=2), "newer Underpaint"),
        ("card.json", card_with(depth="3"), "'depth'"),
        ("card.json", card_with(depth=5), "not a usable model"),
        ("card.json", card_with(method="chat-gan-phase"), "not the lattice's"),
        ("card.json", lambda _: b"\xff", "not a usable model"),
        ("generator.onnx", lambda graph: graph[:999], "not a usable model"),
        ("extractor.onnx", lambda graph: graph + b"\0", "not the one that its card names"),
    ],
)
def test_a_broken_model_is_refused(colour, tmp_path, member, change, cause):
    [model] = (model for model in shipped_models() if model.name == "chat-gan-colour-51")
    with zipfile.ZipFile(model.path) as good, zipfile.ZipFile(tmp_path / "bad.model", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, change(good.read(name)) if name == member else good.read(name))
    with pytest.raises(underpaint.FileError, match=cause):
        underpaint.hide(colour, b"x", password=None, model=tmp_path / "bad.model")


@pytest.mark.parametrize(
    ("name", "starts"), [("chat-gan-colour-46", True), ("chat-gan-phase-colour", False)]
)
def test_a_photo_made_in_a_gpus_batches_opens_without(
    colour, rng, monkeypatch, capsys, name, starts
):
    """The CPU stands in for a GPU, or for one that complains and does not start."""
    [model] = (model.path for model in shipped_models() if model.name == name)
    asked, session = [], runtime.Graph._session

    def stand_in(graph, providers):
        if len(providers) > 1:
            asked.append(providers[0])
            print("CUDA has something to say")
            if not starts:
                raise RuntimeError
        return session(graph, providers[-1:])

    with monkeypatch.context() as patch:
        for key, value in (("has_gpu", lambda: True), ("GPU_BATCH", 5), ("GPU_JOB", 10)):
            patch.setattr(runtime, key, value)
        patch.setattr(runtime.Graph, "_session", stand_in)
        stego = underpaint.hide(colour, data := rng.bytes(9000), password=None, model=model)
    assert [(name, options["use_tf32"]) for name, options in asked] == [
        ("CUDAExecutionProvider", 0)
    ] * 2
    assert not capsys.readouterr().out
    assert underpaint.reveal(stego, model=model).data == data
