"""The recombination rate that the draws show along the genome."""

from __future__ import annotations

from functools import partial

import numpy as np
import tskit

from argsample.analysis.haplotypes import Haplotypes, Names, restrict
from argsample.analysis.over_draws import DEFAULT_INTERVAL
from argsample.analysis.summaries.windowed import Quantity, windowed_table
from argsample.analysis.table import Table
from argsample.analysis.tree_changes import tree_changes
from argsample.analysis.tree_walk import STATISTICS, tree_statistics
from argsample.runs.posterior import ContigResult, Posterior


def recombination_rates(
    posterior: Posterior,
    *,
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
    window: int | None = None,
    interval: float = DEFAULT_INTERVAL,
) -> Table:
    """The rate per base per generation: changes of tree, over the number expected at a rate of 1.

    That number allows for the recombinations that change no tree. The column `model_rate` is the rate in
    the sampler's model, given or learned.
    """

    def quantity_of(result: ContigResult) -> Quantity:
        nodes = Haplotypes.of(result).choose(samples, population, fewest=2)
        compute = partial(_rate, nodes=nodes)
        return Quantity(compute, {}, {"model_rate": result.recombination_rate.means})

    return windowed_table(posterior, quantity_of, region, window, interval)


def _rate(ts: tskit.TreeSequence, edges: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """A lineage cut from among k rejoins its own branch with chance 2 / 3k under any history, which is the
    chance that two given tips of k + 1 are sisters. So 2/3 of the tree's height is length that shows nothing.
    """
    ts = restrict(ts, nodes)
    changes = np.diff(tree_changes(ts).searchsorted(edges))
    shape = dict(zip(STATISTICS, tree_statistics(ts, np.zeros(len(nodes), np.int32), edges).T, strict=True))
    height = shape["tmrca"] - ts.nodes_time[: len(nodes)].min()
    return (changes / np.diff(edges) / (shape["branch-length"] - 2 / 3 * height))[:, None]
