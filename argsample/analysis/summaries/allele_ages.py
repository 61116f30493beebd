"""The age and the polarity of each variant."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import tskit

from argsample.analysis.alleles import SiteAlleles
from argsample.analysis.haplotypes import Haplotypes, Names
from argsample.analysis.over_draws import DEFAULT_INTERVAL, batches, check_interval, describe, ratio
from argsample.analysis.stretches import stretches_of
from argsample.analysis.table import Table
from argsample.analysis.tree_walk import tips_below_mutations
from argsample.errors import InputError
from argsample.runs.posterior import ContigResult, Posterior


def allele_ages(
    posterior: Posterior,
    *,
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
    interval: float = DEFAULT_INTERVAL,
) -> Table:
    """A row for each site: the time of its mutation in generations, as drawn along the branch.

    Of several mutations at a site the oldest counts, whichever allele it made. Ages rest on all samples.
    A choice of samples sets `derived_count`, and leaves out the sites that never vary among them.
    """
    check_interval(interval)
    parts = []
    for stretch in stretches_of(posterior, region):
        result = stretch.result
        haplotypes = Haplotypes.of(result)
        chosen = haplotypes.membership(haplotypes.choose(samples, population, fewest=2))
        sites = stretch.sites(result.draws[0].load())
        for rows in batches(len(sites), len(result)):
            parts.append(_table(result, SiteAlleles(result.alleles, sites[rows]), chosen, interval))
    if not any(map(len, parts)):
        raise InputError("No site varies among these samples in this region. Widen the choice of either.")
    return Table.stack(parts)


@dataclass(frozen=True, eq=False)
class _Mutations:
    """Those of one draw at the sites of `alleles`."""

    ts: tskit.TreeSequence
    alleles: SiteAlleles
    ids: np.ndarray
    rows: np.ndarray  # of each mutation's site

    def oldest(self) -> np.ndarray:
        """[3, sites]: the mutation's time and its branch's two ends. NaN at a site without mutations."""
        ts = self.ts
        first = np.diff(self.rows, prepend=-1) > 0  # tskit sorts a site's mutations from old to young
        ids = self.ids[first]
        age, edge = ts.mutations_time[ids], ts.mutations_edge[ids]
        top = np.where(edge == tskit.NULL, age, ts.nodes_time[ts.edges_parent[edge]])
        times = np.full((3, len(self.alleles.sites)), np.nan)
        times[:, self.rows[first]] = age, ts.nodes_time[ts.mutations_node[ids]], top
        return times

    def one_suffices(self) -> np.ndarray:
        """Whether the tree could explain each site with a single mutation, even if the draw uses more."""
        suffices = np.bincount(self.rows, minlength=len(self.alleles.sites)) <= 1
        tree, variant = tskit.Tree(self.ts), tskit.Variant(self.ts)
        for row in np.flatnonzero(~suffices):
            variant.decode(self.alleles.sites[row])
            tree.seek(self.ts.sites_position[self.alleles.sites[row]])
            suffices[row] = len(tree.map_mutations(variant.genotypes, variant.alleles)[1]) <= 1
        return suffices

    def allele_counts(self, ancestral: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """A tally of the chosen haplotypes: each mutation moves the tips below it to another allele."""
        counts = self.alleles.empty_tally()
        counts[np.arange(len(ancestral)), ancestral] = np.count_nonzero(chosen >= 0)
        tips = tips_below_mutations(self.ts, chosen, self.ids)
        derived = self.alleles.index(self.ts.mutations_derived_state[self.ids], self.rows)
        parents = self.ts.mutations_parent[self.ids]
        inherited = derived[self.ids.searchsorted(parents)]
        inherited = np.where(parents == tskit.NULL, ancestral[self.rows], inherited)
        np.add.at(counts, (self.rows, derived), tips)
        np.subtract.at(counts, (self.rows, inherited), tips)
        return counts


def _table(result: ContigResult, alleles: SiteAlleles, chosen: np.ndarray, interval: float) -> Table:
    rows = np.arange(len(alleles.sites))
    num_draws, num_chosen = len(result), np.count_nonzero(chosen >= 0)
    ages = np.empty((num_draws, len(rows)))
    branch_sums = np.zeros((2, len(rows)))
    votes, copies = alleles.empty_tally(), alleles.empty_tally()
    single = np.zeros(len(rows))
    varies = np.full(len(rows), num_chosen == len(chosen))  # without a choice of samples, no site is left out
    for draw, ts in enumerate(result):
        mutations = _Mutations(ts, alleles, *alleles.mutations(ts))
        times = mutations.oldest()
        ages[draw] = times[0]
        branch_sums += np.nan_to_num(times[1:])
        single += mutations.one_suffices()
        ancestral = alleles.ancestral(ts)
        votes[rows, ancestral] += 1
        counts = mutations.allele_counts(ancestral, chosen)
        copies += counts
        varies |= counts.max(axis=1) < num_chosen

    chances = votes[:, :-1] / num_draws
    likeliest = chances.argmax(axis=1)
    branch_lower, branch_upper = ratio(branch_sums, np.count_nonzero(~np.isnan(ages), axis=0))
    return Table.of(
        contig=result.contig,
        position=ts.sites_position[alleles.sites].astype(int),
        alleles=[",".join(listed) for listed in alleles.listed],
        p_each_ancestral=[
            ",".join(f"{chance:.3g}" for chance in row[: len(listed)])
            for row, listed in zip(chances.tolist(), alleles.listed, strict=True)
        ],
        ancestral=alleles.states[rows, likeliest],
        p_ancestral=chances[rows, likeliest],
        derived_count=num_chosen - copies[rows, likeliest] / num_draws,
        p_one_mutation=single / num_draws,
        **describe(ages, interval),
        branch_lower=branch_lower,
        branch_upper=branch_upper,
    ).where(varies)
