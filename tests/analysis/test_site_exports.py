import cyvcf2
import msprime
import numpy as np
import pytest

from argsample import analysis
from argsample.errors import InputError
from tests.analysis.simulated import (
    NAMES,
    POPULATIONS,
    SIZE,
    SOUTH,
    ancestry,
    make_result,
    posterior_of,
    repeated,
)


@pytest.fixture(scope="module")
def mutated():
    return msprime.sim_mutations(ancestry(2, ancient=900), rate=5e-8, random_seed=1)


def numbers(line, separator):
    return [float(text) for text in line.split(separator) if text]


def test_clues_times_equal_tskit(mutated, tmp_path):
    table = analysis.export_clues(
        repeated(mutated, copies=2), tmp_path, region="2", population=POPULATIONS[1]
    )
    ts = mutated.simplify(SOUTH, filter_sites=False)
    assert set(table["draws"]) == {0, 2}
    for variant, whole, row in zip(ts.variants(), mutated.sites(), table.cells(), strict=True):
        carriers = np.flatnonzero(variant.genotypes)
        assert row[2] == whole.mutations[0].derived_state
        assert float(row[4]) == pytest.approx(np.mean(variant.genotypes[[0, 1, 4]]), abs=1e-5)
        assert (row[6] != ".") == (0 < len(carriers) < 4)
        if row[6] == ".":
            continue
        tree, top = ts.at(variant.position), variant.site.mutations[0].node
        derived = [u for u in tree.nodes(top) if tree.is_internal(u)] + [tree.parent(top)]
        ancestral = [u for u in tree.nodes() if tree.is_internal(u) and u not in derived]
        lines = (tmp_path / row[6]).read_text().splitlines()
        ancient_carriers = np.count_nonzero(variant.genotypes[2:4])
        assert [numbers(line, ";") for line in lines[:2]] == [
            [900] * ancient_carriers,
            [900] * (2 - ancient_carriers),
        ]
        for line, nodes in zip(lines[2:], [derived, ancestral] * 2, strict=True):
            assert numbers(line, ",") == pytest.approx(sorted(ts.nodes_time[nodes]))


def test_modern_times_have_a_header_only_where_clues_would_look_for_one(mutated, tmp_path):
    table = analysis.export_clues(repeated(mutated, copies=1), tmp_path, region="2", samples=NAMES[:3])
    written = table.where(table["draws"] > 0)
    singleton = np.isclose(written["frequency"], 1 / 6)
    assert singleton.any() and not singleton.all()
    for name, has_header in zip(written["file"], singleton, strict=True):
        assert (tmp_path / name).read_text().splitlines()[:-2] == ["", ""] * int(has_header)


def test_the_coal_file_gives_haploid_sizes_when_read_as_clues_reads_it(mutated, tmp_path):
    analysis.export_clues(repeated(mutated), tmp_path, region="2:1-2000")
    starts = np.genfromtxt(tmp_path / "chr2.coal", skip_header=1, skip_footer=1)
    sizes = 1 / np.genfromtxt(tmp_path / "chr2.coal", skip_header=2)[2:-1]
    np.testing.assert_allclose(
        sizes[np.digitize([0, 999, 1000, 1e6], starts) - 1], [SIZE, SIZE, 2 * SIZE, 2 * SIZE]
    )


def test_draws_whose_carriers_are_no_clade_are_left_out(posterior, tmp_path):
    table = analysis.export_clues(posterior, tmp_path, positions=dict.fromkeys([501, 1001, 1501], "C"))
    expected = np.zeros(3)
    for ts in posterior:
        for row, variant in enumerate(ts.variants(left=501, right=1502)):
            carriers = set(np.flatnonzero(variant.states() == "C"))
            tree = ts.at(variant.position)
            expected[row] += len(carriers) < 8 and any(set(tree.samples(u)) == carriers for u in tree.nodes())
    assert list(table["draws"]) == list(expected) and expected.min() < len(posterior)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "No sites are chosen"),
        ({"positions": [500]}, "nearest is at 501"),
        ({"positions": {501: "G"}}, "no allele G"),
        ({"positions": [501], "samples": "d"}, "needs 3"),
        ({"region": "2:2-3"}, "no site in"),
    ],
)
def test_a_bad_choice_of_sites_writes_nothing(posterior, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        analysis.export_clues(posterior, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_a_named_site_that_clues_cannot_use_is_an_error(mutated, tmp_path):
    absent = next(v.position for v in mutated.variants(samples=SOUTH) if not v.genotypes.any())
    with pytest.raises(InputError, match=f"cannot use the site at chr2:{absent:.0f}"):
        analysis.export_clues(repeated(mutated), tmp_path, positions=[int(absent)], population=POPULATIONS[1])


@pytest.mark.parametrize("name", ["out.vcf", "out.vcf.gz"])
def test_vcf_holds_a_draw_in_the_inputs_allele_order(tmp_path, name):
    ts = msprime.sim_mutations(ancestry(1, end=301), rate=1e-5, random_seed=1)
    certain = repeated(ts, end=301)
    reader = cyvcf2.VCF(analysis.write_file(tmp_path / name, analysis.vcf_lines(certain)))
    assert reader.samples == list(NAMES)
    for record, variant, alleles in zip(reader, ts.variants(), certain.result.alleles, strict=True):
        assert (record.CHROM, record.POS, record.REF, *record.ALT) == ("chr2", variant.position, *alleles)
        assert record.INFO["AA"] == variant.site.ancestral_state
        assert [alleles[call] for genotype in record.genotypes for call in genotype[:-1]] == list(
            variant.states()
        )
        assert all(genotype[-1] for genotype in record.genotypes[:4])


def test_vcf_support_counts_draws_that_agree():
    def draw(*carriers):
        tables = ancestry(1).dump_tables()
        for position, nodes in zip([10, 20, 30], carriers, strict=True):
            site = tables.sites.add_row(position, "A")
            for node in nodes:
                tables.mutations.add_row(site, node, derived_state="C", time=0)
        return tables.tree_sequence()

    draws = [draw([0], [0], [1]), draw([1], [1], [0]), draw([0], [1], [1]), draw([0], [0], [0, 1])]
    lines = list(analysis.vcf_lines(posterior_of(make_result(draws)), draw=0, samples=NAMES[0]))
    assert [line.split("\t")[9:] for line in lines[-3:]] == [["1|0:1:."], ["1|0:1:0.75"], ["0|1:0.75:0.5"]]


def test_vcf_covers_every_contig_even_one_without_sites(genome):
    barren = make_result([ancestry(1)], contig="4")
    records = [line for line in analysis.vcf_lines(posterior_of(*genome.results, barren)) if line[0] != "#"]
    assert [line.split("\t")[0] for line in records] == ["chr2"] * 40 + ["3"] * 10 + ["chrX"] * 10
