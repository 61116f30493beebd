"""Learning N(t).

Each level has a log size, relative to the starting grid. It stretches the level's slab and leaves T alone,
so that all nodes above move at once. Up to the oldest ancient sample the times must stay, and there it
divides the cell's hazard instead.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from argsample.mcmc.slices import elliptical_slice
from argsample.model.grid import BULK_HAZARD, Grid
from argsample.model.model import Model
from argsample.model.statistics import Statistics, log_law

# The log sizes are Gaussian: a shared part, and an Ornstein-Uhlenbeck process in log time.
SHARED_SPREAD = 1.0
LOCAL_SPREAD = 1.0
MEMORY = 3.0


@dataclass(frozen=True, eq=False)
class Slabs:
    """All that the ARGs say about the history."""

    counts: np.ndarray  # [top]: mutations and recombinations
    exposures: np.ndarray  # [top]: their expected number, for each generation of the slab's length
    law_counts: np.ndarray

    @classmethod
    def of(cls, contigs: Sequence[tuple[Model, Statistics]]) -> Slabs:
        grid = contigs[0][0].grid
        law_counts = np.zeros((3, grid.top + 1, max(s.law_counts.shape[2] for _, s in contigs)))
        counts, exposures = np.zeros((2, grid.top + 1))
        for model, statistics in contigs:
            counts += statistics.slab_counts
            exposures += statistics.mutation_exposures + statistics.recombination_exposures(
                model.recombination
            )
            law_counts[:, :, : statistics.law_counts.shape[2]] += statistics.law_counts
        return cls(counts[1:], exposures[1:] / np.diff(grid.times), law_counts)


@dataclass(frozen=True, eq=False)
class HistoryPrior:
    centre: Grid
    held: int  # the levels up to this one keep their times

    @cached_property
    def precision(self) -> np.ndarray:
        log_times = np.log(self.centre.times[1:])
        apart = np.abs(log_times[:, None] - log_times)
        return np.linalg.inv(SHARED_SPREAD**2 + LOCAL_SPREAD**2 * np.exp(-apart / MEMORY))

    @cached_property
    def _stretched(self) -> np.ndarray:
        return np.arange(self.centre.top) >= self.held

    def grid(self, log_sizes: np.ndarray) -> Grid:
        slabs = np.diff(self.centre.times) * np.exp(log_sizes * self._stretched)
        times = np.append(0.0, np.cumsum(slabs))
        times[: self.held + 1] = self.centre.times[: self.held + 1]
        return Grid(times, self.centre.hazards * np.exp(-log_sizes * ~self._stretched)[:-1])

    def log_sizes(self, grid: Grid) -> np.ndarray:
        by_hazard = np.append(self.centre.hazards / grid.hazards, 1.0)
        return np.log(np.where(self._stretched, np.diff(grid.times) / np.diff(self.centre.times), by_hazard))

    def likeliest(self, grid: Grid, slabs: Slabs) -> Grid:
        likeliest = self.grid(self._laplace(self._likelihood(slabs))[0])
        return likeliest if self._allowed(likeliest) else grid

    def redraw(self, grid: Grid, slabs: Slabs, rng: np.random.Generator) -> Grid:
        likelihood = self._likelihood(slabs)

        def log_density(log_sizes: np.ndarray) -> float:
            if self.held and not self._allowed(self.grid(log_sizes)):
                return -np.inf
            return float(likelihood(log_sizes).sum() - 0.5 * log_sizes @ self.precision @ log_sizes)

        mode, precision = self._laplace(likelihood)
        return self.grid(elliptical_slice(log_density, self.log_sizes(grid), mode, precision, rng))

    def _allowed(self, grid: Grid) -> bool:
        """The prior stops where the kernels' single precision would."""
        return bool(grid.hazards.sum() < self.centre.hazards.sum() + BULK_HAZARD)

    def _likelihood(self, slabs: Slabs) -> Callable[[np.ndarray], np.ndarray]:
        """A term for each level, which depends on that level's log size alone."""
        exposures = slabs.exposures * np.diff(self.centre.times)

        def terms(log_sizes: np.ndarray) -> np.ndarray:
            by_slab = slabs.counts * log_sizes - exposures * np.exp(log_sizes)
            if not self.held:
                return by_slab
            return np.where(self._stretched, by_slab, log_law(slabs.law_counts, self.grid(log_sizes))[1:])

        return terms

    def _laplace(self, likelihood: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The mode and the precision there, by Newton's method from a start that ignores the chain's state."""
        mode, nudge = np.zeros(self.centre.top), 1e-3
        for _ in range(30):
            below, here, above = likelihood(mode - nudge), likelihood(mode), likelihood(mode + nudge)
            precision = self.precision + np.diag(np.maximum(2 * here - below - above, 0) / nudge**2)
            step = np.linalg.solve(precision, (above - below) / (2 * nudge) - self.precision @ mode)
            mode = mode + np.clip(step, -1, 1)
            if np.abs(step).max() < 0.01:
                break
        return mode, precision
