"""What the likelihood is told of a data set's calls."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from argsample.data import MISSING, Dataset, Missingness, Samples, Steps
from argsample.job.evidence import make_evidence
from argsample.model.sites import CERTAIN, LIKELIHOODS


def sites_of(calls, ploidy, error_rate=0.0, **fields):
    calls, names = np.array(calls, np.int8), tuple("abcdefgh"[: len(ploidy)])
    samples = Samples(names, np.array(ploidy), ("pop",) * len(names), np.zeros(len(names)))
    alleles = [tuple("ACGT"[: row.max() + 1]) for row in calls]
    positions, everywhere = np.arange(1.0, len(calls) + 1), Steps.constant(1, 1, 100)
    dataset = Dataset("1", 1, 100, 100, samples, positions, alleles, calls, everywhere, **fields)
    return make_evidence(dataset, everywhere * 1e-8, error_rate, 0.1)[0].sites


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 3), st.integers(0, 3))
def test_two_calls_in_unknown_order_give_back_a_diploids_likelihoods(reference_reads, other_reads):
    shown = np.array([0.01, 0.5, 0.99])
    likelihoods = shown**other_reads * (1 - shown) ** reference_reads
    likelihoods /= likelihoods.max()
    copies = likelihoods.argmax()
    sites = sites_of(
        [[copies > 1, copies > 0, 1, 0]],
        [2, 1, 1],
        phase_sets=np.array([[copies == 1, 0, 0]], np.int32),
        genotype_likelihoods=np.array([[likelihoods, [0.01, 1, np.nan], [np.nan] * 3]], np.float32),
    )
    first, second = LIKELIHOODS[sites.calls[0, :2].astype(int) + CERTAIN]
    either_order = np.outer(first, second) + np.outer(second, first)
    found = either_order[[0, 0, 1], [0, 1, 1]]
    np.testing.assert_allclose(found / found.max(), likelihoods, rtol=0.27)  # each is rounded to a phred unit
    assert (sites.phasing is not None) == (sites.calls[0, 0] != sites.calls[0, 1])
    assert sites.calls[0, 2:].tolist() == [20, -CERTAIN]


def test_an_error_rate_cannot_explain_a_whole_allele_away():
    sites = sites_of([[1, 0, 0, 0, 0, MISSING], [0, 0, 1, 1, 1, 1]], [2, 2, 2], error_rate=0.01)
    assert sites.calls.tolist() == [[80, -20, -20, -20, -20, 0], [-40, -40, 20, 20, 20, 20]]


def test_each_minor_allele_is_a_site_polarised_by_the_ancestral_one():
    sites = sites_of(
        [[0, 1, 1, 2], [0, 0, 1, 1], [0, 1, 1, 1]], [2, 2], ancestral=np.array([2, 0, MISSING], np.int8)
    )
    assert sites.variants.tolist() == [0, 0, 1, 2]
    assert (sites.calls[:2] // CERTAIN).tolist() == [[1, -1, -1, 0], [0, -1, -1, 1]]
    np.testing.assert_allclose(sites.root_odds, [1 / 9, 9, 1 / 9, 1])


def test_only_calls_of_unknown_order_share_their_missingness():
    calls = np.array([[0, 1, 0, 1], [1, MISSING, 0, MISSING]], np.int8)
    samples = Samples(("male", "other"), np.array([2, 2]), ("pop",) * 2, np.zeros(2))
    everywhere, alleles = Steps.constant(1, 1, 100), [("A", "C")] * 2
    fields = {
        "missingness": Missingness(everywhere.edges, np.array([[0, 0.5, 0, 0.5]])),
        "phase_sets": np.array([[1, 1], [0, 2]]),
    }
    dataset = Dataset("X", 1, 100, 100, samples, np.array([1.0, 60]), alleles, calls, everywhere, **fields)
    evidence, _ = make_evidence(dataset, everywhere * 1e-8, 0, 0.1)
    assert evidence.uncalled.tolist() == [[0, 0.5, 0.25, 0.25]]
