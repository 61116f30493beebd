"""Coalescence times between haplotypes and between groups, along the genome."""

from __future__ import annotations

import numpy as np

from argsample.analysis.haplotypes import Grouping, Haplotypes, Names, count_pairs, pairs_of
from argsample.analysis.over_draws import DEFAULT_INTERVAL
from argsample.analysis.summaries.windowed import Quantity, windowed_table
from argsample.analysis.table import Table
from argsample.analysis.tree_walk import pair_statistics
from argsample.runs.posterior import ContigResult, Posterior


def pair_times(
    posterior: Posterior,
    *,
    by: Grouping = "population",
    focal: str | None = None,
    minimum: bool = False,
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
    window: int | None = None,
    interval: float = DEFAULT_INTERVAL,
) -> Table:
    """The age of the common ancestor of two haplotypes, one from each of two groups or both from one.

    In each tree this is the mean over such pairs, or the `minimum`; trees are then averaged over the
    window's bases. `by` is "population", "individual", "haplotype", or a mapping from labels to sample
    names. With `focal`, only the pairs of groups that include that one are computed.
    """

    def quantity_of(result: ContigResult) -> Quantity:
        haplotypes = Haplotypes.of(result)
        groups = haplotypes.group(by, haplotypes.choose(samples, population))
        pairs = pairs_of(groups, focal)
        membership = haplotypes.membership(*groups.values())
        index = {label: i for i, label in enumerate(groups)}
        columns = np.full((len(groups), len(groups)), -1, dtype=np.int32)
        for column, (first, second) in enumerate(pairs):
            columns[index[first], index[second]] = columns[index[second], index[first]] = column
        divisor = np.array([1 if minimum else count_pairs(groups, *pair) for pair in pairs])
        return Quantity(
            lambda ts, edges: pair_statistics(ts, membership, edges, columns, minimum) / divisor,
            {"first": [first for first, _ in pairs], "second": [second for _, second in pairs]},
        )

    return windowed_table(posterior, quantity_of, region, window, interval)
