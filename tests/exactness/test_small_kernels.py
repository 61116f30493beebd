"""The local time scale: its kernel against enumeration, and its effect on a draw."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np

import argsample
from argsample.data import Steps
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
