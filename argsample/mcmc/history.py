"""Learning N(t).

The size at a level is its slab's length over its cell's hazard, and both are unknown. Stretching a slab moves
all nodes above it at once, and changing a hazard moves none. With stretches alone, N(t) would have to wait
for nodes to change level one by one. Up to the oldest ancient sample the times must stay as they are.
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

# Log sizes and log hazards, relative to the starting grid, are Ornstein-Uhlenbeck processes in log time.
SHARED_SPREAD = 1.0  # of a further term that all the log sizes share
SIZE_SPREAD = 1.2
HAZARD_SPREAD = 0.4
MEMORY = 2.5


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
    """Gaussian in a grid's `offsets`: the log lengths of the slabs above `held`, then the log hazards."""

    centre: Grid
    held: int  # the levels up to this one keep their times

    @cached_property
    def precision(self) -> np.ndarray:
        top, held = self.centre.top, self.held
        log_times = np.log(self.centre.times[1:])
        correlation = np.exp(-np.abs(log_times[:, None] - log_times) / MEMORY)
        by_hazard = np.eye(top - 1)[np.arange(top).clip(max=top - 2)]  # the top slab goes with the last cell
        to_sizes = np.hstack([np.eye(top)[:, held:], -by_hazard])
        precision = to_sizes.T @ np.linalg.inv(SHARED_SPREAD**2 + SIZE_SPREAD**2 * correlation) @ to_sizes
        precision[top:, top:] += np.linalg.inv(HAZARD_SPREAD**2 * correlation[held:-1, held:-1])
        return precision

    def grid(self, offsets: np.ndarray) -> Grid:
        stretches, log_hazards = np.split(offsets, [self.centre.top - self.held])
        held, slabs = self.centre.times[: self.held + 1], np.diff(self.centre.times[self.held :])
        times = np.append(held, held[-1] + np.cumsum(slabs * np.exp(stretches)))
        return Grid(times, self.centre.hazards * np.exp(log_hazards))

    def offsets(self, grid: Grid) -> np.ndarray:
        stretches = (np.diff(grid.times) / np.diff(self.centre.times))[self.held :]
        return np.log(np.append(stretches, grid.hazards / self.centre.hazards))

    def log_prior(self, offsets: np.ndarray) -> float:
        return float(-0.5 * offsets @ self.precision @ offsets)

    def likeliest(self, grid: Grid, slabs: Slabs) -> Grid:
        mode, _ = self._laplace(self._likelihood(slabs))
        return self.grid(mode) if self._allowed(mode) else grid

    def redraw(self, grid: Grid, slabs: Slabs, rng: np.random.Generator) -> Grid:
        likelihood = self._likelihood(slabs)

        def log_density(offsets: np.ndarray) -> float:
            if not self._allowed(offsets):
                return -np.inf
            return float(likelihood(offsets).sum()) + self.log_prior(offsets)

        mode, precision = self._laplace(likelihood)
        return self.grid(elliptical_slice(log_density, self.offsets(grid), mode, precision, rng))

    def _allowed(self, offsets: np.ndarray) -> bool:
        """The prior stops where the kernels' single precision would."""
        return bool(self.centre.hazards @ np.expm1(offsets[1 - self.centre.top :]) < BULK_HAZARD)

    def _likelihood(self, slabs: Slabs) -> Callable[[np.ndarray], np.ndarray]:
        """A term for each offset, which depends on that offset alone."""
        counts, exposures = (
            slabs.counts[self.held :],
            (slabs.exposures * np.diff(self.centre.times))[self.held :],
        )
        law = log_law(slabs.law_counts)

        def terms(offsets: np.ndarray) -> np.ndarray:
            stretches, hazards = offsets[: len(counts)], self.centre.hazards * np.exp(offsets[len(counts) :])
            by_slab = counts * stretches - exposures * np.exp(stretches)
            return np.append(by_slab, law(Grid(self.centre.times, hazards))[1:-1])

        return terms

    def _laplace(self, likelihood: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The mode and the precision there, by Newton's method from a start that ignores the chain."""
        mode, nudge = np.zeros(len(self.precision)), 1e-3
        for _ in range(30):
            below, here, above = likelihood(mode - nudge), likelihood(mode), likelihood(mode + nudge)
            precision = self.precision + np.diag(np.maximum(2 * here - below - above, 0) / nudge**2)
            step = np.linalg.solve(precision, (above - below) / (2 * nudge) - self.precision @ mode)
            mode = mode + np.clip(step, -1, 1)
            if np.abs(step).max() < 0.02:
                break
        return mode, precision
