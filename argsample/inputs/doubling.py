"""Haploids that are written as homozygous diploids become haploids. Inbred lines get a note."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from argsample.data import is_autosome
from argsample.inputs.calls import spread_rows
from argsample.inputs.ploidy import collapse, count_heterozygotes, some_sites
from argsample.inputs.records import Records
from argsample.inputs.wording import listing

INBRED_HETEROZYGOSITY = 0.1  # of that expected from the allele frequencies
LEAST_EXPECTED_HETEROZYGOTES = 10
# Hardly any sweep leaves a diploid this homozygous, where this many heterozygous calls are expected.
HAPLOID_HETEROZYGOSITY, TELLING_HETEROZYGOTES = 0.03, 1000
NEIGHBOURS = 16  # at most, among whom an individual's nearest is sought


def settle_doubled_haplotypes(contigs: Sequence[Records]) -> None:
    """The contigs share a history, so one verdict on each individual holds for them all."""
    samples, is_sex_linked = contigs[0].samples, not is_autosome(contigs[0].contig)
    counts = np.array([count_heterozygotes(records) for records in contigs])
    observed, expected = counts.sum(axis=0)
    doubled = (expected >= LEAST_EXPECTED_HETEROZYGOTES) & (observed < INBRED_HETEROZYGOSITY * expected)
    if not doubled.any():
        return
    diploids = np.count_nonzero(expected)
    # In a short region some outbred individuals are homozygous too, but not three in four.
    mostly = 4 * doubled.sum() >= 3 * diploids
    strides = [len(records.calls) / max(len(some_sites(records)), 1) for records in contigs]
    telling = strides @ counts[:, 1] >= TELLING_HETEROZYGOTES
    suspect = doubled & (is_sex_linked | (samples.ages > 0))
    sure = suspect & ((mostly and is_sex_linked) | (telling & (observed < HAPLOID_HETEROZYGOSITY * expected)))
    # Among several species everyone lacks heterozygous calls, but is no nearer to itself than to its kin.
    judged = sure if sure.any() else doubled
    nearest = np.sum([_nearest_distances(records) for records in contigs], axis=0)
    if np.median((2 * observed - nearest)[judged]) > 0:
        return
    notes = []
    if mostly and (doubled & ~sure).any():
        notes.append(
            f"{doubled.sum()} of {diploids} individuals have almost no heterozygous calls and look "
            "like inbred lines. Their identical copies suggest a tiny recent population; "
            "--collapse-inbred makes each line one haplotype."
        )
    elif (doubtful := suspect & ~sure).any():
        notes.append(
            f"There are almost no heterozygous calls in {listing(compress(samples.names, doubtful))}. "
            "If they are pseudo-haploid, or have one copy of this contig, write their calls as haploid "
            "(1, not 1/1): identical copies suggest a tiny recent population."
        )
    for records in contigs:
        records.notes += notes
        if (chosen := sure & (records.samples.ploidy > 1)).any():
            who = f"{listing(compress(samples.names, chosen))}, with almost no heterozygous calls"
            collapse(records, chosen, who)


def _nearest_distances(records: Records) -> np.ndarray:
    """The sampled sites at which each individual's first haplotype differs from the nearest other one."""
    calls = some_sites(records)[:, records.samples.first_haplotypes]
    called, everyone = calls >= 0, np.arange(calls.shape[1])
    nearest = np.full(len(everyone), np.inf)
    for other in spread_rows(everyone, NEIGHBOURS):
        both = called & called[:, [other]]
        shares = (both & (calls != calls[:, [other]])).sum(axis=0) / np.maximum(both.sum(axis=0), 1)
        comparable = both.any(axis=0) & (everyone != other)
        nearest = np.minimum(nearest, np.where(comparable, shares, np.inf))
    return np.minimum(nearest, 1) * called.sum(axis=0)
