"""An ARG's sufficient statistics, and the log density that follows from them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from argsample.data import Steps
from argsample.model.grid import Grid
from argsample.model.model import Model

_ALONG_THE_GENOME = {"step_starts", "step_counts", "step_lengths", "pair_times", "root_times"}


@dataclass(frozen=True, eq=False)
class Statistics:
    # [3, levels, n + 2]: how often the level law's denominator is taken at each m, its pass numerator at
    # each b, and its join numerator at each m - b + 1
    law_counts: np.ndarray
    slab_counts: np.ndarray  # [levels]: recombinations, and one draw of the mutations
    mutation_exposures: np.ndarray  # [levels]: the visible mutations that the slab's length leads to expect
    step_starts: np.ndarray  # [steps]: stretches on which the recombination rate is constant
    step_counts: np.ndarray  # [steps]: recombinations
    step_lengths: np.ndarray  # [steps, levels]: the slab's share of tree length, integrated over the step
    pair_times: np.ndarray  # [probes]: the mean over all pairs of log coalescence time
    root_times: np.ndarray
    log_events: float  # the events' rates and their targets' weights
    log_sites: float

    @classmethod
    def joined(cls, pieces: Sequence[Statistics]) -> Statistics:
        """Of neighbouring pieces of one ARG."""
        columns = {field.name: [getattr(piece, field.name) for piece in pieces] for field in fields(cls)}
        return cls(
            **{
                name: np.concatenate(values) if name in _ALONG_THE_GENOME else sum(values[1:], values[0])
                for name, values in columns.items()
            }
        )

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
