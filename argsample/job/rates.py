"""The rates along one contig, and the windows in which a rate or the time scale is learned."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from argsample.data import Dataset, Steps
from argsample.data.steps import merged_edges
from argsample.inputs import read_mutation_map, read_recombination_map
from argsample.job.options import Options
from argsample.mcmc.hotspots import RatePrior
from argsample.model.model import Evidence

NO_RECOMBINATION = 1e-9  # of the mutation rate: a rate of zero, in a form that the kernels can divide by
# Lengths are given as 4N times a rate times bases.
LONGEST_GAP = 500.0  # of recombination, in one uncallable gap: its two sides are independent by then
RATE_WINDOW = 2.0  # of mutation
SCALE_WINDOW = 4.0  # of the lesser of the two
FEWEST_SCALE_WINDOWS = 10
CLUSTERED = 1.4  # times the pairs of variants that would share a window by chance,
NEIGHBOURHOOD = 24  # given those in each run of this many windows


def given_mutation(options: Options, dataset: Dataset) -> Steps:
    return _given(options.mutation_rate, options.mutation_map, dataset, read_mutation_map)


def given_recombination(options: Options, dataset: Dataset, mutation: Steps) -> Steps | None:
    """Where a map says zero, a small rate lets the trees mix; a rate of zero everywhere is meant."""
    if options.recombination_rate is None and options.recombination_map is None:
        return None
    given = _given(options.recombination_rate, options.recombination_map, dataset, read_recombination_map)
    floor = max(min(given.mean, mutation.mean) / 100, NO_RECOMBINATION * mutation.mean)
    return Steps(given.edges, np.maximum(given.values, floor))


def _given(rate: Any, rate_map: Any, dataset: Dataset, read_map: Callable[[Any, Dataset], Steps]) -> Steps:
    if isinstance(rate, Real):
        return Steps.constant(float(rate), dataset.start, dataset.end)
    return read_map(rate if rate_map is None else rate_map, dataset)


def typical_ratio(recombinations: Sequence[Steps | None], mutations: Sequence[Steps]) -> float | None:
    """The geometric mean of the recombination rate over the mutation rate, unless it is learned."""
    total = bases = 0.0
    for recombination, mutation in zip(recombinations, mutations, strict=True):
        if recombination is None:
            return None
        total += Steps(recombination.edges, np.log(recombination.values / mutation.mean)).total
        bases += np.ptp(recombination.edges)
    return float(np.exp(total / bases))


def gap_factors(dataset: Dataset, recombination: Steps, pair_time: float) -> Steps:
    """1, but for gaps so long that the trees inside them would cost more than the data."""
    edges = dataset.visibility.edges
    amounts = 2 * pair_time * np.diff(recombination.cumulative(edges)) * (dataset.visibility.values == 0)
    factors = LONGEST_GAP / np.maximum(amounts, LONGEST_GAP)
    changes = np.append(True, np.diff(factors) != 0)
    return Steps(np.append(edges[:-1][changes], edges[-1]), factors[changes])


def rate_prior(dataset: Dataset, mutation_rate: float, pair_time: float) -> RatePrior:
    """Even windows, but each long gap is one."""
    factors = gap_factors(dataset, Steps.constant(mutation_rate, dataset.start, dataset.end), pair_time)
    length = max(RATE_WINDOW / (2 * pair_time * mutation_rate), 1)
    counts = np.where(factors.values == 1, np.maximum(np.round(np.diff(factors.edges) / length), 1), 1)
    edges = np.interp(np.arange(counts.sum() + 1), np.append(0, np.cumsum(counts)), factors.edges)
    return RatePrior(Steps(edges, factors.at(edges[:-1])), mutation_rate)


def scale_windows(recombination: Steps, mutation: Steps, pair_time: float) -> Steps | None:
    """Each has room for several mutations and several recombinations. None if there would be too few."""
    edges = merged_edges(recombination.edges, mutation.edges)
    scarcer = np.minimum(np.diff(recombination.cumulative(edges)), np.diff(mutation.cumulative(edges)))
    windows = np.append(0.0, np.cumsum(scarcer)) * 2 * pair_time / SCALE_WINDOW
    edges = merged_edges(edges[[0, -1]], np.round(np.interp(np.arange(1, int(windows[-1])), windows, edges)))
    return Steps(edges, np.ones(len(edges) - 1)) if len(edges) > FEWEST_SCALE_WINDOWS else None


def patch_windows(evidence: Evidence) -> Steps:
    """Each expects one variant."""
    mutation = evidence.mutation
    even = np.linspace(0, mutation.total, evidence.sites.num_variants + 1)[1:-1]
    edges = np.round(np.interp(even, mutation.cumulative(mutation.edges), mutation.edges))
    edges = merged_edges(mutation.edges[[0, -1]], edges)
    return Steps(edges, np.ones(len(edges) - 1))


def is_patchy(contigs: Sequence[Evidence]) -> bool:
    """Whether variants share those windows more often than trees can make them.

    A tall tree puts its variants on a few long branches, so only pairs of unlike frequency count. An old
    locus is long, so they are compared with their neighbourhood.
    """
    found = by_chance = 0.0
    for evidence in contigs:
        sites, patches = evidence.sites, patch_windows(evidence)
        positions, rows = np.unique(sites.positions, return_index=True)
        minors = np.minimum((sites.calls > 0).sum(axis=1), (sites.calls < 0).sum(axis=1))[rows]
        windows, count = patches.index(positions), len(patches.values)
        runs = -(-count // NEIGHBOURHOOD)
        found += _unlike_pairs(windows, minors)
        by_chance += _unlike_pairs(windows * runs // count, minors) * runs / count
    return bool(found > CLUSTERED * by_chance + 5 * (np.sqrt(by_chance) + 1))


def _unlike_pairs(groups: np.ndarray, kinds: np.ndarray) -> float:
    """The pairs that share a group, and not a kind."""
    alike = np.unique(groups * (kinds.max(initial=0) + 1) + kinds, return_counts=True)[1]
    return float((np.bincount(groups) ** 2).sum() - (alike**2).sum()) / 2
