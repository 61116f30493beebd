"""The kernels that read an ARG, against their twins."""

from itertools import combinations

import numpy as np
import pytest

from argsample.kernels.leaves import leaf_odds
from argsample.kernels.splice import split
from argsample.kernels.survey import survey
from argsample.model.arg import ARG
from argsample.model.simulate import first_tree
from argsample.model.statistics import Statistics
from tests.exactness import twins
from tests.exactness.models import (
    NO_PROBES,
    after_rounds,
    blocks_of,
    grid_of,
    model_of,
    prior_arg,
    sites_of,
)
from tests.exactness.scores import LIMIT, worst

SPAN = (100, 300)


def random_case(seed):
    """Half of the ARGs have been through the sampler, which names nodes in its own way."""
    rng = np.random.default_rng(seed)
    samples = int(rng.integers(2, 9))
    sites = sites_of(
        np.sort(rng.integers(*SPAN, 8)),
        rng.choice([-127, -127, 127, 127, 0, -9, 4], (8, samples)),
        samples,
        rate=10 ** rng.uniform(-8, -3.5, 8),
        odds=rng.choice([1, 0.02, 50], 8),
    )
    ages = rng.uniform(0, 2900, samples) * (rng.random(samples) < rng.choice([0, 0.4, 1]))
    uncalled = rng.choice([0, 0.3, 0.9, 1], (4, samples)) * [[1], [0], [1], [1]] if seed % 3 else None
    maps = rng.uniform(0, 3e-5, 3), rng.uniform(0, 3e-5, 5) * [1, 1, 0, 1, 1]
    model = model_of(grid_of(int(rng.integers(2, 12))), ages, SPAN, *maps, sites, uncalled)
    arg = prior_arg(model, rng)
    return model, after_rounds(model, arg, 1, rng) if seed % 2 else arg


@pytest.mark.parametrize("seed", range(40))
def test_joint_density(seed):
    model, arg = random_case(seed)
    statistics = survey(model, arg, NO_PROBES, 0, True)
    assert statistics.log_prior(model) == pytest.approx(twins.log_prior(model, arg), rel=1e-9)
    assert statistics.log_likelihood == pytest.approx(twins.log_likelihood(model, arg), rel=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_pieces_start_in_the_right_tree_and_add_up(seed):
    model, arg = random_case(seed)
    cuts = sorted({150.0, 151.0, *model.evidence.sites.positions[4:5].tolist()} - {model.start})
    pieces, trees = split(model, arg, cuts), twins.trees_of(model, arg)
    assert [piece.start for piece in pieces[1:]] == cuts == [piece.end for piece in pieces[:-1]]
    for piece in pieces:
        assert first_tree(piece, model.grid, model.evidence.ages) == twins.tree_at(trees, piece.start)
    assert ARG.joined(pieces).events.tolist() == arg.events.tolist()
    statistics = Statistics.joined(
        [
            survey(block, piece, NO_PROBES, 0, not pinned[0])
            for (block, pinned), piece in zip(blocks_of(model, cuts), pieces, strict=True)
        ]
    )
    assert statistics.log_prior(model) == pytest.approx(twins.log_prior(model, arg), rel=1e-9)
    assert statistics.log_likelihood == pytest.approx(twins.log_likelihood(model, arg), rel=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_local_traces(seed):
    model, arg = random_case(seed)
    probes, times = np.array([100.0, 170.0, 299.0]), model.grid.times
    statistics, pairs = survey(model, arg, probes, 0, True), list(combinations(range(len(arg.levels)), 2))
    for probe, root_time, pair_time in zip(probes, statistics.root_times, statistics.pair_times, strict=True):
        tree = twins.tree_at(twins.trees_of(model, arg), probe)
        assert root_time == times[twins.root_level(tree)]
        assert pair_time == pytest.approx(
            np.log(times[[twins.meeting_level(tree, *p) for p in pairs]]).mean()
        )


def test_pruning_reaches_far_below_double_precision():
    rng = np.random.default_rng(0)
    sites = sites_of([150], rng.choice([-127, 127], (1, 300)), 300, rate=1e-9)
    model = model_of(grid_of(12, knee=10), [0] * 300, SPAN, 1e-7, 1e-8, sites)
    arg = prior_arg(model, rng)
    expected = twins.log_likelihood(model, arg)
    assert expected < np.log(1e-320)
    assert survey(model, arg, NO_PROBES, 0, True).log_likelihood == pytest.approx(expected, rel=1e-9)


def one_site_repeated(seed, copies):
    """A tree, with copies of one site on it, and the posterior of each of the site's histories."""
    rng = np.random.default_rng(seed)
    sites = sites_of([150] * copies, [[127, -5, -127, 0, 127]] * copies, 5, 4e-4, 3)
    model = model_of(grid_of(5), [0, 0, 200, 0, 900], SPAN, 1e-30, 0, sites)
    arg = prior_arg(model, rng)
    branches = twins.branches_of(model, first_tree(arg, model.grid, model.evidence.ages))
    _, mutated, alleles, weights = zip(*twins.mutation_histories(sites, 0, branches), strict=True)
    weights = weights * twins.call_likelihoods(sites, 0)[range(5), alleles].prod(axis=1)
    assert np.log(weights.sum()) == pytest.approx(twins.log_site_likelihood(sites, 0, branches))
    return model, arg, branches, mutated, np.array(alleles), weights / weights.sum()


@pytest.mark.parametrize("seed", range(4))
def test_leaf_odds_follow_the_parents_drawn_alleles(seed):
    model, arg, branches, mutated, alleles, posterior = one_site_repeated(seed, 20_000)
    leaves = sorted(branch for branch in branches if branch.clade.bit_count() == 1)
    chances = model.evidence.sites.rates[0] * np.array([leaf.length for leaf in leaves])
    odds = leaf_odds(model, arg, seed)
    parent_has_one = np.isclose(odds, 1 / chances)
    assert (parent_has_one ^ np.isclose(odds, chances)).all()
    parents = alleles ^ [[leaf in own for leaf in leaves] for own in mutated]
    assert worst(parent_has_one, posterior @ parents) < LIMIT


@pytest.mark.parametrize("seed", range(4))
def test_mutations_fall_in_each_slab_as_often_as_they_should(seed):
    model, arg, _, mutated, _, posterior = one_site_repeated(seed, 100)
    times = model.grid.times
    shares = [
        sum((np.diff(times.clip(b.lower, b.upper)) / b.length for b in own), np.zeros(5)) for own in mutated
    ]
    counts = [survey(model, arg, NO_PROBES, draw, True).slab_counts[1:] / 100 for draw in range(300)]
    assert worst(counts, posterior @ shares) < LIMIT
