"""Stretches with no records that are too long to be chance: centromeres, and ends that overshoot a file."""

from __future__ import annotations

import numpy as np

from argsample.data import Steps
from argsample.inputs import intervals
from argsample.inputs.calls import distinct_haplotypes, varies
from argsample.inputs.statistics import heterozygosity

LEAST_RECORDS = 20  # fewer say too little about the usual spacing
LEAST_SPACINGS = 150
LEAST_BASES = 5_000
# A recent sweep leaves a star, whose length grows with the sample. Its gaps stay below this over n.
SWEEP_BASES = 400_000
FEW_LINEAGES = 7
FALSE_ALARMS = 0.001  # expected per contig
NEIGHBOURS = 100  # gaps on each side that give the local spacing
ISLAND_RECORDS = 5  # so few records between long gaps are strays


def long_gaps(
    positions: np.ndarray, callable_bases: Steps, calls: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gaps that are uncallable, and those that are long but may be real.

    `positions` are those of all records at callable bases.
    """
    if len(positions) < LEAST_RECORDS:
        return intervals.EMPTY, intervals.EMPTY
    left = np.append(callable_bases.edges[0], np.floor(positions) + 1)
    right = np.append(np.floor(positions), callable_bases.edges[-1])
    length = np.diff(callable_bases.cumulative(np.concatenate([left[:1], positions, right[-1:]])))
    usual = _spacing(length)
    suspects = np.flatnonzero(length > max(LEAST_SPACINGS * usual, LEAST_BASES))
    if not len(suspects):
        return intervals.EMPTY, intervals.EMPTY
    # A tree of n lineages is shorter than x with a chance near x^(n-1), so the share of gaps beyond g
    # spacings falls only as g^-n. Two haplotypes, clones and bottlenecks have very long gaps by chance.
    lineages = _lineages(calls)
    spacings = max(LEAST_SPACINGS, 2 * (len(length) / FALSE_ALARMS) ** (1 / lineages))
    shortest = max(spacings * usual, SWEEP_BASES / lineages)
    if lineages < FEW_LINEAGES:
        # Diversity is patchy, and most bases lie where it is low: weigh each gap by its length.
        ordinary = np.delete(length, suspects)
        shortest = max(shortest, spacings * np.sum(ordinary**2) / (2 * np.sum(ordinary)))
    gaps, doubtful = [], []
    for group in np.split(suspects, np.flatnonzero(np.diff(suspects) > ISLAND_RECORDS) + 1):
        first, last = group[0], group[-1]
        around = np.append(length[:first][-NEIGHBOURS:], length[last + 1 :][:NEIGHBOURS])
        local = _spacing(around) if len(around) else usual
        # Several gaps in a row say more than one, but less than their sum: they may share one short tree.
        if length[group].sum() / np.sqrt(len(group)) > max(shortest, spacings * local):
            at_start, at_end = first <= ISLAND_RECORDS, last >= len(length) - 1 - ISLAND_RECORDS
            gaps.append((left[0 if at_start else first], right[-1 if at_end else last]))
        elif length[group].sum() > SWEEP_BASES / lineages:
            doubtful.append((left[first], right[last]))
    return intervals.union(gaps), intervals.union(doubtful)


def _lineages(calls: np.ndarray) -> float:
    """The distinct haplotypes, or the fewer that the spectrum suggests: sites / diversity = 1 + 1/2 + ..."""
    harmonic = varies(calls).sum() / max(heterozygosity(calls).sum(), 1)
    by_spectrum = np.exp(min(harmonic, 20) - np.euler_gamma) + 0.5
    return max(2, min(distinct_haplotypes(calls).sum(), by_spectrum))


def _spacing(lengths: np.ndarray) -> float:
    """The mean of exponential gaps, from their median so that the long ones do not count."""
    return float(np.median(lengths) / np.log(2))
