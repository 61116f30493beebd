"""Long stretches with almost no records: were they uncallable, or do the samples share them by descent?

A stretch that is shared by descent has a short tree, on which recombinations are as rare as mutations. Each
frees one lineage at most, so diversity returns a lineage at a time, over distances like the gaps inside the
stretch. That holds under any history and any selection. Beside an uncallable stretch it returns at once.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from argsample.data import Steps
from argsample.inputs import intervals
from argsample.inputs.records import Records

LEAST_RECORDS = 20  # fewer say too little about the usual spacing
LONG_SPACINGS = 150  # a stretch is judged if it has a gap of this many usual spacings
SPARSE_SPACINGS = 30  # neighbouring gaps of this many belong to the stretch
LEAST_BASES = 5_000  # in a gap of either kind
ISLAND_RECORDS = 5  # so few records between such gaps are strays
FLANK_SITES = 100
ABRUPT = 1e-4  # the chance of a stretch's edges under descent, below which they alone decide
UNLIKELY = 0.02  # and below which they are a sign
MUTATION_SHARE = 0.7  # of the mutations and recombinations on a tree, taken on the high side
FALSE_ALARMS = 0.001  # outsized stretches expected on a contig, in a population of constant size


class Stretch(NamedTuple):
    left: float
    right: float
    bases: float  # callable ones
    strays: int  # the records inside
    is_outsized: bool  # far longer than any that the rest of the contig leads one to expect
    is_beyond_records: bool  # before the first or after the last


def long_gaps(records: Records, hidden: np.ndarray, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
    """The long stretches that are uncallable, and those that may be shared by descent.

    `hidden` is what is known to be uncallable already, with everything outside [start, end).
    """
    callable_bases = intervals.zero_inside(hidden, start, end)
    positions = records.coverage.left[~intervals.contains(hidden, records.coverage.left)]
    stretches = list(_sparse_stretches(positions, callable_bases))
    if not stretches:
        return intervals.EMPTY, intervals.EMPTY
    flanks, is_pair = _Flanks(records, hidden, callable_bases), records.samples.num_haplotypes == 2
    uncallable = np.array([_is_uncallable(each, flanks.chance_of_edges(each), is_pair) for each in stretches])
    spans = np.array([(each.left, each.right) for each in stretches])
    return intervals.union(spans[uncallable]), intervals.union(spans[~uncallable])


def _is_uncallable(stretch: Stretch, chance_of_edges: float, is_pair: bool) -> bool:
    """Abrupt edges decide alone. Otherwise it takes two of three weaker signs."""
    # A pair has no lineage to free, but its tract seldom gains many mutations before a recombination ends it.
    chance = chance_of_edges * (MUTATION_SHARE**stretch.strays if is_pair else 1)
    signs = [chance < UNLIKELY, stretch.is_outsized, stretch.is_beyond_records]
    return chance_of_edges < ABRUPT or sum(signs) >= 2


def _sparse_stretches(positions: np.ndarray, callable_bases: Steps) -> Iterator[Stretch]:
    if len(positions) < LEAST_RECORDS:
        return
    left = np.append(callable_bases.edges[0], np.floor(positions) + 1)
    right = np.append(np.floor(positions), callable_bases.edges[-1])
    gaps = np.diff(callable_bases.cumulative(np.concatenate([left[:1], positions, right[-1:]])))
    usual = np.median(gaps) / np.log(2)  # the mean of exponential gaps, unmoved by the long ones
    # In a population of constant size, a gap of two haplotypes exceeds g spacings with a chance near 1/g².
    longest_by_chance = usual * math.sqrt(len(gaps) / FALSE_ALARMS)
    sparse = np.flatnonzero(gaps > max(SPARSE_SPACINGS * usual, LEAST_BASES))
    for group in np.split(sparse, np.flatnonzero(np.diff(sparse) > ISLAND_RECORDS) + 1):
        if gaps[group].max(initial=0) <= LONG_SPACINGS * usual:
            continue
        first = 0 if group[0] <= ISLAND_RECORDS else group[0]
        last = len(positions) if group[-1] >= len(positions) - ISLAND_RECORDS else group[-1]
        inside = slice(first, last + 1)
        is_outsized = (
            gaps[inside].sum() > longest_by_chance
            and gaps[inside].mean() > LONG_SPACINGS * usual
            and gaps[inside].sum() > LONG_SPACINGS * _gap_of_typical_base(np.delete(gaps, inside))
        )
        is_beyond_records = gaps[inside].argmax() + first in (0, len(positions))
        yield Stretch(
            left[first], right[last], gaps[inside].sum(), last - first, is_outsized, is_beyond_records
        )


def _gap_of_typical_base(gaps: np.ndarray) -> float:
    """After a bottleneck most records lie in short gaps, but most bases in long ones."""
    return float(np.quantile(gaps, 0.5, weights=gaps, method="inverted_cdf")) if gaps.any() else math.inf


class _Flanks:
    """The SNPs from which the lineages beside a stretch are counted."""

    def __init__(self, records: Records, hidden: np.ndarray, callable_bases: Steps) -> None:
        self.records = records
        # A SNP that does not vary here shows a lineage outside the sample, such as the reference's.
        positions = np.append(records.positions, records.invariant)
        order = np.argsort(positions, kind="stable")
        self.rows = order[~intervals.contains(hidden, positions[order])]
        self.positions = positions[self.rows]
        self.distances = callable_bases.cumulative(self.positions)

    def chance_of_edges(self, stretch: Stretch) -> float:
        """The chance that lineages would return this soon on both sides of a stretch shared by descent."""
        before, after = np.searchsorted(self.positions, [stretch.left, stretch.right])
        sites = range(len(self.rows))
        sides = sites[:before][::-1][:FLANK_SITES], sites[after:][:FLANK_SITES]
        return math.prod(self._chance_of_edge(np.array(side), stretch) for side in sides if side)

    def _chance_of_edge(self, sites: np.ndarray, stretch: Stretch) -> float:
        # A tree of k lineages splits the sample in 2k - 3 ways, and the edge itself accounts for two.
        freed = np.cumsum(_is_new_split(self._dosages(self.rows[sites]))) // 2
        distances = np.abs(self.distances[sites] - self.distances[sites[0]]) + 1
        # Events on the short tree: the strays and the edge in the stretch, and `count` in the flank.
        logs = [
            math.log(math.comb(count + stretch.strays, count)) - count * math.log1p(stretch.bases / distance)
            for count, distance in zip(freed.tolist(), distances.tolist(), strict=True)
        ]
        return math.exp(min(0, *logs))

    def _dosages(self, rows: np.ndarray) -> np.ndarray:
        """[sites, individuals]: copies of one allele less those of the others, or NaN. Needs no phase."""
        calls = np.zeros((len(rows), self.records.samples.num_haplotypes), dtype=np.int8)
        has_calls = rows < len(self.records.calls)
        calls[has_calls] = self.records.calls[rows[has_calls]]
        signs = np.where(calls < 0, np.nan, np.where(calls == calls.max(axis=1, keepdims=True), 1, -1))
        return np.add.reduceat(signs, self.records.samples.first_haplotypes, axis=1)


def _is_new_split(dosages: np.ndarray) -> np.ndarray:
    """Whether each site parts the samples unlike any earlier one, among those called at both."""
    called, values = np.isfinite(dosages).astype(float), np.nan_to_num(dosages)
    squares = values**2 @ called.T
    # One of the sums of (x - y)² and of (x + y)² is zero.
    alike = squares + squares.T == 2 * np.abs(values @ values.T)
    # A site with few calls would be like every other.
    usable = 2 * called.sum(axis=1) >= called.sum(axis=1).max()
    return usable & ~np.tril(alike & usable, -1).any(axis=1)
