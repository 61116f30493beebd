"""An ARG's sufficient statistics, and the log density that follows from them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from argsample.data import Steps
from argsample.model.grid import Grid
from argsample.model.model import Model

_TOTALS = ("law_counts", "slab_counts", "log_events", "log_sites")  # the others run along the genome


@dataclass(frozen=True, eq=False)
class Statistics:
    # [3, levels, n + 2]: how often the level law's denominator is taken at each m, its pass numerator at
    # each b, and its join numerator at each m - b + 1
    law_counts: np.ndarray
    slab_counts: np.ndarray  # [levels]: recombinations, and one draw of the mutations
    step_starts: np.ndarray  # [steps]: see Model.step_edges
    step_counts: np.ndarray  # [steps]: recombinations
    step_mutations: np.ndarray  # [steps]: from the same draw
    step_lengths: np.ndarray  # [steps, levels]: the slab's share of tree length, integrated over the step
    step_mutation_exposures: np.ndarray  # [steps, levels]: the visible mutations that this leads to expect
    pair_times: np.ndarray  # [probes]: the mean over all pairs of log coalescence time
    root_times: np.ndarray
    log_events: float  # the events' rates and their targets' weights
    log_sites: float

    @classmethod
    def joined(cls, pieces: Sequence[Statistics]) -> Statistics:
        """Of neighbouring pieces of one ARG."""
        merged: dict[str, Any] = {}
        for field in fields(cls):
            values = [getattr(piece, field.name) for piece in pieces]
            merged[field.name] = (
                sum(values[1:], values[0]) if field.name in _TOTALS else np.concatenate(values)
            )
        return cls(**merged)

    def stretched(self, factors: np.ndarray) -> Statistics:
        """With each step's lengths multiplied. Only the counts and exposures still hold."""
        return replace(self.with_mutation_times(factors), step_lengths=self.step_lengths * factors[:, None])

    def with_mutation_times(self, factors: np.ndarray) -> Statistics:
        """Likewise, with each step's mutation rate multiplied."""
        return replace(self, step_mutation_exposures=self.step_mutation_exposures * factors[:, None])

    @property
    def mutation_exposures(self) -> np.ndarray:
        """[levels]"""
        return self.step_mutation_exposures.sum(axis=0)

    @property
    def log_likelihood(self) -> float:
        return self.log_sites - float(self.mutation_exposures.sum())

    def recombination_exposures(self, recombination: Steps) -> np.ndarray:
        """[levels]"""
        return np.einsum("s,sk->k", recombination.at(self.step_starts), self.step_lengths)

    def log_prior(self, model: Model) -> float:
        exposure = self.recombination_exposures(model.recombination).sum()
        return self.log_events + float(log_law(self.law_counts)(model.grid).sum() - exposure)


def log_law(law_counts: np.ndarray) -> Callable[[Grid], np.ndarray]:
    """For any grid, each level's share of the log prior that depends on its T."""
    tables, levels, counts = np.nonzero(law_counts)
    powers = law_counts[tables, levels, counts] * np.where(tables == 0, -1, 1)
    # Each factor is a T^2 + b T (1 - T) + c (1 - T)^2. In this form none cancels as T nears 1.
    a = np.choose(tables, [(counts + 1) * (counts + 2), (counts - 1) * (counts - 2), counts + 2])
    b = np.choose(tables, [3 * counts + 6, 6 - 3 * counts, 3])
    c = np.where(tables == 2, 0, 3)

    def by_level(grid: Grid) -> np.ndarray:
        tanh, complement = grid.tanh[levels], grid.complement[levels]
        factors = tanh * (a * tanh + b * complement) + c * complement**2
        return np.bincount(levels, powers * np.log(factors), grid.top + 1)

    return by_level
