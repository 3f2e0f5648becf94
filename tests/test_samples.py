"""Stored photos keep opening."""

import hashlib
import json
import re
from functools import partial
from pathlib import Path

import pytest

import underpaint
from underpaint.models.model import Model, shipped_models

SAMPLES = Path(__file__).parent / "samples"
INDEX = json.loads((SAMPLES / "index.json").read_text())


@pytest.mark.parametrize("file", INDEX)
def test_a_sample_has_its_outcome(file):
    sample = INDEX[file]
    keys = {key: SAMPLES / sample[key] for key in ("identity", "model") if key in sample}
    revealed = partial(underpaint.reveal, SAMPLES / file, password=sample["password"], **keys)
    if "error" in sample:
        with pytest.raises(getattr(underpaint, sample["error"]), match=sample.get("cause")):
            revealed()
    else:
        message = revealed()
        assert message.name == sample["name"]
        assert hashlib.sha256(message.data).hexdigest() == sample["sha256"]


def test_an_album_opens_by_its_spare():
    assert underpaint.reveal_album(SAMPLES.glob("album-*")).data == b"in three parts"


def test_every_method_and_shipped_model_has_a_sample():
    assert all(any(file.startswith(m.name) for file in INDEX) for m in underpaint.methods())
    assert {f"{model.name}.png" for model in shipped_models()} <= set(INDEX)


def test_the_extractors_are_those_that_the_format_fixes():
    page = (Path(__file__).parents[1] / "docs/format.md").read_text()
    listed = dict(re.findall(r"`([a-z-]+-(?:colour|grey)[-\d]*)` \| `([0-9a-f]{8})`", page))
    assert listed == {model.name: model.fingerprint[:4].hex() for model in shipped_models()}


@pytest.mark.parametrize("kind", ["colour", "grey"])
def test_a_phase_models_sample_needs_its_extractor(kind, monkeypatch):
    monkeypatch.delattr(Model, "estimates")
    with pytest.raises(AttributeError, match="estimates"):
        underpaint.reveal(SAMPLES / f"chat-gan-phase-{kind}.png")
