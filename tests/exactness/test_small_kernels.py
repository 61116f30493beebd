"""The kernels for the local time scale and for the first phase, against enumeration."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import argsample
from argsample.data import Steps
from argsample.kernels.copying import rephase
from argsample.kernels.paths import draw_path
from argsample.mcmc.tree_sequences import Writer


def assert_drawn_from(weights, outcomes):
    counts, total = Counter(outcomes), sum(weights.values())
    assert set(counts) <= {outcome for outcome, weight in weights.items() if weight}
    for outcome, weight in weights.items():
        expected = len(outcomes) * weight / total
        assert abs(counts[outcome] - expected) < 4.5 * np.sqrt(expected) + 2


def test_paths_follow_their_posterior():
    rng = np.random.default_rng(1)
    start, transitions, likelihoods = rng.random(3), rng.dirichlet([1] * 3, 3), rng.random((3, 3))
    weights = {
        (a, b, c): start[a] * transitions[a, b] * transitions[b, c] * likelihoods[[0, 1, 2], [a, b, c]].prod()
        for a, b, c in product(range(3), repeat=3)
    }
    seeds = rng.integers(2**63, size=20_000)
    assert_drawn_from(weights, [tuple(draw_path(start, transitions, likelihoods, seed)) for seed in seeds])


def copying_likelihood(haplotype, templates, jumps):
    forward = np.full(templates.shape[1], 1 / templates.shape[1])
    for allele, row, jump in zip(haplotype, templates, jumps, strict=True):
        forward = ((1 - jump) * forward + jump * forward.mean()) * (allele * row + (1 - allele) * (1 - row))
    return forward.sum()


@pytest.mark.parametrize(
    ("sets", "anchored"), [([0, 1, 2, 3], False), ([0, 1, 1, 2], False), ([0, 1, 2, 3], True)]
)
def test_rephasing_keeps_the_copying_models_posterior(sets, anchored):
    rng = np.random.default_rng(2)
    alleles = rng.choice([0.1, 0.9], (6, 8)).astype(np.float32)
    sites, sets = np.array([0, 2, 3, 5], np.int32), np.array(sets, np.int32)
    alleles[:, 1] = alleles[:, 0]
    differing = [*sites, 1] if anchored else sites
    alleles[differing, 1] = 1 - alleles[differing, 0]
    jumps, weights = rng.uniform(0.05, 0.3, 6).astype(np.float32), {}
    for turns in product([False, True], repeat=sets.max() + 1):
        swaps, pair = np.array(turns)[sets], alleles[:, :2].copy()
        pair[sites[swaps]] = pair[sites[swaps], ::-1]
        weights[tuple(swaps)] = np.prod([copying_likelihood(own, alleles[:, 2:7], jumps) for own in pair.T])
    swaps, outcomes = np.zeros(4, bool), []
    for seed in rng.integers(2**63, size=30_000):
        swaps = swaps ^ rephase(alleles, jumps, 7, 0, sites, sets, anchored, seed)
        outcomes.append(tuple(swaps))
    assert_drawn_from(weights, outcomes[::5])


def test_a_local_scale_multiplies_a_draws_times_and_nothing_else():
    truth = argsample.simulate(haplotypes=8, length=100_000, seed=1)
    (contig,) = argsample.inspect(truth, mutation_rate=2e-8, recombination_rate=2e-8).contigs
    chain = argsample.start_chain(truth, mutation_rate=2e-8, recombination_rate=2e-8, seed=1)
    edges = chain.model.scale.edges
    scale = Steps(edges, np.random.default_rng(1).choice([0.125, 1, 4], len(edges) - 1))
    writer = Writer(contig.dataset, contig.base_alleles)
    draw = writer.tables(replace(chain.model, scale=scale), chain.arg, 1, {}).tree_sequence()
    plain = chain.tree_sequence()
    cells = chain.model.grid.edges
    for position in np.append(edges[:-1], edges[1:] - 1):
        for pair in ((0, 1), (2, 7)):
            unscaled = draw.at(position).tmrca(*pair) / scale.at(position)
            assert cells.searchsorted(unscaled) == cells.searchsorted(plain.at(position).tmrca(*pair))
    for ours, theirs in zip(draw.variants(), truth.variants(), strict=True):
        assert list(ours.states()) == list(theirs.states())
