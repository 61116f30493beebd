"""Noticing input whose rare variants have been removed.

Under any history of one population, the expected number of variants with k carriers does not rise with k:
the worst bottleneck only makes it flat. Input is thinned if it has far fewer rare variants than even that.
"""

from __future__ import annotations

import numpy as np

from argsample.errors import InputError
from argsample.inputs.calls import blocks, spread_rows
from argsample.inputs.ploidy import count_heterozygotes
from argsample.inputs.records import Records

MOST_CELLS = 4_000_000
LEAST_HAPLOTYPES = 12
OUTBRED_HETEROZYGOSITY = 0.5  # of that expected from the allele frequencies
MOSTLY_DISTINCT = 0.65  # duplicating every sample leaves half
LEAST_EXPECTED = 8
REFUSED_SHARE = 0.1  # of the rare variants that a flat spectrum has
NOTED_SHARE = 0.25  # of the singletons that a constant population has
LEAST_NOTED_SITES = 500
DOUBTFUL = 0.01  # the likelihood of the next best genotype, as at six or seven reads
NOTED_DOUBT = 0.25  # of the calls, as at a mean depth of eight


def check_not_thinned(records: Records) -> None:
    calls = spread_rows(records.calls, max(2_000, MOST_CELLS // records.calls.shape[1]))
    observed, expected = count_heterozygotes(records)
    if observed.sum() < OUTBRED_HETEROZYGOSITY * expected.sum():
        # An inbred line's singletons look like doubletons.
        calls = calls[:, records.samples.first_haplotypes]
    carriers = _carriers(calls)
    if most := _missing_class(carriers):
        # So do those of a sample that is present twice.
        distinct = _distinct_haplotypes(calls)
        if distinct.mean() < MOSTLY_DISTINCT:
            most = _missing_class(_carriers(calls[:, distinct]))
    if most:
        raise InputError(
            f"{records.place} looks thinned, as by a genotyping array or a frequency filter: almost none "
            f"of its {len(records.calls):,} variants has a minor allele count of {most} or less, though such "
            "variants are the commonest in sequence data. Ages would be confidently wrong. Use unfiltered "
            "calls, or state the share of all variants that was kept with --variant-fraction."
        )
    if len(carriers) >= LEAST_NOTED_SITES and carriers.shape[1] >= LEAST_HAPLOTYPES:
        singletons = np.mean(carriers.sum(axis=1) == 1)
        if singletons < NOTED_SHARE / np.sum(1 / np.arange(1, carriers.shape[1])):
            records.notes.append(
                f"Only {singletons:.1%} of the variants are singletons. A bottleneck, relatives or deep "
                "structure can do that; if the variants were thinned instead, give --variant-fraction."
            )


def note_low_depth(records: Records) -> None:
    if records.likelihoods is None:
        return
    next_best = np.sort(spread_rows(records.likelihoods, 2_000))[:, :, 1]
    next_best = next_best[next_best < 1]  # the others are missing, or have no likelihoods
    if len(next_best) and (doubt := np.mean(next_best > DOUBTFUL)) > NOTED_DOUBT:
        records.notes.append(
            f"{doubt:.0%} of the calls have a quality under 20. At such depth rare variants go unseen, which "
            "makes ages too young. Give the share of variants that was found with --variant-fraction."
        )


def _carriers(calls: np.ndarray) -> np.ndarray:
    """bool [sites, haplotypes]: which have the rarer allele."""
    carriers = calls > 0
    flipped = carriers.sum(axis=1) > (calls == 0).sum(axis=1)
    carriers[flipped] = calls[flipped] == 0
    return carriers


def _distinct_haplotypes(calls: np.ndarray) -> np.ndarray:
    """Whether each haplotype differs from every earlier one, judged on a few hundred sites."""
    some = spread_rows(calls, 500)
    zero, other = (some == 0).astype(np.float32), (some > 0).astype(np.float32)
    index = np.arange(calls.shape[1])
    distinct = np.ones(len(index), dtype=bool)
    for columns in blocks(len(index), len(index)):
        differences = zero[:, columns].T @ other + other[:, columns].T @ zero
        shared = (zero + other)[:, columns].T @ (zero + other)
        # Haplotypes that are seldom called together agree by chance.
        alike = (differences == 0) & (2 * shared >= len(some))
        distinct[columns] = ~(alike & (index < index[columns, None])).any(axis=1)
    return distinct


def _missing_class(carriers: np.ndarray) -> int:
    """The largest k for which variants with up to k carriers are plainly lacking, or 0."""
    if carriers.shape[1] < LEAST_HAPLOTYPES:
        return 0
    counts = carriers.sum(axis=1)
    at_most = np.cumsum(np.bincount(counts[counts > 0], minlength=carriers.shape[1] + 1))
    for most in range(max(1, carriers.shape[1] // 8), 0, -1):
        needed = max(LEAST_EXPECTED, at_most[most] / REFUSED_SHARE)
        if (at_most[3 * most] - at_most[most]) / 2 >= needed:
            # One long branch gives many variants with the same carriers; they count once.
            commoner = np.packbits(carriers[(most < counts) & (counts <= 3 * most)], axis=1)
            if len(set(map(bytes, commoner))) / 2 >= needed:
                return most
    return 0
