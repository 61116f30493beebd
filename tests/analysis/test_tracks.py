import itertools

import msprime
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from argsample import analysis, simulate
from argsample.analysis import over_draws
from argsample.analysis.tree_walk import STATISTICS, tree_statistics
from argsample.errors import InputError
from tests.analysis import twins
from tests.analysis.simulated import NAMES, NORTH, POPULATIONS, RATE, SOUTH, repeated

HAPLOTYPES = [f"{name}_{copy}" for name in NAMES[:4] for copy in (1, 2)] + ["e"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    nodes=st.sets(st.integers(0, 8), min_size=2).map(sorted),
    statistic=st.sampled_from(STATISTICS),
    start=st.integers(1, 15_000),
    window=st.integers(200, 9000),
)
def test_tracks_equal_tskit(ancient, nodes, statistic, start, window):
    samples = [HAPLOTYPES[node] for node in nodes]
    region = f"2:{start}-{start + 4000}"
    table = analysis.track(ancient, statistic, samples=samples, region=region, window=window, interval=0.3)
    edges = twins.edges_of(table)
    assert (edges[0], edges[-1]) == (start, start + 4001)
    values = [
        twins.window_means(ts, edges, lambda t: twins.tree_statistic(t, statistic, nodes)) for ts in ancient
    ]
    twins.assert_summarises(table, values, interval=0.3)


def test_diversity_of_a_population_equals_branch_diversity(posterior):
    table = analysis.track(posterior, "diversity", population=POPULATIONS[1], window=5000)
    windows = [0, 1, 5001, 10_001, 15_001, 20_001, posterior[0].sequence_length]
    twins.assert_summarises(table, [ts.diversity(SOUTH, windows, mode="branch")[1:-1] for ts in posterior])


def test_windows_are_bed_and_know_their_callable_share(genome):
    table = analysis.track(genome, window=4000)
    assert list(zip(table["contig"], table["start"], table["end"], strict=True))[4:] == [
        ("chr2", 16_000, 20_000),
        ("3", 0, 4000),
        ("3", 4000, 4999),
        ("chrX", 12_344, 16_000),
        ("chrX", 16_000, 16_999),
    ]
    np.testing.assert_allclose(table["callable"][:2], [1 - 500 / 4000, 1])


@pytest.mark.parametrize("minimum", [False, True])
@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("population", dict(zip(POPULATIONS, (NORTH, SOUTH), strict=True))),
        ("individual", dict(zip(NAMES, ([0, 1], [2, 3], [4, 5], [6, 7], [8]), strict=True))),
        ("haplotype", {name: [node] for node, name in enumerate(HAPLOTYPES)}),
        ({"x": ["e", NAMES[1]], "y": ["d_2"]}, {"x": [2, 3, 8], "y": [7]}),
    ],
)
def test_pair_times_equal_tskit(ancient, by, groups, minimum):
    table = analysis.pair_times(ancient, by=by, minimum=minimum, window=3000, region="2:1-7000")
    edges, reduce = twins.edges_of(table), np.min if minimum else np.mean
    for first, second in itertools.combinations_with_replacement(groups, 2):
        rows = table.where((table["first"] == first) & (table["second"] == second))
        a, b = groups[first], groups[second]
        if a == b and len(a) == 1:
            assert len(rows) == 0
            continue
        values = [
            twins.window_means(ts, edges, lambda t, a=a, b=b: twins.pair_time(t, a, b, reduce))
            for ts in ancient
        ]
        twins.assert_summarises(rows, values)


def test_a_focal_group_keeps_only_its_own_pairs(posterior):
    everyone = analysis.pair_times(posterior, by="haplotype")
    focal = analysis.pair_times(posterior, by="haplotype", focal="e")
    assert set(focal["first"]) == {"e"}
    np.testing.assert_array_equal(focal["mean"], everyone["mean"][everyone["second"] == "e"])


def test_recombination_is_tree_changes_over_the_length_that_shows_them(posterior):
    table = analysis.recombination_rates(posterior, population=POPULATIONS[1], window=5000)
    edges = twins.edges_of(table)
    values = []
    for whole in posterior:
        ts = whole.simplify(SOUTH)
        changes, _ = np.histogram(list(ts.breakpoints())[2:-2], edges)
        lengths = twins.window_means(ts, edges, lambda t: t.total_branch_length - 2 / 3 * t.time(t.root))
        values.append(changes / 5000 / lengths)
    twins.assert_summarises(table, values)
    np.testing.assert_allclose(table["model_rate"], RATE)


@pytest.mark.parametrize("haplotypes", [2, 10])
def test_recombination_in_true_trees_is_the_true_rate(haplotypes):
    truth = simulate(haplotypes=haplotypes, length=5_000_000, model="smc-prime", mutation_rate=1e-10, seed=1)
    table = analysis.recombination_rates(repeated(truth, copies=1, end=5_000_001), window=5_000_000)
    assert table["mean"] == pytest.approx([RATE], rel=0.07)


@pytest.mark.parametrize("summary", [analysis.track, analysis.pair_times, analysis.allele_ages])
def test_batches_do_not_change_a_table(genome, monkeypatch, summary):
    whole = list(summary(genome).lines())
    monkeypatch.setattr(over_draws, "VALUES_IN_MEMORY", 50)
    assert list(summary(genome).lines()) == whole


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"samples": ["d", "nobody"]}, "no sample 'nobody'"),
        ({"samples": []}, "leaves 0"),
        ({"population": "CEU"}, "no population 'CEU'"),
        ({"samples": "d", "population": POPULATIONS[0]}, "leaves 0"),
        ({"region": "7"}, "no contig '7'"),
        ({"region": "2:30000-40000"}, "outside the run"),
        ({"interval": 90}, "between 0 and 1"),
    ],
)
@pytest.mark.parametrize(
    "summary",
    ["track", "pair_times", "allele_ages", "coalescence_rates", "population_sizes", "recombination_rates"],
)
def test_what_matches_nothing_is_an_error(posterior, summary, options, message):
    with pytest.raises(InputError, match=message):
        getattr(analysis, summary)(posterior, **options)


@pytest.mark.parametrize(
    ("summary", "options", "message"),
    [
        (analysis.track, {"statistic": "height"}, "no statistic 'height'"),
        (analysis.track, {"window": 0}, "at least 1"),
        (analysis.track, {"samples": "e"}, "needs 2"),
        (analysis.pair_times, {"focal": "e"}, "no group 'e'"),
        (analysis.pair_times, {"by": "family"}, "no grouping"),
        (analysis.pair_times, {"by": {"x": ["d"], "y": ["d_1"]}}, "'d_1' is in 2 groups"),
        (analysis.pair_times, {"samples": "e"}, "no pair"),
    ],
)
def test_bad_options_are_errors(posterior, summary, options, message):
    with pytest.raises(InputError, match=message):
        summary(posterior, **options)


def test_the_walk_refuses_trees_that_are_not_binary_or_not_whole(posterior):
    star = msprime.sim_ancestry(9, ploidy=1, model=msprime.DiracCoalescent(psi=1, c=1e9), random_seed=1)
    everyone, edges = np.zeros(9, dtype=np.int32), np.array([0.0, 1.0])
    with pytest.raises(ValueError, match="not binary"):
        tree_statistics(star, everyone, edges)
    with pytest.raises(ValueError, match="does not join all samples"):
        tree_statistics(posterior[0], everyone, edges)
