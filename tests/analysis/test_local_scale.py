"""Analyses of a draw whose local time scale changes, so that whole trees are replaced by rescaled copies."""

import gzip
from dataclasses import replace

import newick
import numpy as np
import pytest

import argsample
from argsample.analysis.tree_changes import tree_changes
from argsample.data import Steps
from argsample.mcmc.tree_sequences import Writer
from tests.analysis.simulated import RATE, make_result, posterior_of, repeated
from tests.analysis.test_tree_exports import assert_moves_lead_through, clades, tskit_clades

MIDDLE, END = 30_000, 60_001
NAMES = [f"{name}_{copy}" for name in "abcd" for copy in (1, 2)]


@pytest.fixture(scope="module")
def draws():
    """One ARG, written with a scale that changes and with none."""
    truth = argsample.simulate(haplotypes=8, length=END - 1, seed=1)
    given = {"mutation_rate": RATE, "recombination_rate": RATE, "region": f"1:1-{END - 1}"}
    (contig,) = argsample.inspect(truth, **given).contigs
    chain = argsample.start_chain(truth, seed=1, **given)
    edges = chain.model.scale.edges
    scale = Steps(edges, np.resize([2**-7, 1, 2**0.5, 16, 0.5], len(edges) - 1))
    dataset = replace(contig.dataset, samples=replace(contig.dataset.samples, names=tuple("abcd")))
    writer = Writer(dataset, contig.base_alleles)
    return [
        writer.tables(replace(chain.model, scale=each), chain.arg, 1, {}).tree_sequence()
        for each in (scale, None)
    ]


@pytest.fixture(scope="module")
def scaled(draws):
    assert draws[0].num_trees >= draws[1].num_trees + 5
    return repeated(draws[0], end=END, visibility=Steps.constant(1))


@pytest.mark.parametrize("nodes", [range(8), range(3), range(2)])
def test_a_change_of_scale_is_no_recombination(draws, scaled, nodes):
    ours, plain = (ts.simplify(nodes) for ts in draws)
    changes = plain.breakpoints(as_array=True)[2:-1]
    assert tree_changes(ours).tolist() == changes.tolist()
    table = argsample.recombination_rates(scaled, samples=[NAMES[node] for node in nodes], window=END)
    exposure = sum(t.span * (t.total_branch_length - 2 / 3 * t.time(t.root)) for t in ours.aslist()[1:])
    assert table["mean"] * exposure == pytest.approx([len(changes)])


def test_smc_moves_lead_across_a_change_of_scale(scaled, tmp_path):
    [path] = argsample.export_smc(scaled, tmp_path, draws=[0])
    rows = [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()[2:]]
    assert assert_moves_lead_through(scaled[0], rows) >= 0.9 * scaled[0].num_trees


def test_newick_and_vcf_follow_the_draw(scaled):
    ts = scaled[0]
    lines = argsample.newick_lines(scaled, draws=[0], trees_only=True)
    for line, tree in zip(lines, ts.aslist()[1:], strict=True):
        assert clades(*newick.loads(line)) == pytest.approx(tskit_clades(tree, NAMES), abs=1e-5)
    records = [line.split("\t") for line in argsample.vcf_lines(scaled) if line[0] != "#"]
    for record, variant in zip(records, ts.variants(), strict=True):
        alleles = [record[3], *record[4].split(",")]
        assert [alleles[int(call[i])] for call in record[9:] for i in (0, 2)] == list(variant.states())


def test_summaries_equal_tskit(scaled):
    ts = scaled[0]
    windows = np.append(0, np.arange(1, END + 1, 1000))
    diversity = ts.diversity(windows=windows, mode="branch")[1:]
    assert argsample.track(scaled, "diversity", window=1000)["mean"] == pytest.approx(diversity)
    assert argsample.pair_times(scaled, window=1000)["mean"] == pytest.approx(diversity / 2)
    roots = sum(tree.span * tree.time(tree.root) for tree in ts.aslist()[1:]) / (END - 1)
    assert argsample.track(scaled, "tmrca", window=END)["mean"] == pytest.approx([roots])
    starts = [0, 1000, 10_000]
    rates = ts.trim().pair_coalescence_rates(np.array([*starts, np.inf]))
    assert argsample.coalescence_rates(scaled, epochs=starts)["mean"] == pytest.approx(rates)
    ages = argsample.allele_ages(scaled)
    assert ages["mean"] == pytest.approx([site.mutations[0].time for site in ts.sites()])
    assert all(ages["branch_lower"] <= ages["mean"]) and all(ages["mean"] <= ages["branch_upper"])


def with_scales(ts, *factors):
    """A posterior with a draw for each factor, which holds from MIDDLE on."""
    draws = []
    for factor in factors:
        tables = ts.dump_tables()
        tables.metadata |= {"local_scale": {"edges": [1, MIDDLE, END], "factors": [1, factor]}}
        draws.append(tables.tree_sequence())
    alleles = repeated(ts).result.alleles
    return replace(posterior_of(make_result(draws, end=END, alleles=alleles)), settings={"local_scale": True})


def test_clues_takes_only_the_draws_whose_scale_is_one_at_the_site(draws, tmp_path):
    plain = argsample.export_clues(with_scales(draws[1], 1), tmp_path / "plain", region="2")
    table = argsample.export_clues(with_scales(draws[1], 1, 0.5, 1), tmp_path / "mixed", region="2")
    assert set(table["draws"]) >= {2, 3}
    assert list(table["draws"]) == list(plain["draws"] * np.where(table["position"] < MIDDLE, 3, 2))


def test_clues_refuses_only_a_locus_that_is_mostly_rescaled(draws, tmp_path):
    posterior = with_scales(draws[1], 1, 0.5, 2)
    with pytest.raises(argsample.InputError, match=r"in 2 of 3 draws.*with --no-local-scale"):
        argsample.export_clues(posterior, tmp_path / "out", region="2")
    assert not list(tmp_path.iterdir())
    assert argsample.export_clues(posterior, tmp_path, region=f"2:1-{MIDDLE - 1}")["draws"].max() == 3
