"""Stretches with no records that are too long to be chance: centromeres, and ends that overshoot a file."""

from __future__ import annotations

import numpy as np

from argsample.data import Steps
from argsample.inputs import intervals
from argsample.inputs.calls import distinct_haplotypes

LEAST_RECORDS = 20  # fewer say too little about the usual spacing
LEAST_SPACINGS = 150
LEAST_BASES = 5_000
# A recent sweep leaves a star, whose length grows with the sample. Its gaps stay below this over n.
SWEEP_BASES = 400_000
FALSE_ALARMS = 0.01  # expected per contig
NEIGHBOURS = 100  # gaps on each side that give the local spacing
ISLAND_RECORDS = 5  # so few records between long gaps are strays


def long_gaps(positions: np.ndarray, callable_bases: Steps, calls: np.ndarray) -> np.ndarray:
    """The intervals to treat as uncallable. `positions` are those of all records at callable bases."""
    if len(positions) < LEAST_RECORDS:
        return intervals.EMPTY
    left = np.append(callable_bases.edges[0], np.floor(positions) + 1)
    right = np.append(np.floor(positions), callable_bases.edges[-1])
    length = np.diff(callable_bases.cumulative(np.concatenate([left[:1], positions, right[-1:]])))
    usual = _spacing(length)
    suspects = np.flatnonzero(length > max(LEAST_SPACINGS * usual, LEAST_BASES))
    if not len(suspects):
        return intervals.EMPTY
    # A tree of n lineages is shorter than x with a chance near x^(n-1), so the share of gaps beyond g
    # spacings falls only as g^-n. Two haplotypes, or a few clones, have very long gaps by chance.
    lineages = max(2, int(distinct_haplotypes(calls).sum()))
    spacings = max(LEAST_SPACINGS, 2 * (len(length) / FALSE_ALARMS) ** (1 / lineages))
    local = [_spacing(length[max(0, gap - NEIGHBOURS) : gap + NEIGHBOURS + 1]) for gap in suspects]
    gaps = suspects[
        length[suspects] > np.maximum(spacings * np.maximum(local, usual), SWEEP_BASES / lineages)
    ]
    reach = ISLAND_RECORDS / 2
    clusters = intervals.union(np.column_stack([gaps - reach, gaps + reach])) + [reach, -reach]
    first, last = clusters.astype(int).T
    first[first <= ISLAND_RECORDS] = 0
    last[last >= len(length) - 1 - ISLAND_RECORDS] = len(length) - 1
    return intervals.union(np.column_stack([left[first], right[last]]))


def _spacing(lengths: np.ndarray) -> float:
    """The mean of exponential gaps, from their median so that the long ones do not count."""
    return float(np.median(lengths) / np.log(2))
