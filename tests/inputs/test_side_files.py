"""Sample tables, masks and ancestral sequences."""

import numpy as np
import pytest

from argsample.errors import InputError
from tests.inputs.builders import check_contract, has_note, letters, read, record, share_at


@pytest.fixture
def source(vcf):
    records = [record(position, "0|1 1|0 0|0", info=f"AA={base}") for position, base in ANCESTRAL.items()]
    return vcf(*records, names=["a", "b", "c,d (e)"], contigs={"1": 1000})


ANCESTRAL = {1: "A", 300: "c|||", 600: "G", 1000: "."}


@pytest.mark.parametrize(
    "table",
    [
        "b\tS\t20\na\tN\t0\n",
        "b S 20\r\n\r\na  N  0",
        "\ufeffName,Population,Age\nb,S,20\n,,\na,N,\n",
        'My samples\n\n"age";"sample";"pop"\n20;"b";"S"\n0;"a";"N"\n',
        "Samples of the study\nb,S,20\na,N,0\n",
        "# sample pop sex age\nb S f 20\n# a comment\na N m 0\n",
    ],
)
def test_sample_tables(source, write, table):
    samples = read(source, samples=write("samples", table)).samples
    assert (samples.names, samples.populations, samples.ages.tolist()) == (("a", "b"), ("N", "S"), [0, 20])


def test_plain_lists_and_argweaver_ages(source, write):
    for samples in (["c,d (e)", "a"], write("names", "c,d (e)\na\n")):
        assert letters(read(source, samples=samples)) == ["ACAA"] * 4
    dataset = read(source, samples=write("ages", "a 0\nb 1500\n"))
    assert dataset.samples.ages.tolist() == [0, 1500] and has_note(dataset, "taken as ages")


def test_ages_may_have_three_decimals(source, write):
    assert read(source, samples=write("ages", "a 0.000\nb 172.410\n")).samples.ages.tolist() == [0, 172.41]


def test_other_columns_are_no_ages(source, write):
    table = write("samples", "name date read_length_bp year\na 2019-03-01 100 2019\nb 2019-04-01 150 2019\n")
    assert not read(source, samples=table).samples.ages.any()
    assert (
        read(source, populations=write("panel", "name pop age\na N 0\nb S 0\n")).samples.populations[1] == "S"
    )


def test_populations_ignore_other_samples(source, write):
    panel = write("panel", "sample\tpop\tsuper_pop\t\nz\tYRI\tAFR\na\tGBR\tEUR\nb\t2\tEUR\n")
    for populations in (panel, {"a": "GBR", "b": 2, "z": "YRI"}):
        dataset = read(source, populations=populations)
        assert dataset.samples.populations == ("GBR", "2", "pop_0") and has_note(dataset, "No population")


def test_include_and_exclude_use_bed_coordinates(source, write):
    include = write("in.bed", "track name=x\nchr1\t0\t500\nchr1\t400\t700\nchr9\t0\t5\n")
    dataset = read(source, include=include, exclude=write("out.bed", "1 299 300\n"))
    check_contract(dataset)
    assert dataset.positions.tolist() == [1, 600] and dataset.tally["at an uncallable base"] == 2
    assert dataset.visibility.edges.tolist() == [1, 300, 301, 701, 1001]
    assert dataset.visibility.values.tolist() == [1, 0, 1, 0]


def test_sample_masks(source, write):
    bed = write("a.bed", "1\t250\t650\n")
    for masks in ({"a": bed}, write("masks", "name\tbed\na\ta.bed\n")):
        dataset = read(source, sample_masks=masks)
        check_contract(dataset)
        assert letters(dataset) == ["ACCAAA", "NNCAAA", "NNCAAA", "ACCAAA"]
        assert dataset.missingness.edges.tolist() == [1, 251, 651, 1001]
        assert share_at(dataset, 300).tolist() == [1, 1, 0, 0, 0, 0]
    everyone = read(source, sample_masks=dict.fromkeys(dataset.samples.names, bed))
    assert everyone.visibility.total == 600 and everyone.missingness is None
    with pytest.raises(InputError, match="'B', which the input lacks"):
        read(source, sample_masks={"a": bed, "B": bed})
    with pytest.raises(InputError, match="'B', which the input lacks"):
        read(source, sample_masks={"a": bed, "B": bed}, samples=["a", "b"])
    assert read(source, sample_masks={"a": bed, "b": bed}, samples=["a", "c,d (e)"]).missingness


def test_a_mask_of_the_genome_may_have_nothing_on_the_chosen_contig(vcf, write):
    path = vcf(*(record(5, "0|1 1|0", contig=name) for name in "123"))
    assert len(read(path, region="3", exclude=write("all.bed", "chr1 0 9\nchr2 0 9\n")).positions) == 1
    with pytest.raises(InputError, match="no interval on contig '3'"):
        read(path, region="3", exclude=write("chr1.bed", "chr1 0 9\n"))


def test_ancestral_alleles(source, write):
    sequence = np.full(1000, "N")
    sequence[np.array(list(ANCESTRAL)) - 1] = [base[0] for base in ANCESTRAL.values()]
    fasta = write("anc.fa", f">chr2\nAC\n>ANCESTOR_for_chromosome:GRCh37:1:1:1000:1\n{''.join(sequence)}\n")
    for ancestral in ("AA", fasta):
        assert read(source, ancestral=ancestral).ancestral.tolist() == [0, 1, -1, -1]
    assert read(source).ancestral is None


@pytest.mark.parametrize(
    ("option", "contents", "message"),
    [
        ("samples", "z\na\n", "names 'z', which .* lacks"),
        ("samples", "\n", "names no sample"),
        ("samples", "a N -5\n", "line 1: 'a' needs one age"),
        ("samples", "a N 0\nb N 1.800\n", "line 2: .* may mark thousands"),
        ("samples", "a;N;1.500\n", "thousands"),
        (
            "samples",
            "name\tAge (years BP)\na\t45000\nb\t\n",
            "line 1: the column 'Age .years BP.' may hold ages",
        ),
        ("samples", "name\tAge (years BP)\na\t45000\n", "line 1: the ages are in years"),
        ("samples", "name\tAge (years BP)\na\t45,000\nb\t0\n", "line 1: the ages are in years"),
        ("samples", "name pop sample_age\na N 1800\nb N 0\n", "'sample_age' may hold ages"),
        ("samples", "ID,Village,DateMeanInBP\na,N,4000\nb,N,0\n", "'DateMeanInBP' may hold ages"),
        ("populations", "name pop age\na N 1800\nb N 0\n", "give the file as --samples"),
        ("exclude", "1\t1 200\t1 500\n", "the start is '1 200'"),
        ("exclude", "chr1 1,200 1,500\n", "line 1: "),
        ("exclude", "1\t1,200\t1,500\n1\t5\t9\n", "line 1: the start is '1,200'"),
        ("samples", "a N\na S\n", "line 2: 'a' is given a second population"),
        ("samples", "a N\n".encode("utf-16"), "not UTF-8"),
        ("populations", "z YRI\n", "none of the samples"),
        ("exclude", "chr7\t0\t5\n", "its contigs are 'chr7'"),
        ("exclude", "1\t0\t5\n1\t9\t7\n", "line 2: 9 to 7"),
        ("exclude", "chr1\t\t5\nchr1\t7\t9\n", "line 1: .* neither a header nor data"),
        ("include", "1\t5000\t6000\n", "no base in 1-1,000"),
        ("sample_masks", "z z.bed\n", "none of the samples"),
        ("sample_masks", "a absent.bed\n", "absent.bed cannot be read"),
        ("ancestral", ">7\nACGT\n", "no sequence for contig '1'"),
        ("ancestral", ">1\nACGT\n", "has 4 bases"),
    ],
)
def test_bad_side_files_name_the_cause(source, write, option, contents, message):
    with pytest.raises(InputError, match=message):
        read(source, **{option: write("side", contents)})


def test_names_with_commas_are_never_chosen_wrongly(vcf):
    with pytest.raises(InputError, match="bcftools reheader"):
        read(vcf(record(1, "0|1 0|0 1|1"), names=["a,b", "a,c", "a"]), samples=["a,b"])
