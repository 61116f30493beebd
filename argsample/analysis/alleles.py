"""Alleles by their place in the input's order, which a draw does not keep."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import tskit

UNSEEN = -1  # the index of a state that no call of the input has


class SiteAlleles:
    """The alleles of some of a contig's sites. Row i belongs to site `sites[i]`."""

    def __init__(self, alleles: Sequence[tuple[str, ...]], sites: np.ndarray) -> None:
        self.sites = sites
        self.listed = [alleles[site] for site in sites]
        self.width = max(map(len, self.listed), default=1)
        padded = [row + ("",) * (self.width - len(row)) for row in self.listed]
        self.states = np.array(padded, dtype=np.dtypes.StringDType()).reshape(len(sites), self.width)

    def index(self, states: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Where each state stands among the alleles of its row."""
        matches = self.states[rows] == states[:, None]
        return np.where(matches.any(axis=1), matches.argmax(axis=1), UNSEEN)

    def empty_tally(self) -> np.ndarray:
        """Zeros, [rows, alleles + 1]. The index UNSEEN reaches the last column."""
        return np.zeros((len(self.sites), self.width + 1), dtype=int)

    def ancestral(self, ts: tskit.TreeSequence) -> np.ndarray:
        return self.index(ts.sites_ancestral_state[self.sites])

    def calls(self, ts: tskit.TreeSequence) -> np.ndarray:
        """int8 [rows, haplotypes]: the allele that a draw gives each haplotype."""
        used = np.concatenate([ts.sites_ancestral_state, ts.mutations_derived_state])
        states = sorted(set(used.tolist()))
        codes = ts.genotype_matrix(alleles=tuple(states) or None)[self.sites]
        index_of_code = np.empty((len(self.sites), len(states)), dtype=np.int8)
        for code, state in enumerate(states):
            index_of_code[:, code] = self.index(np.array([state]))
        return np.take_along_axis(index_of_code, codes, axis=1)
