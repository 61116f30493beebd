"""Small inputs for the readers' tests."""

import struct
import zlib
from functools import cache

import msprime
import numpy as np

from argsample.inputs import read_datasets

FORMATS = {"GT": "1,Type=String", "PS": "1,Type=Integer", "DP": "1,Type=Integer", "PL": "G,Type=Integer"}
FORMATS["MIN_DP"] = FORMATS["DP"]


def record(position, calls, ref="A", alt="C", *, contig="1", passed=True, info=".", fields="GT"):
    fixed = [contig, str(position), ".", ref, alt, ".", "PASS" if passed else "bad", info, fields]
    return "\t".join(fixed + calls.split())


def vcf_text(records, names="ab", contigs=None):
    lines = ["##fileformat=VCFv4.2", '##INFO=<ID=END,Number=1,Type=Integer,Description="">']
    lines += [f'##FORMAT=<ID={key},Number={rest},Description="">' for key, rest in FORMATS.items()]
    lines += [f"##contig=<ID={name},length={length}>" for name, length in (contigs or {}).items()]
    lines.append("\t".join(["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *names]))
    return "\n".join([*lines, *records, ""])


def bgzf_blocks(data, size=200):
    """The blocks of a bgzip file, the last being the end-of-file marker."""
    blocks = []
    for chunk in [*(data[start : start + size] for start in range(0, len(data), size)), b""]:
        body = zlib.compress(chunk, wbits=-15)
        header = bytes.fromhex("1f8b08040000000000ff060042430200") + struct.pack("<H", len(body) + 25)
        blocks.append(header + body + struct.pack("<II", zlib.crc32(chunk), len(chunk)))
    return blocks


@cache
def simulate(haplotypes=20, length=5e5, seed=1, recombination=1e-8):
    trees = msprime.sim_ancestry(
        haplotypes // 2,
        sequence_length=length,
        recombination_rate=recombination,
        population_size=1e4,
        random_seed=seed,
    )
    return msprime.sim_mutations(trees, rate=1.25e-8, random_seed=seed)


def simulated_array(*args, **options):
    trees = simulate(*args, **options)
    return trees.genotype_matrix(), trees.sites_position + 1


def read(source, **options):
    (dataset,) = read_datasets(source, **options)
    return dataset


def letters(dataset):
    """One string for each site, with N for a missing call."""
    pairs = zip(dataset.alleles, dataset.calls, strict=True)
    return ["".join((*alleles, "N")[call] for call in calls) for alleles, calls in pairs]


def share_at(dataset, position):
    window = np.searchsorted(dataset.missingness.edges, position, side="right") - 1
    return dataset.missingness.share[window]


def has_note(dataset, words):
    return any(words in note for note in dataset.notes)


def check_contract(dataset):
    """Asserts what the comments of Dataset promise."""
    sites, individuals = len(dataset.positions), len(dataset.samples.names)
    assert dataset.start < dataset.end <= dataset.sequence_length
    assert dataset.calls.shape == (sites, dataset.num_haplotypes) and dataset.calls.dtype == np.int8
    assert np.all(np.diff([dataset.start - 1, *dataset.positions, dataset.end]) > 0)
    for alleles, calls in zip(dataset.alleles, dataset.calls, strict=True):
        assert len(set(alleles)) == len(alleles) > 1 and set(calls) - {-1} == set(range(len(alleles)))
    assert np.all(dataset.visibility.at(dataset.positions) > 0)
    assert 0 <= dataset.visibility.values.min() <= dataset.visibility.values.max() <= 1
    for steps in filter(None, (dataset.visibility, dataset.missingness)):
        assert list(steps.edges[[0, -1]]) == [dataset.start, dataset.end] and np.all(np.diff(steps.edges) > 0)
    if dataset.missingness:
        share = dataset.missingness.share
        assert share.shape == (len(dataset.missingness.edges) - 1, dataset.num_haplotypes)
        assert share.dtype == np.float32 and 0 <= share.min() <= share.max() <= 1
    if dataset.phase_sets is not None:
        assert dataset.phase_sets.shape == (sites, individuals) and dataset.phase_sets.dtype == np.int32
        assert dataset.phase_sets.min() >= 0 and not dataset.phase_sets[:, dataset.samples.ploidy != 2].any()
    assert dataset.tally["used"] == sites
