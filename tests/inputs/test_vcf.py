import gzip

import cyvcf2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from argsample.errors import InputError
from argsample.inputs import calls, read_datasets
from argsample.inputs.formats import vcf as vcf_reader
from tests.inputs.builders import (
    bgzf_blocks,
    check_contract,
    has_note,
    letters,
    read,
    record,
    share_at,
    simulate,
    vcf_text,
)

TEXT = vcf_text([record(10 * n, "0|1 1|0", "G", "T") for n in range(1, 30)], contigs={"1": 400})


def test_simulated_vcf_and_bcf_give_the_simulated_calls(write, tmp_path):
    trees = simulate()
    path = write("in.vcf", trees.as_vcf())
    reader = cyvcf2.VCF(str(path))
    writer = cyvcf2.Writer(str(tmp_path / "in.bcf"), reader, mode="wb")
    for variant in reader:
        writer.write_record(variant)
    writer.close()
    for dataset in (read(path), read(tmp_path / "in.bcf")):
        check_contract(dataset)
        assert letters(dataset) == letters(read(trees))
        assert (dataset.start, dataset.end, dataset.sequence_length) == (1, 500_001, 500_001)
        assert dataset.missingness is None and dataset.phase_sets is None


@pytest.mark.parametrize(
    "contents",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("G\tT", "g\tt"),
        TEXT.replace("\n1\t", "\nchr1\t").replace("ID=1,", "ID=chr1,"),
        TEXT.rstrip(),
        TEXT + "\n \n",
        gzip.compress(TEXT.encode()),
        b"".join(bgzf_blocks(TEXT.encode())),
    ],
    ids=["crlf", "lower case", "prefix", "no newline", "empty lines", "gzip", "bgzip"],
)
def test_the_way_a_file_is_saved_changes_nothing(write, contents):
    dataset = read(write("in", contents), region="1:1-400")
    assert letters(dataset) == ["GTTG"] * 29
    assert dataset.positions.tolist() == list(range(10, 300, 10))


def test_every_cut_inside_the_last_record_is_refused_quietly(write, capfd):
    for cut in range(TEXT.rindex("\n", 0, -1) + 2, len(TEXT) - 1):
        with pytest.raises(InputError, match="truncated"):
            read(write("cut.vcf", TEXT[:cut]))
    assert capfd.readouterr().err == ""


def test_cut_compressed_files_are_refused(write):
    blocks, packed = bgzf_blocks(TEXT.encode()), gzip.compress(TEXT.encode())
    cuts = [b"".join(blocks[:count]) for count in range(1, len(blocks))]
    for contents in cuts + [packed[:size] for size in range(20, len(packed), 7)]:
        with pytest.raises(InputError, match="truncated"):
            read(write("cut.vcf.gz", contents))


def test_long_plain_gzip_cut_in_its_trailer_is_refused(write):
    packed = gzip.compress(vcf_text([record(n, "0|1 1|0") for n in range(1, 9000)]).encode())
    for size in (len(packed) // 2, len(packed) - 3):
        with pytest.raises(InputError, match="truncated"):
            read(write("cut.vcf.gz", packed[:size]))


def test_records_are_tallied_by_reason(vcf):
    dataset = read(
        vcf(
            record(10, "0|1 2|0", alt="C,G"),
            record(20, "0|1 0|0", alt="AT"),
            record(30, "0|1 0|0", alt="<DEL>"),
            record(40, "1|1 1|1"),
            record(50, "0|1 2|0", alt="C,*"),
            record(60, "0|1 2|0", "AT", "A,GT"),
            record(70, "2|1 1|1", alt="C,T"),
            record(80, "0|1 0|0", alt="*"),
        )
    )
    check_contract(dataset)
    assert letters(dataset) == ["ACGA", "ACNA", "ANGA", "TCCC"]
    assert dataset.alleles[-1] == ("C", "T")
    skipped = ["indel", "structural variant", "not varying among the samples", "spanning deletion"]
    assert dataset.tally == {"used": 4} | dict.fromkeys(skipped, 1)
    assert dataset.visibility.total == 71


@pytest.mark.parametrize(
    ("first", "second", "alt", "expected"),
    [
        ("0|1 0|0", "1|0 0|1", "G", "GCAG"),
        ("0/1 0/0", "0/1 0/0", "G", "GCAA"),
        ("0/1 0/0", "1/0 0/0", "C", "ACAA"),
        (".|1 0|.", "1|. 0|0", "G", "GCAN"),
        ("1|0 1|0", "1|0 0|0", "G", "NACA"),
    ],
)
def test_split_records_are_merged(vcf, first, second, alt, expected):
    dataset = read(vcf(record(5, first), record(5, "0|1 0|0", alt="AT"), record(5, second, alt=alt)))
    assert letters(dataset) == [expected]


@pytest.mark.parametrize("batch", [1, 100])
def test_close_snps_in_one_record_are_parted(vcf, monkeypatch, batch):
    monkeypatch.setattr(vcf_reader, "BATCH_RECORDS", batch)
    path = vcf(
        record(10, "1/2 0/3", "CAGT", "TAGA,CAGC,CT", info="AA=TAGT"),
        record(11, "0/1 0/0", "A", "G"),
        record(20, "0/1 0/0", "ACACACACAC", "CACACACACA"),
    )
    dataset = read(path, ancestral="AA")
    check_contract(dataset)
    assert dataset.positions.tolist() == [10, 11, 13] and letters(dataset) == ["TCCN", "AGAA", "ACTN"]
    assert dataset.ancestral.tolist() == [1, -1, 0] and dataset.tally["not a SNP"] == 1
    first = dataset.phase_sets[:, 0]
    assert 0 < first[0] == first[2] != first[1] > 0


def test_merged_files_of_variants_alone_are_refused(write):
    text = simulate().as_vcf()
    with pytest.raises(InputError, match=r"almost no reference calls for 'tsk_0'.*missing-to-ref"):
        read(write("merged.vcf", text.replace("0|0", "./.")))
    distant = [record(n, "./. 1/1 1/1" if n % 50 else "0/0 0/1 1/1") for n in range(1, 2000)]
    assert len(read(write("distant.vcf", vcf_text(distant, names="abc"))).positions) == 39
    haploids = [record(n, "1 ." if n % 2 else ". 1") for n in range(1, 200)]
    with pytest.raises(InputError, match="almost no reference calls"):
        read(write("haploids.vcf", vcf_text(haploids)))
    outgroup = [record(n, "0/1 0/0 ./." if n % 3 == 0 else "0/0 0/0 1/1") for n in range(1, 200)]
    assert len(read(write("outgroup.vcf", vcf_text(outgroup, names="abc"))).positions) == 199
    rows = [record(n, "./." if n % 2 else "0/1") for n in range(1, 200)]
    assert len(read(write("alone.vcf", vcf_text(rows, names="a"))).positions) == 99


def test_ploidy_is_each_samples_own(vcf):
    dataset = read(
        vcf(record(1, ". ./. 0|1|1"), record(9, "0|1 1 0|0|0"), record(20, "1 0 0|0|0"), names="abc")
    )
    assert dataset.samples.ploidy.tolist() == [2, 1, 3]
    assert letters(dataset) == ["NNNACC", "ACCAAA", "CNAAAA"]
    assert has_note(dataset, "ploidy of 'a' changes") and dataset.phase_sets is None


def test_phase_sets(vcf):
    rows = ["0|1:5 0/1:5", "1|0:5 0/1:.", "0|1:30 1/1:.", "0|1:. 0/.:."]
    labels = read(vcf(*(record(n + 1, row, fields="GT:PS") for n, row in enumerate(rows)))).phase_sets
    first, second = labels.T.tolist()
    assert 0 < first[0] == first[1] != first[2] > 0 and first[3] == 0
    assert second[2] == 0 and len(set(second)) == 4


@pytest.mark.parametrize("call", ["0/1/1", "0|1/1"])
def test_unphased_polyploids_are_refused_by_name(vcf, call):
    with pytest.raises(InputError, match="position 7: 'b' has ploidy 3"):
        read(vcf(record(3, "0/1 1/1/1"), record(7, f"0/1 {call}")))


def test_genotype_likelihoods_follow_the_alleles_seen(vcf):
    path = vcf(
        record(1, "0/1:10,0,20 1:30,0", fields="GT:PL"),
        record(2, "0/2:10,99,99,0,99,20 0:0,99,10", alt="C,G", fields="GT:PL"),
        record(3, "0/1:. 0:0,20", fields="GT:PL"),
    )
    nan = np.nan
    expected = [
        [[0.1, 1, 0.01], [1e-3, 1, 0]],
        [[0.1, 1, 0.01], [1, 0.1, 0]],
        [[nan, nan, nan], [1, 0.01, 0]],
    ]
    np.testing.assert_allclose(read(path, genotype_likelihoods=True).genotype_likelihoods, expected, 1e-6)
    assert read(path).genotype_likelihoods is None
    collapsed = read(path, genotype_likelihoods=True, collapse_inbred=True)
    assert collapsed.genotype_likelihoods.shape == (0, 2, 3)


def test_gvcf_blocks_give_exact_callability(vcf):
    def block(start, end, calls, **options):
        return record(start, calls, alt="<NON_REF>", info=f"END={end}", fields="GT:DP", **options)

    path = vcf(
        block(1, 999, "0/0:9 0/0:9"),
        record(1000, "0/1 0/0", alt="C,<NON_REF>"),
        block(1001, 2000, "0/0:9 0/0:0"),
        block(2001, 3000, "./.:0 ./.:0"),
        block(4001, 5000, "0/0:9 0/0:9"),
        block(5001, 6000, "0/0:9 0/0:9", passed=False),
    )
    dataset = read(path)
    check_contract(dataset)
    assert dataset.visibility.edges.tolist() == [1, 2001, 4001, 5001, 6001]
    assert dataset.visibility.values.tolist() == [1, 0, 1, 0]
    assert share_at(dataset, 1001).tolist() == [0, 0, 1, 1] and not share_at(dataset, 1000).any()
    assert read(path, region="1:500-600").visibility.total == 101


def test_a_reference_call_without_reads_is_missing_unless_it_was_imputed(vcf):
    rows = ["0/0:0 0/1:9 0:0", "0|0:0 0/1:0 0:4", "0/0:. 0/1:9 1:0"]
    path = vcf(*(record(n + 1, row, fields="GT:DP") for n, row in enumerate(rows)), names="abc")
    assert letters(read(path)) == ["NNACN", "AAACA", "AAACC"]


def test_all_sites_missingness_is_exact_in_few_windows(vcf):
    rows = [
        record(n, "0|1 0|0") if n % 100 == 2 else record(n, "0/0 ./." if n % 4 == 0 else "0/0 0/0", alt=".")
        for n in range(1, 3001)
    ]
    missingness = read(vcf(*rows)).missingness
    assert len(missingness.share) <= 30
    np.testing.assert_allclose(np.diff(missingness.edges) @ missingness.share, [0, 0, 750, 750], atol=0.01)


def test_each_contig_gives_a_data_set_in_file_order(vcf):
    path = vcf(
        record(5, "0|1 1", contig="X"),
        record(5, "0|1 1|1", contig="2"),
        record(5, "0|1 1|1", alt="AT", contig="3"),
    )
    first, second = read_datasets(path)
    assert (first.contig, first.num_haplotypes, second.contig, second.num_haplotypes) == ("X", 3, "2", 4)
    assert has_note(first, "left out: '3'")
    assert read(path, region="chr2").contig == "2"


def test_a_file_without_records_is_a_contig_without_variants(vcf):
    dataset = read(vcf(contigs={"1": 500}))
    check_contract(dataset)
    assert (len(dataset.positions), dataset.visibility.total) == (0, 500)
    assert read(vcf(), region="7:11-20").visibility.total == 10


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        ([record(9, "0|1 0|0"), record(3, "0|1 0|0")], {}, "1:3 comes after position 9"),
        ([record(1, "0|1 0|0", contig=name) for name in "121"], {}, "not together"),
        ([record(9, "0|2 0|0")], {}, "1:9: a genotype has allele 2"),
        ([record(9, "0/R 0/0")], {}, "first record cannot be read"),
        ([record(9, "0|1 0|0"), record(10, "0|1")], {}, "record after 1:9"),
        ([record(9, "0|1 0|0")], {"region": "1:20-30"}, "no records in the region 1:20-30"),
        ([record(9, "0|1 0|0")], {"region": "5"}, "no records in the region 5"),
        ([record(9, "0|1 0|0")], {"genotype_likelihoods": True}, "no PL or GL"),
        ([record(9, "0|1 0|0")], {"ancestral": "AA"}, "no ancestral alleles"),
        ([record(9, "0|1 0|0", passed=False)], {}, "failed FILTER: 1"),
        ([record(9, "0 1")], {"samples": ["a"]}, "one haplotype"),
        ([], {}, "no records"),
    ],
)
def test_bad_input_names_its_cause(vcf, records, options, message):
    with pytest.raises(InputError, match=message):
        read(vcf(*records), **options)


def test_input_beyond_the_size_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(calls, "memory_limit", lambda: 100)
    with pytest.raises(InputError, match="--region or --samples"):
        read(write("in.vcf", TEXT))


CALLS = st.sampled_from(["0|0", "0|1", "1|0", "1/1", "0/1", "./.", "0/.", ".", "0", "1"])
ALTS = st.sampled_from(["C", "g", "C,T", "AT", "*", "T,*", "<NON_REF>"])
ROWS = st.tuples(st.integers(0, 3), st.lists(CALLS, min_size=3, max_size=3), ALTS, st.integers(0, 4))


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(ROWS, min_size=1, max_size=12))
def test_any_records_keep_the_contract_whatever_the_batch_size(vcf, monkeypatch, rows):
    positions = 5 + np.cumsum([row[0] for row in rows])
    records = [
        record(position, " ".join(genotypes), alt=alt, passed=luck > 0)
        for position, (_, genotypes, alt, luck) in zip(positions, rows, strict=True)
    ]
    path = vcf(record(1, "0 1 0"), *records, names="abc")
    results = []
    for size in (1, 100):
        monkeypatch.setattr(vcf_reader, "BATCH_RECORDS", size)
        dataset = read(path)
        check_contract(dataset)
        assert sum(dataset.tally.values()) == len(rows) + 1
        results.append((letters(dataset), dataset.tally, np.asarray(dataset.phase_sets).tolist()))
    assert results[0] == results[1]


def test_fields_follow_the_chosen_samples(vcf):
    rows = ["0|1:1:0,10,20 0|1:1:10,0,20 0|0:.:0,30,40", "0|1:1:0,10,20 1|0:2:20,0,10 1|1:.:40,30,0"]
    path = vcf(*(record(n + 1, row, fields="GT:PS:PL") for n, row in enumerate(rows)), names="abc")
    dataset = read(path, samples=["b", "c"], genotype_likelihoods=True)
    assert 0 < dataset.phase_sets[0, 0] != dataset.phase_sets[1, 0] > 0
    np.testing.assert_allclose(dataset.genotype_likelihoods[1], [[0.01, 1, 0.1], [1e-4, 1e-3, 1]], 1e-6)


def test_damaged_fields_are_refused(write):
    text = vcf_text([record(1, "0|1:1 0|0:1", "G", "T", fields="GT:PS")]).encode()
    with pytest.raises(InputError, match="FORMAT/PS has no valid Type"):
        read(write("in.vcf", text.replace(b"Type=Integer", b"Type=Number")))
    with pytest.raises(InputError, match="not UTF-8"):
        read(write("in.vcf", text.replace(b"G\tT", b"G\t\xff")))


def test_freebayes_blocks_are_called_and_its_doubted_variants_are_not(write):
    records = [
        record(1, "9 9", alt="<*>", info="END=99", fields="DP"),
        record(100, "0/1 0/0").replace("\t.\tPASS", "\t50\t."),
        record(101, "0/1 0/0").replace("\t.\tPASS", "\t0.01\t."),
        record(102, "9 0", alt="<*>", info="END=200", fields="DP"),
    ]
    text = vcf_text(records).replace("\n", "\n##source=freeBayes v1.3.6\n", 1)
    dataset = read(write("in.vcf", text))
    assert dataset.positions.tolist() == [100] and dataset.tally["with QUAL under 3"] == 1
    assert dataset.visibility.total == 200
    assert np.diff(dataset.missingness.edges) @ dataset.missingness.share == pytest.approx([0, 0, 99, 99])
    assert len(read(write("other.vcf", vcf_text(records))).positions) == 2


def test_a_block_without_reads_is_uncalled_by_its_least_depth(vcf):
    blocks = [
        record(start, f"0/0:{depth} 0/0:{depth}", alt="<*>", info=f"END={start + 99}", fields="GT:MIN_DP")
        for start, depth in ((1, 9), (101, 0), (201, 9))
    ]
    assert read(vcf(*blocks)).visibility.values.tolist() == [1, 0, 1]


@pytest.mark.parametrize("lost", ["failed", "uncalled", "removed"])
def test_a_filter_that_spares_only_the_snps_is_refused(vcf, lost):
    rng, records = np.random.default_rng(1), []
    for position in range(1, 4000):
        if position % 20 == 0:
            records.append(record(position, "0|1 0|0"))
        elif (kept := rng.random() < 0.6) or lost != "removed":
            calls = "./. ./." if lost == "uncalled" and not kept else "0/0 0/0"
            records.append(record(position, calls, alt=".", passed=kept or lost != "failed"))
    with pytest.raises(InputError, match="spared variants"):
        read(vcf(*records))


@pytest.mark.parametrize(("every", "sets"), [(2, 60), (5, 12)])
def test_phased_calls_amid_many_unphased_ones_have_lost_their_sets(vcf, every, sets):
    records = (record(n, "0|1 1|0" if n % every else "0/1 1|0") for n in range(1, 61))
    labels = read(vcf(*records)).phase_sets
    assert len(set(labels[:, 0]) - {0}) == sets and not labels[:, 1].any()
