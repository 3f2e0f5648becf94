"""Stored photos keep opening."""

import hashlib
import json
from pathlib import Path

import pytest

import underpaint
from underpaint.models.model import shipped_models

SAMPLES = Path(__file__).parent / "samples"
INDEX = json.loads((SAMPLES / "index.json").read_text())


@pytest.mark.parametrize("file", INDEX)
def test_a_sample_has_its_outcome(file):
    sample = INDEX[file]
    if "error" in sample:
        with pytest.raises(getattr(underpaint, sample["error"])):
            underpaint.reveal(SAMPLES / file, password=sample["password"])
    else:
        key = "identity" in sample and underpaint.Identity(bytes.fromhex(sample["identity"]))
        message = underpaint.reveal(
            SAMPLES / file, password=sample["password"], identity=key or None
        )
        assert message.name == sample["name"]
        assert hashlib.sha256(message.data).hexdigest() == sample["sha256"]


def test_an_album_opens_by_its_spare():
    assert underpaint.reveal_album(SAMPLES.glob("album-*")).data == b"in three parts"


def test_every_method_and_shipped_model_has_a_sample():
    assert all(any(file.startswith(m.name) for file in INDEX) for m in underpaint.methods())
    assert {f"{model.name}.png" for model in shipped_models()} <= set(INDEX)
