"""Every draw is a binary tree sequence that refines the discrete trees and decodes to its input."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import argsample
from argsample.data import MISSING, Dataset, Samples, Steps
from argsample.job.evidence import make_evidence
from argsample.mcmc.tree_sequences import Writer
from argsample.model.model import Model
from tests.exactness import twins
from tests.exactness.models import threaded
from tests.exactness.posteriors import by_sweeps_and_phase
from tests.exactness.strategies import SPAN, examples, grids_and_ages, seeds

BASES = ("A", "C", "GT", "T")


@st.composite
def inputs(draw, individuals):
    rng, (grid, ages) = np.random.default_rng(draw(seeds)), draw(grids_and_ages(individuals))
    ploidy, count = rng.choice([1, 2, 2], len(ages)), draw(st.integers(0, 10))
    calls = np.zeros((count, ploidy.sum()), np.int8)
    alleles = [BASES[:most] for most in np.minimum(rng.choice([2, 2, 3, 4], count), ploidy.sum())]
    missing = draw(st.sampled_from([0, 0.3]))
    for row, own in zip(calls, alleles, strict=True):
        row[:] = rng.choice(len(own), len(row), p=rng.dirichlet([0.5] * len(own)))
        row[rng.random(len(row)) < missing] = MISSING
        row[rng.choice(len(row), len(own), replace=False)] = range(len(own))
    dataset = Dataset(
        "1",
        *SPAN,
        1500,
        Samples(tuple(map(str, range(len(ages)))), ploidy, ("all",) * len(ages), ages),
        np.sort(rng.choice(np.arange(*SPAN, dtype=float), count, replace=False)),
        alleles,
        calls,
        Steps.constant(1, *SPAN),
        phase_sets=rng.integers(4, size=(count, len(ages)), dtype=np.int32) if draw(st.booleans()) else None,
        ancestral=rng.integers(-1, 2, count, dtype=np.int8) if draw(st.booleans()) else None,
    )
    evidence, base = make_evidence(
        dataset, Steps.constant(1e-6, *SPAN), draw(st.sampled_from([0, 0, 0.02])), 0.02
    )
    recombination = Steps.constant(draw(st.sampled_from([1e-8, 1e-5, 1e-4])) / len(ages), *SPAN)
    return dataset, Writer(dataset, base), Model(grid, recombination, evidence)


def check_trees(ts, model, arg, rng):
    breakpoints = ts.breakpoints(as_array=True)
    assert (breakpoints == np.round(breakpoints)).all()
    assert (ts.edges_left.min(), ts.edges_right.max()) == SPAN
    assert ts.nodes_time[ts.samples()].tolist() == model.evidence.ages.tolist()
    for tree in ts.trees():
        if SPAN[0] <= tree.interval.left < SPAN[1]:
            assert tree.num_roots == 1
            assert tree.num_edges == 2 * ts.num_samples - 2
            assert set(tree.num_children_array[ts.num_samples : -1]) <= {0, 2}
    trees = twins.trees_of(model, arg)
    for position in [SPAN[0], *rng.integers(*SPAN, 4), SPAN[1] - 1]:
        exported, discrete = ts.at(position), twins.tree_at(trees, position)
        for _ in range(15):
            pair = rng.choice(ts.num_samples, 2, replace=False).tolist()
            assert model.grid.edges.searchsorted(exported.tmrca(*pair)) == twins.meeting_level(
                discrete, *pair
            )


def check_calls(ts, dataset, may_err):
    """Each phase set is as it was given or wholly swapped. Calls that are marked as wrong are let off."""
    assert ts.sites_position.tolist() == dataset.positions.tolist()
    decoded, marked = np.zeros_like(dataset.calls), np.zeros(dataset.calls.shape, bool)
    for site, variant in enumerate(ts.variants()):
        decoded[site] = [dataset.alleles[site].index(state) for state in variant.states()]
        marked[site, variant.site.metadata.get("wrong_calls", [])] = True
    assert may_err or not marked.any()
    for individual in ts.individuals():
        given, found, wrong = (table[:, individual.nodes] for table in (dataset.calls, decoded, marked))
        labels = np.zeros(len(given)) if dataset.phase_sets is None else dataset.phase_sets[:, individual.id]
        fits = [
            ((calls == MISSING) | ((calls == found) != wrong)).all(axis=1)
            for calls in (given, given[:, ::-1])
        ]
        for label in set(labels):
            assert fits[0][labels == label].all() or (label and fits[1][labels == label].all())


def check_draws(dataset, writer, model, seed):
    rng = np.random.default_rng(seed)
    chain = by_sweeps_and_phase(model, rng)
    for state, arg in [(model, threaded(model, rng)), next(chain), next(chain)]:
        ts = writer.tables(state, arg, seed, {}).tree_sequence()
        check_trees(ts, state, arg, rng)
        check_calls(ts, dataset, model.evidence.sites.may_err)


@examples(120)
@given(inputs(st.integers(2, 6)), seeds)
def test_draws_are_valid_and_decode(drawn, seed):
    check_draws(*drawn, seed)


@examples(6)
@given(inputs(st.sampled_from([45, 180])), seeds)
def test_so_they_do_with_hundreds_of_haplotypes(drawn, seed):
    check_draws(*drawn, seed)


def test_an_error_rate_marks_planted_errors_and_leaves_singletons_alone():
    truth = argsample.simulate(haplotypes=30, length=40_000, recombination_rate=2e-9, seed=3)
    calls = (truth.genotype_matrix() > 0).astype(np.int8)
    copies = calls.sum(axis=1)
    planted = np.flatnonzero((copies > 8) & (copies < 22))[::4]
    calls[planted, np.arange(len(planted)) % 30] ^= 1
    rates = {"mutation_rate": 2e-8, "recombination_rate": 2e-9, "population_size": 1e4, "error_rate": 0.005}
    schedule = {"burn_in": 40, "thin": 2, "draws": 10, "threads": 1, "seed": 1}
    posterior = argsample.sample(calls, positions=truth.sites_position, **rates, **schedule)
    marked = np.mean(
        [["wrong_calls" in site.metadata for site in draw.sites()] for draw in posterior], axis=0
    )
    assert len(planted) >= 3 and marked[planted].mean() > 0.6
    assert marked[copies == 1].mean() < 0.05
