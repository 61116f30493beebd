import msprime
import numpy as np
import pytest

import argsample
from argsample.validation.local_trees import LocalTrees
from argsample.validation.quantities import Probes, measure, score_draws
from argsample.validation.scores import Score, score


@pytest.mark.parametrize("haplotypes", [2, 3, 8, 9, 18])
@pytest.mark.parametrize("model", ["hudson", msprime.BetaCoalescent(alpha=1.2)], ids=["binary", "polytomies"])
def test_local_trees_agree_with_tskit(haplotypes, model):
    samples = [msprime.SampleSet(haplotypes - 1), msprime.SampleSet(1, time=0.3)]
    ts = msprime.sim_ancestry(
        samples, ploidy=1, sequence_length=100, recombination_rate=0.05, model=model, random_seed=1
    )
    positions, pairs = np.arange(0.5, 100, 7), np.transpose(np.triu_indices(haplotypes, 1))
    trees = LocalTrees.of(ts, positions)
    times, clades = trees.pair_times_and_clades(pairs)
    assert (trees.pair_times(pairs[:, ::-1]) == times).all()
    for row, tree in enumerate(map(ts.at, positions)):
        assert times[row].tolist() == [tree.tmrca(a, b) for a, b in pairs]
        assert clades[row].tolist() == [tree.num_samples(tree.mrca(a, b)) for a, b in pairs]
        assert trees.root_times[row] == tree.time(tree.root)
        assert trees.lengths(ts.nodes_time[:haplotypes])[row] == pytest.approx(tree.total_branch_length)


def test_trees_with_several_roots_are_refused():
    ts = msprime.sim_ancestry(5, random_seed=1)
    with pytest.raises(ValueError, match="several roots"):
        LocalTrees.of(ts.decapitate(ts.max_root_time / 2), np.array([0.5]))


def test_scores_follow_their_definitions():
    values = np.random.default_rng(1).lognormal(8, 1, (31, 20, 10))
    found = score(values[0], values[1:])
    truth, logs = np.log(values[0] + 100), np.log(values[1:] + 100)
    spread = np.abs(logs[:, None] - logs).mean()
    assert found.log_crps == pytest.approx(np.abs(logs - truth).mean() - spread / 2, rel=1e-4)
    assert found.log_mse == pytest.approx(((logs.mean(axis=0) - truth) ** 2).mean(), rel=1e-4)
    assert found.bias == pytest.approx(values[1:].mean() / values[0].mean() - 1)
    for cover, ends in ((found.cover50, [0.25, 0.75]), (found.cover90, [0.05, 0.95])):
        low, high = np.quantile(logs, ends, axis=0, method="weibull")
        assert cover == ((low <= truth) & (truth <= high)).mean()


@pytest.mark.parametrize("counts", [False, True])
def test_exchangeable_values_are_calibrated_even_with_ties(counts):
    rng = np.random.default_rng(2)
    values = rng.poisson(1, (48, 40_000)) if counts else rng.exponential(1e4, (48, 40_000))
    found = score(values[0], values[1:], counts=counts)
    assert (found.cover50, found.cover90) == pytest.approx((0.5, 0.9), abs=0.012)
    assert found.ranks == pytest.approx(0.05, abs=0.005)


def test_draws_that_are_too_old_give_low_ranks_and_a_positive_bias():
    values = np.random.default_rng(3).exponential(1e4, (50, 5000))
    found = score(values[0], 2 * values[1:])
    assert found.bias == pytest.approx(1, abs=0.1)
    assert found.ranks[0] > 5 * found.ranks[-1]


def test_pooling_weighs_by_the_number_of_values():
    values = np.random.default_rng(4).exponential(1e4, (20, 100))
    whole = score(values[0], values[1:])
    pooled = Score.pooled([score(part[0], part[1:]) for part in (values[:, :10], values[:, 10:])])
    for name in ("count", "log_crps", "cover90", "bias"):
        assert getattr(pooled, name) == pytest.approx(getattr(whole, name), rel=1e-4)


def test_the_truth_has_no_error_against_itself():
    truth = argsample.simulate(length=50_000, seed=1)
    scores = score_draws(truth, [truth] * 3)
    assert len(scores) == 7
    for found in scores.values():
        assert (found.log_crps, found.bias) == pytest.approx((0, 0), abs=1e-5)


@pytest.mark.parametrize("source", ["hudson", "smc-prime", "draw"])
def test_a_change_is_counted_where_the_dated_tree_differs(source):
    truth = ts = argsample.simulate(length=50_000, seed=2, model="hudson" if source == "draw" else source)
    if source == "draw":
        ts = argsample.start_chain(truth, mutation_rate=2e-8, seed=1).tree_sequence()
    shapes = [
        {(frozenset(tree.samples(node)), tree.time(node)) for node in tree.nodes()}
        for tree in ts.trees()
        if tree.num_edges
    ]
    changes = sum(a != b for a, b in zip(shapes, shapes[1:], strict=False))
    assert measure(ts, Probes.of(truth))["tree_changes"].sum() == changes > 20


def test_allele_ages_are_those_of_the_summary():
    truth = argsample.simulate(length=20_000, seed=3)
    posterior = argsample.sample(truth, mutation_rate=2e-8, draws=4, burn_in=2, thin=1, seed=1)
    probes, table = Probes.of(truth), argsample.allele_ages(posterior)
    ages = np.mean([measure(draw, probes)["singleton_age"] for draw in posterior], axis=0)
    assert len(ages) > 5
    assert ages == pytest.approx(table["mean"][np.isin(table["position"], probes.singletons)])
