"""Haplotypes within individuals: their phase, and inbred lines whose copies are one haplotype."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress

import numpy as np

from argsample.data import MISSING, Samples, is_autosome
from argsample.errors import InputError
from argsample.inputs.calls import blocks, spread_rows
from argsample.inputs.records import UNPHASED, Records
from argsample.inputs.statistics import heterozygosity
from argsample.inputs.wording import listing

INBRED_HETEROZYGOSITY = 0.1  # of that expected from the allele frequencies
LEAST_EXPECTED_HETEROZYGOTES = 10
# Hardly any sweep leaves a diploid this homozygous, where this many heterozygous calls are expected.
HAPLOID_HETEROZYGOSITY, TELLING_HETEROZYGOTES = 0.03, 1000


def _copies(matrix: np.ndarray, samples: Samples) -> np.ndarray:
    """[largest ploidy, sites, individuals]. An individual with fewer copies repeats its last."""
    first = samples.first_haplotypes
    columns = [first + np.minimum(copy, samples.ploidy - 1) for copy in range(samples.ploidy.max())]
    return np.stack([matrix[:, each] for each in columns])


def _heterozygous(copies: np.ndarray) -> np.ndarray:
    return ((copies >= 0) & (copies != copies.max(axis=0))).any(axis=0)


def phase_sets(records: Records) -> np.ndarray | None:
    """The labels of Dataset.phase_sets, made in place from those the reader left."""
    labels, samples = records.phase, records.samples
    if labels is None:
        return None
    for rows in blocks(*records.calls.shape):
        copies, block = _copies(records.calls[rows], samples), labels[rows]
        block[(copies == copies[0]).all(axis=0)] = 0
        for site, individual in np.argwhere((block != 0) & (samples.ploidy > 2))[:1]:
            raise InputError(
                f"{records.place}, position {records.positions[rows][site]:.0f}: "
                f"'{samples.names[individual]}' has ploidy {samples.ploidy[individual]} and an unphased "
                "heterozygous call. Phase is sampled for diploids only. Phase the sample along the whole "
                "contig, or leave it out with --samples."
            )
        own_label = np.arange(*rows.indices(len(labels)), dtype=np.int32)[:, None] + 1
        block[:] = np.where(block == UNPHASED, own_label, np.where(block > 0, block + len(labels), 0))
    return labels if labels.any() else None


def _some_sites(records: Records) -> np.ndarray:
    return spread_rows(records.calls, max(200, 1_000_000 // records.calls.shape[1]))


def count_heterozygotes(records: Records) -> tuple[np.ndarray, np.ndarray]:
    """Each individual's heterozygous calls at a sample of the sites, and the number under random mating."""
    calls = _some_sites(records)
    copies = _copies(calls, records.samples)
    expected = np.einsum("s,si->i", heterozygosity(calls), (copies >= 0).all(axis=0))
    return _heterozygous(copies).sum(axis=0), expected * (records.samples.ploidy > 1)


def settle_doubled_haplotypes(records: Records) -> None:
    """Haploids that are written as homozygous diploids become haploids. Inbred lines get a note."""
    samples = records.samples
    diploids = np.count_nonzero(samples.ploidy > 1)
    observed, expected = count_heterozygotes(records)
    doubled = (expected >= LEAST_EXPECTED_HETEROZYGOTES) & (observed < INBRED_HETEROZYGOSITY * expected)
    if not doubled.any():
        return
    # In a short region some outbred individuals are homozygous too, but not three in four.
    mostly, is_sex_linked = 4 * doubled.sum() >= 3 * diploids, not is_autosome(records.contig)
    telling = expected * len(records.calls) / len(_some_sites(records)) >= TELLING_HETEROZYGOTES
    suspect = doubled & (is_sex_linked | (samples.ages > 0))
    sure = suspect & ((mostly and is_sex_linked) | (telling & (observed < HAPLOID_HETEROZYGOSITY * expected)))
    if sure.any():
        who = f"{listing(compress(samples.names, sure))}, with almost no heterozygous calls, are"
        collapse(records, sure, who)
    if mostly and (doubled & ~sure).any():
        records.notes.append(
            f"{doubled.sum()} of {diploids} individuals have almost no heterozygous calls and look "
            "like inbred lines. Their identical copies suggest a tiny recent population; "
            "--collapse-inbred makes each line one haplotype."
        )
    elif (doubtful := suspect & ~sure).any():
        records.notes.append(
            f"There are almost no heterozygous calls in {listing(compress(samples.names, doubtful))}. "
            "If they are pseudo-haploid, or have one copy of this contig, write their calls as haploid "
            "(1, not 1/1): identical copies suggest a tiny recent population."
        )


def collapse(records: Records, chosen: np.ndarray, who: str) -> None:
    """Makes each chosen individual one haplotype, which is missing where its copies differ."""
    samples, coverage = records.samples, records.coverage
    collapsed = replace(samples, ploidy=np.where(chosen, 1, samples.ploidy))
    kept, merged = ~chosen[samples.owner], collapsed.first_haplotypes[chosen]
    kept[samples.first_haplotypes] = True
    calls, residual = records.calls.compress(kept, axis=1), 0
    for rows in blocks(*records.calls.shape):
        copies = _copies(records.calls[rows], samples)[:, :, chosen]
        heterozygous = _heterozygous(copies)
        calls[rows, merged] = np.where(heterozygous, MISSING, copies.max(axis=0))
        residual += int(heterozygous.sum())
    uncalled = np.empty((len(coverage.left), -(-collapsed.num_haplotypes // 8)), dtype=np.uint8)
    for rows in blocks(len(uncalled), samples.num_haplotypes):
        flags = np.unpackbits(coverage.uncalled[rows], axis=1, count=samples.num_haplotypes)
        own = flags[:, kept]
        own[:, merged] = _copies(flags, samples)[:, :, chosen].all(axis=0)
        uncalled[rows] = np.packbits(own, axis=1)
    if records.likelihoods is not None:
        halved = chosen & (samples.ploidy == 2)
        homozygous = records.likelihoods[:, halved][:, :, [0, 2, 1]]
        homozygous[:, :, 2] = 0
        largest = homozygous.max(axis=2, keepdims=True)
        records.likelihoods[:, halved] = homozygous / np.where(largest > 0, largest, np.nan)
        records.likelihoods[(calls[:, collapsed.first_haplotypes] == MISSING) & chosen] = np.nan
    records.notes.append(
        f"{who} collapsed to one haplotype each; {residual:,} heterozygous calls "
        f"({residual / max(len(calls) * len(merged), 1):.1%} of theirs) became missing."
    )
    records.calls, records.samples, coverage.uncalled = calls, collapsed, uncalled
