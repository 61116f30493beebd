"""The time levels, and the chance of coalescence at each."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from argsample.data import Steps

MAX_LEVELS = 64
# Once a pair has had this much hazard, each further cell gives it at most TAIL_HAZARD. The prior's tail
# (6e-6 of its mass) then stays inside single precision, however far the grid reaches. The count starts
# at the youngest sample. Each older one is granted half as much, up to twice in all, and so is the oldest.
BULK_HAZARD = 12.0
TAIL_HAZARD = 0.25


def cell_edges(times: np.ndarray) -> np.ndarray:
    """Level k stands for (edges[k - 1], edges[k]]; the top level for all above the last edge.

    An edge is the arithmetic mean of its two levels on an even grid, and the geometric mean on a
    geometric one.
    """
    slabs = np.diff(times)
    return np.concatenate([[0.0], times[1:-1] + slabs[1:] / (1 + np.sqrt(slabs[1:] / slabs[:-1]))])


@dataclass(frozen=True, eq=False)
class Grid:
    times: np.ndarray  # [top + 1] generations, from 0
    hazards: np.ndarray  # [top - 1] the integral of 1 / 2N(t) over the cells of levels 1 to top - 1

    @classmethod
    def under(cls, sizes: Steps, times: np.ndarray, ages: ArrayLike = 0) -> Grid:
        """The grid at given times, under a history of diploid sizes, for samples of some ages."""
        rates = Steps(sizes.edges, 0.5 / sizes.values)
        cumulative = rates.cumulative(cell_edges(times))
        entries = np.sort(rates.cumulative(np.atleast_1d(ages)))
        latest = entries[(entries.searchsorted(cumulative[1:]) - 1).clip(0)]
        limit = np.maximum(entries[0] + BULK_HAZARD, latest + BULK_HAZARD / 2)
        limit = np.where(latest < entries[-1], np.minimum(limit, entries[0] + 2 * BULK_HAZARD), limit)
        room = (limit - cumulative[:-1]).clip(TAIL_HAZARD, BULK_HAZARD)
        return cls(np.asarray(times, dtype=float), np.minimum(np.diff(cumulative), room))

    @property
    def top(self) -> int:
        return len(self.times) - 1

    @cached_property
    def tanh(self) -> np.ndarray:
        """T of each level; level 0 has none."""
        return np.concatenate([[0.0], np.tanh(self.hazards / 2), [1.0]])

    @cached_property
    def complement(self) -> np.ndarray:
        """1 - T, to full precision."""
        return np.concatenate([[1.0], 2 / (1 + np.exp(self.hazards)), [0.0]])

    @cached_property
    def edges(self) -> np.ndarray:
        return cell_edges(self.times)

    @property
    def sizes(self) -> Steps:
        """The diploid size in each cell beneath the top."""
        return Steps(self.edges, np.diff(self.edges) / (2 * self.hazards))

    def pair_time(self, age: float) -> float:
        """The mean coalescence time of two samples of about that age, counted from then."""
        level = self.times.searchsorted(age, "right") - 1
        survival = np.exp(-np.append(0.0, np.cumsum(self.hazards[level:])))
        return float(np.diff(np.append(age, self.times[level + 1 :])) @ survival)

    def expected_lineages(self, bottoms: np.ndarray) -> np.ndarray:
        """The nodes at each level, were coalescence deterministic, for samples above the given levels."""
        lineages = np.bincount(bottoms, minlength=self.top + 1).astype(float)
        for level, survival in enumerate(np.exp(-self.hazards / 2).tolist(), 1):
            entering = lineages[level - 1]
            lineages[level] += entering / (entering - (entering - 1) * survival) if entering else 0
        lineages[-1] = 1
        return lineages


def spaced_times(steps: np.ndarray, oldest: float, knee: float) -> np.ndarray:
    """For steps from 0 to 1: even below `knee` generations and geometric above it, as in ARGweaver."""
    return knee * np.expm1(np.log1p(oldest / knee) * steps)
