"""Haplotypes within individuals: their phase, and inbred lines whose copies are one haplotype."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress

import numpy as np

from argsample.data import MISSING, Samples
from argsample.errors import InputError
from argsample.inputs.calls import allele_counts, blocks, spread_rows
from argsample.inputs.records import UNPHASED, Records
from argsample.inputs.statistics import heterozygosity
from argsample.inputs.wording import listing

LEAST_UNPHASED = 10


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
    local = _phased_only_locally(records, labels)
    for rows in blocks(*records.calls.shape):
        copies, block = _copies(records.calls[rows], samples), labels[rows]
        block[(block == 0) & local] = UNPHASED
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


def _phased_only_locally(records: Records, labels: np.ndarray) -> np.ndarray:
    """The diploids whose `|` calls lie amid many unphased ones: reads phased them, and their PS was lost."""
    calls, labels = some_sites(records), _spread(labels, records)
    shared = (allele_counts(calls) > 1).sum(axis=1) > 1  # no population can phase a singleton
    heterozygous = _heterozygous(_copies(calls, records.samples)) & shared[:, None]
    unphased, phased = ((heterozygous & (labels == label)).sum(axis=0) for label in (UNPHASED, 0))
    local = (
        (unphased >= LEAST_UNPHASED) & (2 * unphased > phased) & (phased > 0) & (records.samples.ploidy == 2)
    )
    if local.any():
        names = listing(compress(records.samples.names, local))
        records.notes.append(
            f"Over a third of the shared heterozygous calls of {names} are unphased, "
            "so their `|` calls without PS are taken as unphased too."
        )
    return local


def _spread(matrix: np.ndarray, records: Records) -> np.ndarray:
    return spread_rows(matrix, max(200, 1_000_000 // records.calls.shape[1]))


def some_sites(records: Records) -> np.ndarray:
    return _spread(records.calls, records)


def count_heterozygotes(records: Records) -> tuple[np.ndarray, np.ndarray]:
    """Each individual's heterozygous calls at a sample of the sites, and the number under random mating."""
    calls = some_sites(records)
    copies = _copies(calls, records.samples)
    expected = np.einsum("s,si->i", heterozygosity(calls), (copies >= 0).all(axis=0))
    return _heterozygous(copies).sum(axis=0), expected * (records.samples.ploidy > 1)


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
        f"Collapsed to one haplotype each: {who}. {residual:,} heterozygous calls "
        f"({residual / max(len(calls) * len(merged), 1):.1%} of theirs) became missing."
    )
    records.calls, records.samples, coverage.uncalled = calls, collapsed, uncalled
