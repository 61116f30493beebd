import gzip
import subprocess
import sys

import msprime
import numpy as np
import pytest
import tskit

from argsample.errors import InputError
from argsample.inputs import Region, parse_region
from tests.inputs.builders import check_contract, letters, read, record, share_at, simulate

FASTA = ">one\nACGTAC\nGTAA\n>two a description\nACGAACGTNA\n>three\nACGTACCT-C\n"
SITES = "NAMES\tx_1\tx_2\ty\nREGION\tchr2\t101\t900\nPOPS\t0\t0\t1\n50\tAAC\n200\tGTT\n300\tNCA\n400\tAAA\n"


def savings(text, lower):
    return [text, text.replace("\n", "\r\n"), "\ufeff" + text + "\n\n", lower, gzip.compress(text.encode())]


@pytest.mark.parametrize("contents", savings(FASTA, FASTA.lower()))
def test_fasta(write, contents):
    dataset = read(write("in", contents))
    check_contract(dataset)
    assert dataset.samples.names == ("one", "two", "three")
    assert (dataset.start, dataset.end, dataset.positions.tolist()) == (1, 11, [4, 7, 10])
    assert letters(dataset) == ["TAT", "GGC", "AAC"]
    assert dataset.visibility.at([8, 9, 10]).tolist() == [1, 0, 1]


def test_fasta_region_names_the_contig(write):
    dataset = read(write("in.fa", FASTA), region="adh:5-8")
    assert (dataset.contig, dataset.start, dataset.end, dataset.sequence_length) == ("adh", 5, 9, 11)
    assert dataset.positions.tolist() == [7]


def test_iupac_heterozygotes_make_an_unphased_diploid(write):
    dataset = read(write("in.fa", ">a\nARTYA\n>b\nAATCC\n"))
    assert letters(dataset) == ["AGA", "CTC", "AAC"]
    assert dataset.phase_sets.tolist() == [[1, 0], [2, 0], [0, 0]]


def test_a_run_of_n_is_uncalled_for_its_own_sequence(write):
    dataset = read(write("in.fa", f">a\n{'A' * 900}\n>b\n{'A' * 899}C\n>c\n{'N' * 300}{'A' * 600}\n"))
    assert dataset.missingness.edges.tolist() == [1, 301, 901]
    assert dataset.missingness.share.tolist() == [[0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize("contents", savings(SITES, SITES.replace("GTT", "gtt").replace("NAMES", "#NAMES")))
def test_sites(write, contents):
    dataset = read(write("in", contents), region="2")
    check_contract(dataset)
    assert (dataset.contig, dataset.start, dataset.end) == ("chr2", 101, 901)
    assert (dataset.samples.names, dataset.samples.populations) == (("x", "y"), ("pop_0", "pop_1"))
    assert letters(dataset) == ["GTT", "NCA"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (FASTA[:-3], "'three' has 8 columns, but 'one' has 10"),
        (FASTA.replace("GTAA", "GEAA"), "column 8 of sequence 'one'"),
        (FASTA.replace("three", "one"), "repeats the sample name 'one'"),
        (gzip.compress(FASTA.encode())[:-9], "truncated"),
        (SITES[:-2], "line 7.*truncated"),
        (SITES.replace("300", "100"), "line 6: positions"),
        (SITES.replace("REGION", "RANGE"), "NAMES and REGION"),
        (b"\x89KAS\r\n\x1a\n", "truncated"),
        ("", "is empty"),
        ("some words", "no format"),
    ],
)
def test_bad_files_name_the_cause(write, contents, message):
    with pytest.raises(InputError, match=message):
        read(write("in", contents))


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "absent.vcf")
    with pytest.raises(InputError, match="folder"):
        read(tmp_path)


def test_tree_sequence_files(tmp_path):
    trees = simulate()
    trees.dump(tmp_path / "in.trees")
    pytest.importorskip("tszip").compress(trees, tmp_path / "in.tsz")
    for source in (trees, tmp_path / "in.trees", tmp_path / "in.tsz"):
        dataset = read(source, ancestral="AA")
        check_contract(dataset)
        assert (dataset.start, dataset.end, dataset.visibility.mean) == (0, 500_000, 1)
        assert np.array_equal(dataset.positions, trees.sites_position)
        assert letters(dataset) == ["".join(variant.states()) for variant in trees.variants()]
        assert not dataset.ancestral.any()


def test_tree_sequence_samples_and_bare_stretches():
    demography = msprime.Demography()
    demography.add_population(name="Altai", initial_size=100)
    sets = [msprime.SampleSet(1), msprime.SampleSet(1, time=50, ploidy=1)]
    trees = msprime.sim_ancestry(sets, demography=demography, sequence_length=1000, random_seed=1)
    tables = trees.delete_intervals([[0, 100], [400, 500]]).dump_tables()
    tables.individuals.metadata_schema = tskit.MetadataSchema.permissive_json()
    tables.individuals.packset_metadata([b'{"name": "new"}', b'{"name": "old"}'])
    tables.edges.keep_rows((tables.edges.child != 2) | (tables.edges.left < 500))
    dataset = read(tables.tree_sequence())
    samples = dataset.samples
    assert (samples.names, samples.populations) == (("new", "old"), ("Altai", "Altai"))
    assert (samples.ploidy.tolist(), samples.ages.tolist()) == ([2, 1], [0, 50])
    assert dataset.visibility.at([50, 100, 450, 999]).tolist() == [0, 1, 0, 1]
    assert share_at(dataset, 700).tolist() == [0, 0, 1]


def test_arrays_are_read_and_left_unchanged():
    genotypes = np.array([[[0, 2], [0, -2]], [[1, 1], [1, -2]], [[-1, 0], [1, -2]]], dtype=np.int8)
    before, positions = genotypes.copy(), np.array([0.5, 7.25, 7.5])
    dataset = read(genotypes, positions=positions)
    check_contract(dataset)
    assert (dataset.start, dataset.end, dataset.samples.ploidy.tolist()) == (0, 8, [2, 1])
    assert letters(dataset) == ["020", "N01"]
    assert np.array_equal(genotypes, before) and positions[1] == 7.25
    assert letters(read([[0, 1, np.nan]], positions=[3])) == ["01N"]
    assert letters(read(np.array([[0, 1]], np.uint8), positions=[3])) == ["01"]
    assert read(np.empty((0, 4), int), positions=[], region="1:1-50").visibility.total == 50


@pytest.mark.parametrize(
    ("genotypes", "positions", "message"),
    [
        ([[0, 1]], None, "Give `positions`"),
        ([[0, 1], [1, 0]], [4, 4], r"positions\[1\]"),
        ([[0, 0.5]], [4], "whole allele numbers"),
        ([0, 1], [4, 5], "shape"),
        ([[0, 1], [0]], [4, 5], "not regular"),
    ],
)
def test_bad_arrays(genotypes, positions, message):
    with pytest.raises(InputError, match=message):
        read(genotypes, positions=positions)


def test_regions():
    assert parse_region("chr2:1,000-2,000") == Region("chr2", 1000, 2000)
    assert parse_region("X") == Region("X", None, None)
    assert parse_region("a:b:5-") == Region("a:b", 5, None)
    for text in ("", "2:0-5", "2:9-3", "2:x-y", ":1-2", "2:5"):
        with pytest.raises(InputError, match="region"):
            parse_region(text)


def test_reading_a_vcf_imports_no_slow_library(vcf):
    code = "import sys, argsample.inputs as i; i.read_datasets(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, vcf(record(1, "0|1 0|0"))], text=True)
    assert not {"scipy", "pandas", "msprime", "demes", "tszip"} & set(loaded.split())
