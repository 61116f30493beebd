"""Noticing input whose rare variants have been removed.

Under any history of one population, the expected number of variants with k carriers does not rise with k:
the worst bottleneck only makes it flat. Input is thinned if it has far fewer rare variants than even that.
"""

from __future__ import annotations

import numpy as np

from argsample.errors import InputError
from argsample.inputs.calls import distinct_haplotypes, spread_rows
from argsample.inputs.records import Records

MOST_CELLS = 4_000_000
LEAST_INDIVIDUALS = 8
LEAST_EXPECTED = 8
REFUSED_SHARE = 0.1  # of the rare variants that a flat spectrum has
NOTED_SHARE = 0.25  # of the singletons that a constant population has
LEAST_NOTED_SITES = 500


def check_not_thinned(records: Records) -> None:
    owner = records.samples.owner
    calls = spread_rows(records.calls, max(2_000, MOST_CELLS // len(owner)))
    carriers = _carriers(calls, owner)
    if _missing_class(carriers):
        # A duplicated sample turns its singletons into doubletons, so look again without the copies.
        distinct = distinct_haplotypes(calls)
        carriers = _carriers(calls[:, distinct], owner[distinct])
        if most := _missing_class(carriers):
            raise InputError(
                f"{records.place} looks thinned, as by a genotyping array or a frequency filter: almost none "
                f"of its {len(records.calls):,} variants has {most} or fewer carriers, though such variants "
                "are the commonest in sequence data. Ages would be confidently wrong. Use unfiltered calls, "
                "or state the share of all variants that was kept with --variant-fraction."
            )
    if len(carriers) >= LEAST_NOTED_SITES and carriers.shape[1] >= LEAST_INDIVIDUALS:
        private = np.mean(carriers.sum(axis=1) <= 1)
        if private < NOTED_SHARE / np.sum(1 / np.arange(1, len(owner))):
            records.notes.append(
                f"Only {private:.1%} of the variants are private to one individual. A bottleneck or deep "
                "structure can do that; if the variants were thinned instead, give --variant-fraction."
            )


def _carriers(calls: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """bool [sites, individuals]: who has the rarer allele. An inbred line counts once."""
    zero, other = calls == 0, calls > 0
    rarer = np.where((other.sum(axis=1) <= zero.sum(axis=1))[:, None], other, zero)
    _, first, copies = np.unique(owner, return_index=True, return_counts=True)
    carriers = rarer[:, first]
    for copy in range(1, copies.max()):
        carriers |= rarer[:, first + np.minimum(copy, copies - 1)]
    return carriers


def _missing_class(carriers: np.ndarray) -> int:
    """The largest k for which variants with up to k carriers are plainly lacking, or 0."""
    if carriers.shape[1] < LEAST_INDIVIDUALS:
        return 0
    counts = carriers.sum(axis=1)
    at_most = np.cumsum(np.bincount(counts, minlength=carriers.shape[1] + 1))
    for most in range(max(1, carriers.shape[1] // 8), 0, -1):
        needed = max(LEAST_EXPECTED, at_most[most] / REFUSED_SHARE)
        if (at_most[3 * most] - at_most[most]) / 2 >= needed:
            # One long branch gives many variants with the same carriers; they count once.
            commoner = np.packbits(carriers[(most < counts) & (counts <= 3 * most)], axis=1)
            if len(set(map(bytes, commoner))) / 2 >= needed:
                return most
    return 0
