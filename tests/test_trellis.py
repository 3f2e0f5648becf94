from itertools import product

import conseal
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from underpaint.codes import simulator, trits
from underpaint.codes.trellis import DEAREST, WET, Trellis, standard
from underpaint.embedding.costs import hill
from underpaint.embedding.syndrome.adaptive import trellis_for


def matrix(code, samples, rows):
    """H, written out."""
    ends = [(row + 1 + code.lead) * samples // (rows + code.lead) for row in range(rows)]
    full = np.zeros((rows + code.columns.shape[1], samples), int)
    for sample in range(samples):
        top = sum(end <= sample for end in ends)
        full[top : top + code.columns.shape[1], sample] = code.columns[sample % len(code.columns)]
    return full[:rows]


def digits(text):
    return np.uint8([*map(int, text)])


def test_the_example_in_the_paper():
    code, cover, message = (
        Trellis(2, np.uint8([[1, 1], [0, 1]])),
        digits("10110001"),
        digits("0111"),
    )
    assert (code.syndrome(digits("00111001"), 4) == message).all()
    changes = code.changes(cover, np.ones((8, 1), np.uint16), message)
    assert changes.sum() == 2
    assert (code.syndrome(cover ^ changes, 4) == message).all()


@given(st.sampled_from([2, 3]), st.integers(1, 7), st.integers(0, 2), st.integers(0, 10_000))
def test_it_finds_the_cheapest_change_or_that_there_is_none(base, height, lead, seed):
    rng = np.random.default_rng(seed)
    samples = 12 if base == 2 else 8
    rows = rng.integers(1, samples - lead + 1)
    code = Trellis(base, rng.integers(base, size=(5, height), dtype=np.uint8), lead)
    cover, message = (rng.integers(base, size=n, dtype=np.uint8) for n in (samples, rows))
    prices = rng.integers(1, DEAREST // 2, (samples, base - 1), np.uint16)
    prices[rng.random(prices.shape) < 0.2] = WET
    costs = np.pad(np.where(prices == WET, np.inf, prices), ((0, 0), (1, 0)))
    every = np.array(list(product(range(base), repeat=samples)))
    right = ((cover + every) @ matrix(code, samples, rows).T % base == message).all(1)
    best = costs[np.arange(samples), every[right]].sum(1).min(initial=np.inf)

    changes = code.changes(cover, prices, message)
    if best == np.inf:
        assert changes is None
    else:
        assert costs[np.arange(samples), changes].sum() == best
        assert (code.syndrome((cover + changes) % base, rows) == message).all()


@pytest.mark.parametrize("base", [2, 3])
@pytest.mark.parametrize("rate", [0.03, 0.2, 0.4])
def test_it_is_within_a_tenth_of_the_bound_with_wet_samples(base, rate, grey, rng):
    costs = (
        rng.permutation(hill.costs(grey).ravel())[:30_000, None].repeat(base - 1, 1).astype(float)
    )
    costs[rng.random(len(costs)) < 0.2] = np.inf
    prices = np.where(costs < np.inf, (300 * costs).clip(1, DEAREST), WET).astype(np.uint16)
    cover, message = (
        rng.integers(base, size=int(n * len(costs)), dtype=np.uint8) for n in (1, rate)
    )
    code = standard(2, 11) if base == 2 else trellis_for(len(cover), len(message))
    changes = code.changes(cover, prices, message)
    assert (code.syndrome((cover + changes) % base, len(message)) == message).all()
    share = len(message) * np.log2(base) / simulator.most_bits(costs, costs[changes > 0, 0].sum())
    assert 0.9 < share < 1


def test_the_dearest_prices_cannot_overflow(rng):
    cover, message = (rng.integers(3, size=n, dtype=np.uint8) for n in (5000, 4990))
    changes = standard(3, 7).changes(cover, np.full((5000, 2), DEAREST, np.uint16), message)
    assert (standard(3, 7).syndrome((cover + changes) % 3, 4990) == message).all()


def test_the_simulator_agrees_with_conseal(grey, rng):
    costs = np.stack(conseal.hill.compute_cost_adjusted(grey), axis=-1).astype(float)
    theirs, _ = conseal.simulate._ternary.probability(
        (costs[..., 0], costs[..., 1]), 0.4, grey.size
    )
    ours = simulator.optimal_chances(costs, 0.4 * grey.size)
    assert simulator.entropy(ours).mean() == pytest.approx(0.4, abs=1e-3)
    assert np.abs(ours - np.stack(theirs, axis=-1)).max() < 2e-3
    changes = simulator.simulate(costs, 0.4 * grey.size, rng)
    assert [(changes == 1).mean(), (changes == -1).mean()] == pytest.approx(ours.mean((0, 1)), 0.1)


@given(st.binary(max_size=99))
def test_bytes_as_trits(data):
    found = trits.from_bytes(data)
    assert len(found) == trits.count(len(data))
    assert found.max(initial=0) < 3
    assert trits.room(len(found)) >= len(data)
    assert trits.to_bytes(found, len(data)) == data


def test_passing_over_dear_samples_never_loses_a_solution(rng):
    """Only the start is cheap, so the later rows need the others."""
    prices = np.where(np.arange(20_000) < 19_000, 999, 1).astype(np.uint16)[::-1, None]
    cover, message = (rng.integers(2, size=n, dtype=np.uint8) for n in (20_000, 18))
    changes = standard(2, 5).changes(cover, prices, message)
    assert (standard(2, 5).syndrome(cover ^ changes, 18) == message).all()
