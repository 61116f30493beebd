"""Variant sites as the likelihood sees them: two alleles each, and a strength for every call."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

# A call is 10 log10 of the likelihood of allele 1 over that of allele 0. So 0 is a missing call.
CERTAIN = 127
# [call + CERTAIN, allele]
LIKELIHOODS = np.minimum(10 ** (np.outer(np.arange(-CERTAIN, CERTAIN + 1), [-1, 1]) / 10), 1)
LIKELIHOODS[0, 1] = LIKELIHOODS[-1, 0] = 0
UNPHASED_SHARE = 0.02  # an individual's phase sets over its heterozygous calls


@dataclass(frozen=True, eq=False)
class Phasing:
    """The pairs of calls whose order is unknown, in order of site. Pairs in one set swap together."""

    sites: np.ndarray  # [pairs]
    haplotypes: np.ndarray  # [pairs]: the first of the two neighbours
    sets: np.ndarray  # [pairs]: a label
    # [pairs]: false where the pair's set reaches outside these sites. None stands for all true.
    free: np.ndarray | None = None

    @cached_property
    def _set_sizes(self) -> np.ndarray:
        return np.bincount(self.sets)

    @cached_property
    def set_ends(self) -> np.ndarray:
        """[pairs]: the site after the last of the pair's set."""
        ends = np.zeros(len(self._set_sizes), np.intp)
        np.maximum.at(ends, self.sets, self.sites + 1)
        return ends[self.sets]

    def between(self, first: int, stop: int) -> Phasing:
        """The pairs in a range of sites. Sites and sets are numbered anew from 0."""
        pairs = slice(*self.sites.searchsorted([first, stop]))
        labels, sets, sizes = np.unique(self.sets[pairs], return_inverse=True, return_counts=True)
        free = (sizes == self._set_sizes[labels])[sets]
        if self.free is not None:
            free &= self.free[pairs]
        return Phasing(self.sites[pairs] - first, self.haplotypes[pairs], sets, free)


@dataclass(frozen=True, eq=False)
class Sites:
    positions: np.ndarray  # float64 [sites], whole numbers in order
    calls: np.ndarray  # int8 [sites, haplotypes], from -CERTAIN to CERTAIN
    rates: np.ndarray  # float64 [sites]: of the change to the other allele, per generation
    root_odds: np.ndarray  # float64 [sites]: prior odds that the root has allele 1
    # int32 [sites]: the input's variant. One with more than two alleles has a site for each minor allele,
    # at which the carriers of the other minor alleles are missing.
    variants: np.ndarray
    phasing: Phasing | None = None

    @property
    def num_variants(self) -> int:
        return int(self.variants[-1]) + 1 if len(self.variants) else 0

    @cached_property
    def certain(self) -> np.ndarray:
        """Whether every sample's allele is known, at each site."""
        return np.abs(self.calls).min(axis=1) == CERTAIN

    @cached_property
    def may_err(self) -> bool:
        """Whether a sample's allele can be other than its call."""
        strengths = np.abs(self.calls)
        return bool(np.any((strengths > 0) & (strengths < CERTAIN)))

    @cached_property
    def unphased(self) -> np.ndarray:
        """The haplotypes, in order, whose phase is unknown at more than the odd call."""
        if self.phasing is None:
            return np.empty(0, np.intp)
        one_of_each_set = np.unique(self.phasing.sets, return_index=True)[1]
        sets = np.bincount(self.phasing.haplotypes[one_of_each_set])
        heterozygous = (self.calls[:, 1:] != self.calls[:, :-1]).sum(axis=0)[: len(sets)]
        return (np.flatnonzero(sets > UNPHASED_SHARE * heterozygous)[:, None] + [0, 1]).ravel()

    def rows(self, start: float, end: float) -> slice:
        return slice(*self.positions.searchsorted([start, end]))

    def between(self, start: float, end: float) -> Sites:
        rows = self.rows(start, end)
        return replace(
            self,
            positions=self.positions[rows],
            calls=self.calls[rows],
            rates=self.rates[rows],
            root_odds=self.root_odds[rows],
            variants=self.variants[rows],
            phasing=self.phasing and self.phasing.between(rows.start, rows.stop),
        )
