import subprocess
import sys

import numpy as np
import pytest
import reedsolo
from hypothesis import given
from hypothesis import strategies as st

from underpaint.codes import reed_solomon, repeated_block


def test_the_papers_parity_bytes():
    assert reed_solomon.encode(b"Hello, world!", 4) == b"Hello, world!\xc4\x66\x18\xb7"


def test_the_papers_repair():
    assert reed_solomon.decode(b"Lello, world)\xc4\x66\x18\xb7", 4) == b"Hello, world!"


@given(st.binary(min_size=1, max_size=220), st.integers(1, 35))
def test_encoding_agrees_with_reedsolo(data, parity):
    assert reed_solomon.encode(data, parity) == reedsolo.RSCodec(parity).encode(data)


@given(st.binary(max_size=220), st.integers(1, 35), st.randoms(use_true_random=False))
def test_errors_and_erasures_up_to_the_limit_are_repaired(data, parity, random):
    block = bytearray(reed_solomon.encode(data, parity))
    erased = random.randint(0, parity)
    places = random.sample(range(len(block)), erased + (parity - erased) // 2)
    for place in places:
        block[place] ^= random.randint(1, 255)
    assert reed_solomon.decode(bytes(block), parity, places[:erased]) == data


def test_noise_is_not_decoded(rng):
    assert [reed_solomon.decode(rng.bytes(60), 20) for _ in range(50)] == [None] * 50


def test_a_block_cannot_pass_255_bytes():
    with pytest.raises(ValueError, match="256 bytes"):
        reed_solomon.encode(bytes(252), 4)


def test_repeated_blocks_outvote_errors(rng):
    bits = repeated_block.encode(b"Hello, world!", 20_001)
    noisy = bits ^ (rng.random(len(bits)) < 0.02).astype(np.uint8)
    assert repeated_block.decode(noisy, 13) == b"Hello, world!"


def test_the_papers_scheme_runs_through_a_photo(examples, tmp_path):
    command = [sys.executable, examples / "paper_scheme.py", tmp_path / "out.png"]
    assert subprocess.check_output(command, text=True).endswith("b'Hello, world!'\n")
