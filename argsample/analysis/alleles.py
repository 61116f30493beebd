"""Alleles by their place in the input's order, which a draw does not keep."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np
import tskit

from argsample.analysis.tree_walk import inherit_alleles

UNSEEN = -1  # the index of a state that no call of the input has


class SiteAlleles:
    """The alleles of some of a contig's sites. Row i belongs to site `sites[i]`."""

    def __init__(self, alleles: Sequence[tuple[str, ...]], sites: np.ndarray) -> None:
        self.sites = sites
        self.listed = [alleles[site] for site in sites]
        self.width = max(map(len, self.listed), default=1)
        padded = [row + ("",) * (self.width - len(row)) for row in self.listed]
        # Text of a fixed width compares fastest. With one place to spare, a longer state matches no allele.
        longest = max(map(len, chain(*self.listed)), default=0)
        self.states = np.array(padded, dtype=f"U{longest + 1}").reshape(len(sites), self.width)

    def index(self, states: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Where each state stands among the alleles of its row."""
        matches = self.states[rows] == states.astype(self.states.dtype)[:, None]
        return np.where(matches.any(axis=1), matches.argmax(axis=1), UNSEEN)

    def empty_tally(self) -> np.ndarray:
        """Zeros, [rows, alleles + 1]. The index UNSEEN reaches the last column."""
        return np.zeros((len(self.sites), self.width + 1), dtype=int)

    def ancestral(self, ts: tskit.TreeSequence) -> np.ndarray:
        return self.index(ts.sites_ancestral_state[self.sites])

    def mutations(self, ts: tskit.TreeSequence) -> tuple[np.ndarray, np.ndarray]:
        """The ids of a draw's mutations at these sites, from old to young within each, and their rows."""
        row_of_site = np.full(ts.num_sites, -1)
        row_of_site[self.sites] = np.arange(len(self.sites))
        rows = row_of_site[ts.mutations_site]
        return np.flatnonzero(rows >= 0), rows[rows >= 0]

    def calls(self, ts: tskit.TreeSequence) -> np.ndarray:
        """int8 [rows, haplotypes]: the allele that a draw gives each haplotype."""
        calls = np.repeat(self.ancestral(ts).astype(np.int8)[:, None], ts.num_samples, axis=1)
        ids, rows = self.mutations(ts)
        inherit_alleles(ts, ids, rows, self.index(ts.mutations_derived_state[ids], rows), calls)
        return calls
