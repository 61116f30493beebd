"""What is compared between the true ARG and the draws. Both are measured by the same code."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import tskit

from argsample.analysis.tree_changes import tree_changes
from argsample.validation.local_trees import LocalTrees
from argsample.validation.observations import Observations
from argsample.validation.scores import Score, score

POSITIONS, PAIRS, SITES, WINDOWS = 400, 300, 5000, 20
COMMON = 0.05  # the least frequency of a common site's minor allele
QUANTITIES = (
    *("pair_time", "root_time", "tree_length", "clade_size"),
    *("singleton_age", "common_allele_age", "tree_changes"),
)
COUNTS = ("clade_size", "tree_changes")

Values = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Probes:
    """Where an ARG is measured."""

    positions: np.ndarray
    pairs: np.ndarray  # int [pairs, 2]
    windows: np.ndarray  # edges, between which changes of tree are counted
    singletons: np.ndarray  # positions of sites
    common: np.ndarray

    @classmethod
    def of(cls, truth: tskit.TreeSequence) -> Probes:
        start, end = truth.edges_left.min(), truth.edges_right.max()
        pairs = np.random.default_rng(0).permutation(np.transpose(np.triu_indices(truth.num_samples, 1)))
        # Sites are classed by the minor allele. The derived count is not in unpolarised data, and a
        # posterior is calibrated only within classes that its data define.
        carriers = np.count_nonzero(Observations.of(truth).calls, axis=1)
        minor = np.minimum(carriers, truth.num_samples - carriers)
        classes = (minor == 1, minor >= max(2, COMMON * truth.num_samples))
        singletons, common = (truth.sites_position[chosen] for chosen in classes)
        return cls(
            start + (np.arange(POSITIONS) + 0.5) * (end - start) / POSITIONS,
            pairs[:PAIRS],
            np.linspace(start + 0.5, end - 0.5, WINDOWS + 1),  # the two ends are no changes
            *(sites[:: len(sites) // SITES + 1] for sites in (singletons, common)),
        )


def measure(ts: tskit.TreeSequence, probes: Probes) -> Values:
    """Simplified trees change at each breakpoint, if only in the time of one node."""
    trees = LocalTrees.of(ts, probes.positions)
    return measure_trees(trees, tree_changes(ts), ts.nodes_time[ts.samples()], probes) | {
        "singleton_age": allele_ages(ts, probes.singletons),
        "common_allele_age": allele_ages(ts, probes.common),
    }


def measure_trees(trees: LocalTrees, changes: np.ndarray, sample_ages: np.ndarray, probes: Probes) -> Values:
    pair_times, clade_sizes = trees.pair_times_and_clades(probes.pairs)
    return {
        "pair_time": pair_times.astype(np.float32),
        "root_time": trees.root_times,
        "tree_length": trees.lengths(sample_ages),
        "clade_size": clade_sizes.astype(np.float32),
        "tree_changes": np.diff(changes.searchsorted(probes.windows)),
    }


def allele_ages(ts: tskit.TreeSequence, positions: np.ndarray) -> np.ndarray:
    """The time of the oldest mutation at each position, or NaN where there is none."""
    ages = np.full(ts.num_sites + 1, np.nan)
    np.fmax.at(ages, ts.mutations_site, ts.mutations_time)
    return np.where(
        np.isin(positions, ts.sites_position), ages[ts.sites_position.searchsorted(positions)], np.nan
    )


def score_draws(truth: tskit.TreeSequence, draws: Iterable[tskit.TreeSequence]) -> dict[str, Score]:
    probes = Probes.of(truth)
    return score_values(measure(truth, probes), [measure(draw, probes) for draw in draws])


def score_values(truth: Values, draws: list[Values]) -> dict[str, Score]:
    """Leaves out what some draw lacks, such as the age of a site whose only carrier it takes for an error."""
    scores = {}
    for name in filter(draws[0].__contains__, QUANTITIES):
        true, sampled = truth[name], np.array([draw[name] for draw in draws])
        known = ~np.isnan(sampled).any(axis=0)
        if not known.all():
            true, sampled = true[known], sampled[:, known]
        if true.size:
            scores[name] = score(true, sampled, counts=name in COUNTS)
    return scores
