import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, sparse, stats

from underpaint.codes import ldpc, rates
from underpaint.codes.graph import COLUMNS, MAX_DATA, MIN_DATA, graph


def gaussian_agreements(capacity, count, rng):
    """LLRs of the Gaussian channel with that capacity, signed so that positive is right."""

    def capacity_at(mean):
        density = stats.norm(mean, np.sqrt(2 * mean)).pdf
        loss = integrate.quad(lambda x: density(x) * np.logaddexp(0, -x), -40, 80, points=[0])[0]
        return 1 - loss / np.log(2)

    mean = optimize.brentq(lambda mean: capacity_at(mean) - capacity, 0.02, 30)
    return ldpc.quantise(rng.normal(mean, np.sqrt(2 * mean), count))


@settings(max_examples=15)
@given(st.integers(MIN_DATA, MAX_DATA), st.integers(8, 40))
def test_blocks_satisfy_the_parity_check_matrix_written_out(data, lanes):
    code = graph(data, lanes)
    matrix = sparse.lil_array(((COLUMNS - data) * lanes, COLUMNS * lanes), dtype=int)
    for row in range(COLUMNS - data):
        for edge in range(code.starts[row], code.starts[row + 1]):
            z = np.arange(1 if edge == code.starts[1] - 1 else 0, lanes)
            matrix[
                row * lanes + z, code.columns[edge] * lanes + (z + code.shifts[edge]) % lanes
            ] = 1
    bits = np.random.default_rng(data).integers(2, size=(data, lanes), dtype=np.uint8)
    block = code.encode(bits.reshape(-1, 1)).reshape(COLUMNS, lanes)
    assert np.array_equal(block[:data], bits)
    assert not (matrix @ block.ravel() % 2).any()


@settings(max_examples=25)
@given(st.integers(ldpc.MIN_SLOTS, 600_000), st.floats(0, 1))
def test_any_size_that_has_a_code_comes_back(slots, share):
    size = max(1, int(share * ldpc.most_bytes(slots)))
    code, data = ldpc.Code(b"key", size, slots), np.random.default_rng(slots).bytes(size)
    assert code.decode(20 * ldpc.signs(code.encode(data))) == data


@pytest.mark.parametrize(
    ("capacity", "share"), [(0.05, 0.6), (0.3, 0.85), (0.5, 0.91), (0.9, 0.95)]
)
def test_the_chosen_rate_decodes_and_is_near_shannons_limit(capacity, share, rng):
    slots = 2 * ldpc.BLOCK_SLOTS
    size = rates.sure_bytes(gaussian_agreements(capacity, slots, rng), slots, doubt=0)
    assert share * capacity < 8 * size / slots < capacity
    code, data = ldpc.Code(b"key", size, slots), rng.bytes(size)
    fresh = gaussian_agreements(capacity, slots, rng)
    assert code.decode(fresh * ldpc.signs(code.encode(data))) == data


def test_nothing_decodes_above_the_limit(rng):
    code = ldpc.Code(b"key", 2200, 32_000)
    llrs = gaussian_agreements(0.5, 32_000, rng) * ldpc.signs(code.encode(rng.bytes(2200)))
    assert code.decode(llrs) is None


def test_no_evidence_gives_no_data():
    assert ldpc.Code(b"key", 100, 4096).decode(np.zeros(4096, np.int8)) is None


def test_a_run_of_certain_but_wrong_bits_is_overcome(rng):
    code, data = ldpc.Code(b"key", 60_000, 600_000), rng.bytes(60_000)
    llrs = 127 * ldpc.signs(code.encode(data))
    llrs[1000:25_000] = 127
    assert code.decode(llrs) == data


@pytest.mark.parametrize(("erased", "comes_back"), [(0.17, True), (0.21, False)])
def test_erasures_alone_need_no_propagation(erased, comes_back, rng, monkeypatch):
    """At a rate of 0.8, over nine blocks, so that they fill more than one packed byte."""
    slots = 9 * ldpc.BLOCK_SLOTS
    code, data = ldpc.Code(b"key", slots // 10, slots), rng.bytes(slots // 10)
    monkeypatch.setattr(ldpc.Code, "_propagated", lambda *_: None)
    llrs = 48 * ldpc.signs(code.encode(data)) * (rng.random(slots) > erased)
    assert code.decode(llrs) == (data if comes_back else None)


def test_one_wrong_bit_among_erasures_is_not_passed_on(rng):
    code, data = ldpc.Code(b"key", 200, 4096), rng.bytes(200)
    for wrong in rng.integers(code.slots, size=30):
        llrs = 48 * ldpc.signs(code.encode(data)) * (rng.random(code.slots) > 0.2)
        llrs[wrong] *= -1
        assert code.decode(llrs) == data


def test_even_zeros_look_random_in_the_slots():
    assert ldpc.Code(b"key", 100, 100_000).encode(bytes(100)).mean() == pytest.approx(0.5, abs=0.01)


def test_overconfident_llrs_are_scaled_back(rng):
    assert rates.best_scale(2 * gaussian_agreements(0.2, 100_000, rng)) == 0.5


def test_the_decoder_does_not_stop_a_bit_short(rng, monkeypatch):
    """Erasures and confident errors make bits turn in the very pass that finds every check met."""
    monkeypatch.setattr(ldpc, "_are_firm", lambda _: False)
    code = ldpc.Code(b"key", 130, 2048)
    for _ in range(300):
        data = rng.bytes(code.size)
        agreements = rng.normal(14, 3.5, code.slots) * (rng.random(code.slots) > 0.3)
        agreements[rng.integers(code.slots, size=16)] = -15
        assert code.decode(ldpc.quantise(agreements) * ldpc.signs(code.encode(data))) == data
