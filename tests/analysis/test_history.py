from dataclasses import replace

import msprime
import numpy as np
import pytest

from argsample import analysis
from argsample.data import Steps
from argsample.errors import InputError
from tests.analysis import twins
from tests.analysis.simulated import NORTH, POPULATIONS, RATE, SIZE, SOUTH, ancestry, posterior_of, repeated


def test_rates_equal_tskit_on_the_callable_bases():
    ts = ancestry(5, start=0, end=100_000).rtrim()
    starts = [0, 500, 3000, 10_000, 30_000]
    table = analysis.coalescence_rates(repeated(ts, start=0, end=100_000), epochs=starts)
    joined = (
        ts.keep_intervals([[0, 10_000]], simplify=False)
        .trim()
        .concatenate(ts.keep_intervals([[12_500, 100_000]], simplify=False).trim())
    )
    expected = joined.pair_coalescence_rates(
        np.array([*starts, np.inf]), [NORTH, SOUTH], [(0, 0), (0, 1), (1, 1)]
    )
    np.testing.assert_allclose(table["mean"], expected.ravel(), atol=1e-15)
    assert (table["first"][5], table["second"][5]) == POPULATIONS


def mean_wait(ts, left, right, first, second):
    """From the older sample of a pair to its coalescence."""

    def of_tree(tree):
        pairs = [(a, b) for a in first for b in second if a != b]
        return np.mean([tree.tmrca(a, b) - max(tree.time(a), tree.time(b)) for a, b in pairs])

    return twins.window_means(ts, [left, right], of_tree)[0]


def test_ancient_pairs_are_at_risk_only_from_their_older_sample(ancient):
    table = analysis.coalescence_rates(ancient, epochs=1, region="2:3001-9000")
    pairs = [(NORTH, NORTH), (NORTH, SOUTH), (SOUTH, SOUTH)]
    twins.assert_summarises(
        table, [[1 / mean_wait(ts, 3001, 9001, *pair) for pair in pairs] for ts in ancient]
    )


def test_an_epoch_before_the_samples_or_after_the_last_root_has_no_rate(ancient):
    table = analysis.coalescence_rates(ancient, samples="d", epochs=[0, 900, 1e8])
    assert np.isnan(table["mean"]).tolist() == [True, False, True]


@pytest.mark.filterwarnings("error")
def test_a_region_without_callable_bases_has_no_rate_but_has_a_report(posterior, tmp_path):
    assert np.isnan(analysis.coalescence_rates(posterior, region="2:2001-2500")["mean"]).all()
    report = analysis.write_report(posterior, tmp_path / "gap.html", region="2:2001-2500")
    assert "Population history" in report.read_text()


def test_autosomes_are_pooled_by_length_and_x_is_apart(genome):
    unmasked = posterior_of(*(replace(result, visibility=Steps.constant(1)) for result in genome.results))
    table = analysis.coalescence_rates(unmasked, population=POPULATIONS[0], epochs=1)
    assert list(table["contigs"]) == ["autosomes", "chrX"]
    waits = [[mean_wait(ts, r.start, r.end, NORTH, NORTH) for ts in r] for r in genome.results]
    pooled = np.average(waits[:2], axis=0, weights=[20_000, 5000])
    twins.assert_summarises(table, 1 / np.column_stack([pooled, waits[2]]))


def test_sizes_are_diploid_and_years_change_only_the_times():
    certain = repeated(ancestry(1, end=1_000_001, diploids=(3, 3)), copies=1, end=1_000_001)
    everyone = {"all": [f"s{i}" for i in range(6)]}
    sizes = analysis.population_sizes(certain, by=everyone, epochs=[5000, 40_000])
    assert sizes["mean"][1] == pytest.approx(SIZE, rel=0.25)
    in_years = analysis.population_sizes(certain, by=everyone, epochs=[125_000, 1e6], generation_time=25)
    np.testing.assert_allclose(in_years["mean"], sizes["mean"])
    np.testing.assert_allclose(in_years["start_time"], 25 * sizes["start_time"])


def test_default_epochs_give_ordered_intervals(posterior):
    sizes = analysis.population_sizes(posterior)
    assert len(sizes) == 2 * 20
    known = sizes.where(~np.isnan(sizes["median"]))
    assert np.all((known["lower"] <= known["median"]) & (known["median"] <= known["upper"]))


@pytest.mark.parametrize(
    "options", [{"epochs": 0}, {"epochs": [5, 5]}, {"epochs": [-1]}, {"generation_time": 0}]
)
def test_bad_times_are_errors(posterior, options):
    with pytest.raises(InputError, match="Give"):
        analysis.coalescence_rates(posterior, **options)


def test_the_true_history_fits_data_of_which_a_part_was_hidden():
    end = 200_001
    visibility = Steps(np.array([1.0, 80_001, 140_001, end]), np.array([1, 0, 0.5]))
    seen = msprime.RateMap(position=[0, 80_001, 140_001, end + 10], rate=20 * RATE * visibility.values)
    ts = msprime.sim_mutations(ancestry(1, end=end), rate=seen, random_seed=1)
    certain = repeated(ts, copies=1, end=end, visibility=visibility, mutation_rate=Steps.constant(20 * RATE))
    for table in (analysis.diversity_fit(certain, window=100_000), analysis.spectrum_fit(certain)):
        observed, fitted = table["mean"].reshape(-1, 2).T
        np.testing.assert_allclose(observed, fitted, rtol=0.12)
    folded = ts.allele_frequency_spectrum(span_normalise=False)[1:5]
    np.testing.assert_allclose(observed, folded, rtol=0.03)  # tskit halves the alleles of a site with three


def test_observed_diversity_equals_tskit(posterior):
    table = analysis.diversity_fit(posterior, window=10_000)
    windows = [0, 1, 10_001, 20_001, posterior[0].sequence_length]
    values = [ts.diversity(windows=windows)[1:-1] for ts in posterior]
    twins.assert_summarises(table.where(table["source"] == "observed"), values)
