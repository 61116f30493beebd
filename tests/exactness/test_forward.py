"""The kernels' forward probabilities equal those of the dense HMM."""

from dataclasses import replace

import numpy as np
import pytest

from argsample.kernels.witness import Witness
from tests.exactness.dense import DensePass, base_history
from tests.exactness.models import grid_of, model_of, prior_arg, simulated, sites_of

SPAN = (10, 110)
INTENSITY = (300.0, 1.0)


def tiny_model(rng, levels, ages, recombination=1.5e-5, mutation=1e-5, calls=(-127, 127), **site_fields):
    positions = np.sort(rng.choice(np.arange(*SPAN), 5, replace=False))
    sites = sites_of(positions, rng.choice(calls, (5, len(ages))), len(ages), **site_fields)
    return model_of(grid_of(levels), ages, SPAN, recombination, mutation, sites)


def compare(model, arg, base, seed, pinned=False, twin_model=None, threads=slice(None)):
    """Checks the threads of a level. Returns how many were checked, and how many of those died."""
    passes = Witness(model, arg, seed, pinned, pinned).watch(base, INTENSITY)
    changes, dense = base_history(model, arg, base), DensePass(twin_model or model, base)
    assert len(passes) == 1 + max(max(change.nodes) for change in changes)
    checked = died = 0
    for number, witnessed in list(enumerate(passes))[threads]:
        if witnessed is None:
            continue
        rows, mass = dense.run(changes, number, witnessed, pinned)
        np.testing.assert_allclose([sums for *_, sums in witnessed.candidates], rows, rtol=3e-4, atol=1e-12)
        checked, died = checked + 1, died + (mass is None)
        if mass is not None:
            compare_tables(witnessed.table, {dense.state(tree): p for tree, p in mass.items()}, dense.nodes)
    return np.array([checked, died])


def compare_tables(table, states, nodes):
    expected = [
        sum(p for (k, clade), p in states.items() if k == level and (number is None or clade & nodes[number]))
        for level, number in table
    ]
    found = np.array(list(table.values()))
    np.testing.assert_allclose(found / found.sum(), np.divide(expected, sum(states.values())), 3e-4, 1e-12)


CASES = {
    "plain": {"ages": [0] * 5},
    "two samples": {"ages": [0, 0]},
    "recurrent mutation": {"ages": [0] * 5, "rate": 3e-4, "odds": [1, 9, 0.1, 3, 0.5]},
    "maps": {"ages": [0] * 4, "recombination": [4e-5, 1e-6, 1e-5], "mutation": [0, 3e-5]},
    "ancient": {"ages": [0, 150, 0, 700, 1400], "rate": 1e-4, "odds": 4},
    "all ancient": {"ages": [500, 600, 1200], "rate": 1e-4},
    "weak calls": {"ages": [0] * 4, "calls": (-127, -13, -6, 0, 3, 13), "rate": 1e-4},
}


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_sampled_and_ancestral_chromosomes(case, pinned):
    rng, counts = np.random.default_rng([1, pinned]), np.zeros((5, 2))
    for seed in range(100):
        model = tiny_model(rng, 5, **CASES[case])
        arg = prior_arg(model, rng)
        for base in np.flatnonzero(counts[:, 0] < 6).tolist():
            counts[base] += compare(model, arg, base, seed, pinned)
        if counts[:, 0].min() >= 6:
            break
    assert counts[:, 0].min() >= 6
    assert counts[:, 1].any()


@pytest.mark.parametrize(("levels", "base"), [(16, 0), (17, 0), (18, 1), (32, 0), (33, 0), (35, 2), (64, 0)])
def test_each_row_length(levels, base):
    rng = np.random.default_rng(levels)
    model = tiny_model(rng, levels, [0, 0, 400][: 2 if levels == 64 else 3], recombination=6e-6, rate=1e-5)
    assert any(compare(model, prior_arg(model, rng), base, seed, threads=slice(2))[0] for seed in range(20))


@pytest.mark.parametrize("base", [0, 1])
def test_columns_past_the_first_word_of_bits(base):
    grid = replace(grid_of(4), hazards=np.array([0.001, 0.1, 1]))
    model, arg = simulated(model_of(grid, [0] * 72, SPAN, 2e-7, 1e-6), np.random.default_rng(3))
    assert compare(model, arg, base, 0, pinned=True, threads=slice(65, 66))[0] == 1


def test_a_hazard_wrong_by_one_percent_is_noticed():
    rng = np.random.default_rng(2)
    model = tiny_model(rng, 5, [0] * 4, calls=(0,))
    wrong = replace(model, grid=replace(model.grid, hazards=model.grid.hazards * 1.01))
    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        compare(model, prior_arg(model, rng), 0, 0, twin_model=wrong)
