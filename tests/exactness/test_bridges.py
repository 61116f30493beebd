"""Bridges reach the wanted tree, by a bounded number of lawful events."""

from itertools import count
from unittest.mock import patch

import msprime
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from argsample.kernels.check import first_fault
from argsample.mcmc import bridges
from argsample.model.simulate import first_tree
from tests.exactness import twins
from tests.exactness.models import SIZE, blocks_of, grid_of, model_of, prior_arg
from tests.exactness.strategies import SPAN, examples, grids_and_ages, seeds


def giving_up_after(steps):
    """A bridge that went round in circles would hang the tests. Each step compares two misfits."""
    calls, misfit = count(), bridges._misfit

    def counted(*arguments):
        assert next(calls) < 2 * steps, "the bridge does not end"
        return misfit(*arguments)

    return patch.object(bridges, "_misfit", counted)


@examples(150)
@given(grids_and_ages(st.integers(2, 14) | st.just(70)), seeds)
def test_joined_blocks_keep_their_own_trees(grid_and_ages, seed):
    (grid, ages), rng = grid_and_ages, np.random.default_rng(seed)
    model = model_of(grid, ages, SPAN, 1e-5 / len(ages), 0)
    blocks = [prior_arg(block, rng) for block, _ in blocks_of(model, [1050, 1051])]
    with giving_up_after(2 * len(ages) * grid.top):
        arg = bridges.join_blocks(model, blocks)
    assert first_fault(model, arg) is None
    trees = twins.trees_of(model, arg)
    for block in blocks:
        assert twins.tree_at(trees, block.start) == first_tree(block, grid, ages)
    assert trees[-1][2] == twins.trees_of(model, blocks[-1])[-1][2]


@examples(30)
@given(st.integers(2, 12), st.sampled_from([3, 8, 24]), st.booleans(), seeds)
def test_a_tree_sequence_is_rounded_to_the_grid(samples, levels, ancient, seed):
    ages = np.arange(samples) % 3 * 400.0 * ancient
    ts = msprime.sim_ancestry(
        [msprime.SampleSet(1, time=age, ploidy=1) for age in ages],
        population_size=SIZE,
        sequence_length=100,
        recombination_rate=3e-5,
        random_seed=seed % 1000 + 1,
    )
    model = model_of(grid_of(levels), ages, (0, 100), 3e-5, 0)
    with giving_up_after(ts.num_trees * samples * levels):
        arg = bridges.from_tree_sequence(model, ts)
    assert first_fault(model, arg) is None
    trees = twins.trees_of(model, arg)
    for given_tree in ts.trees():
        tree = twins.tree_at(trees, given_tree.interval.left)
        for i, j in zip(*np.triu_indices(samples, 1), strict=True):
            level = max(model.grid.edges.searchsorted(given_tree.tmrca(i, j)), *model.bottoms[[i, j]] + 1)
            assert twins.meeting_level(tree, int(i), int(j)) == level
