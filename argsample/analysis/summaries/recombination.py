"""The recombination rate that the draws show along the genome."""

from __future__ import annotations

from functools import partial

import numpy as np
import tskit

from argsample.analysis.haplotypes import Haplotypes, Names, restrict
from argsample.analysis.over_draws import DEFAULT_INTERVAL
from argsample.analysis.stretches import covering_windows
from argsample.analysis.summaries.windowed import Quantity, windowed_table
from argsample.analysis.table import Table
from argsample.analysis.tree_changes import tree_changes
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
    """Changes of tree in each window, over its branch length summed over bases: per base per generation.

    A recombination whose lineage rejoins its own branch changes no tree, so this lies below the true rate:
    by about a third for two haplotypes, and less for more. The column `model_rate` is the rate in the
    sampler's model, given or learned, which has no such loss.
    """

    def quantity_of(result: ContigResult) -> Quantity:
        nodes = Haplotypes.of(result).choose(samples, population, fewest=2)
        compute = partial(_rate_of_change, nodes=nodes)
        return Quantity(compute, {}, {"model_rate": result.recombination_rate.means})

    return windowed_table(posterior, quantity_of, region, window, interval)


def _rate_of_change(ts: tskit.TreeSequence, edges: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    ts = restrict(ts, nodes)
    changes = np.diff(tree_changes(ts).searchsorted(edges))
    windows, inside = covering_windows(ts, edges)
    exposure = ts.segregating_sites(windows=windows, mode="branch", span_normalise=False)[inside]
    return (changes / exposure)[:, None]
