"""Everything that the density depends on, apart from the ARG."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from argsample.data import Missingness, Steps
from argsample.data.steps import merged_edges
from argsample.model.grid import Grid
from argsample.model.sites import Sites

LEAST_FACTOR = 1e-9  # on a site's rate, which must stay inside single precision


@dataclass(frozen=True, eq=False)
class Evidence:
    """What was observed on one stretch of a contig, and what is taken as known about it."""

    sites: Sites
    mutation: Steps  # per base per generation, of mutations that would be seen; spans the stretch
    ages: np.ndarray  # float64 [haplotypes], generations
    missingness: Missingness | None = None

    @property
    def uncalled(self) -> np.ndarray | None:
        return self.missingness.share if self.missingness else None

    def between(self, start: float, end: float) -> Evidence:
        missingness = self.missingness
        if missingness is not None:
            windows = Steps(missingness.edges, np.arange(len(missingness.share))).over(start, end)
            missingness = Missingness(windows.edges, missingness.share[windows.values])
        return Evidence(
            self.sites.between(start, end), self.mutation.over(start, end), self.ages, missingness
        )


@dataclass(frozen=True, eq=False)
class Rates:
    """The rates times the local scale, on common pieces [edges[i], edges[i + 1]), for the kernels."""

    edges: np.ndarray
    recombination: np.ndarray
    # What each branch is charged. A mutation is hidden when all samples on one side of it are uncalled, and
    # the kernels refund both sides, so the chance that all samples are uncalled is charged once more.
    mutation: np.ndarray
    windows: np.ndarray | None  # int32: the piece's row of the missingness, or -1 where all are called
    exposure: np.ndarray  # the integral of both rates up to each edge
    sites: np.ndarray  # each site's rate


@dataclass(frozen=True, eq=False)
class Model:
    grid: Grid
    recombination: Steps  # per base per generation, positive
    evidence: Evidence
    scale: Steps | None = None  # the local factor on all times, at whole positions; None if there is none
    patches: Steps | None = None  # likewise, on the mutation rate
    least_site_rate: float = 0.0  # above zero only while the first ARG is built

    @property
    def num_haplotypes(self) -> int:
        return len(self.evidence.ages)

    @property
    def start(self) -> float:
        return float(self.evidence.mutation.edges[0])

    @property
    def end(self) -> float:
        return float(self.evidence.mutation.edges[-1])

    @cached_property
    def bottoms(self) -> np.ndarray:
        """The level beneath each sample. The sample enters the next one."""
        return (self.grid.times.searchsorted(self.evidence.ages, "right") - 1).astype(np.int32)

    @cached_property
    def lineages(self) -> np.ndarray:
        """Roughly the expected number of nodes at each level."""
        return self.grid.expected_lineages(self.bottoms)

    @cached_property
    def threads(self) -> np.ndarray:
        """What a sweep of each level rethreads at one position: its nodes, and all older samples."""
        entered = np.cumsum(np.bincount(self.bottoms, minlength=len(self.lineages)))
        return self.lineages + (self.num_haplotypes - entered)

    @cached_property
    def pair_time(self) -> float:
        """Of the youngest samples: the scale of all branch lengths."""
        return self.grid.pair_time(self.evidence.ages.min())

    @property
    def tree_length(self) -> float:
        """Roughly the expected length of a tree, in generations."""
        lineages = self.lineages[:-1]
        return float(np.diff(self.grid.times) @ np.minimum(lineages, 2 * np.maximum(lineages - 1, 0)))

    @property
    def expected_events(self) -> float:
        return self.recombination.total * self.tree_length

    def scale_at(self, positions: np.ndarray) -> np.ndarray:
        return np.ones(len(positions)) if self.scale is None else self.scale.at(positions)

    def _mutation_factors(self, positions: np.ndarray) -> np.ndarray:
        return self.scale_at(positions) * (1 if self.patches is None else self.patches.at(positions))

    @cached_property
    def step_edges(self) -> np.ndarray:
        """Between two of these, nothing that can be learned changes."""
        return merged_edges(
            *(steps.edges for steps in (self.recombination, self.scale, self.patches) if steps)
        )

    @cached_property
    def rates(self) -> Rates:
        missingness, sites = self.evidence.missingness, self.evidence.sites
        edges = merged_edges(self.step_edges, self.evidence.mutation.edges)
        edges = edges if missingness is None else merged_edges(edges, missingness.edges)
        recombination = self.recombination.at(edges[:-1]) * self.scale_at(edges[:-1])
        mutation = self.evidence.mutation.at(edges[:-1]) * self._mutation_factors(edges[:-1])
        windows = None
        if missingness is not None:
            rows = missingness.edges[1:-1].searchsorted(edges[:-1], "right")
            windows = np.where((missingness.share.max(axis=1)[rows] > 0) & (mutation > 0), rows, -1).astype(
                np.int32
            )
            mutation = mutation * (1 + missingness.share.prod(axis=1, dtype=float)[rows])
        exposure = np.append(0.0, np.cumsum((recombination + mutation) * np.diff(edges)))
        factors = np.maximum(self._mutation_factors(sites.positions), LEAST_FACTOR)
        site_rates = np.maximum(sites.rates, self.least_site_rate) * factors
        return Rates(edges, recombination, mutation, windows, exposure, site_rates)

    def with_calls(self, calls: np.ndarray) -> Model:
        return replace(self, evidence=replace(self.evidence, sites=replace(self.evidence.sites, calls=calls)))

    def learned_between(self, start: float, end: float) -> dict[str, Any]:
        """The fields other than the evidence, for one stretch."""
        along = {"recombination": self.recombination, "scale": self.scale, "patches": self.patches}
        cut = {name: steps and steps.over(start, end) for name, steps in along.items()}
        return cut | {"grid": self.grid, "least_site_rate": self.least_site_rate}
