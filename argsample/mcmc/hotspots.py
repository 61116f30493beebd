"""Learning the recombination rate.

The rate in a window is its region's background, times the window's heat if it is a hotspot. Backgrounds
are Gamma about the contig's mean, which is log-normal about the mutation rate.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from argsample.data import Steps
from argsample.mcmc.slices import slice_around_zero
from argsample.model.statistics import Statistics

WINDOWS_PER_REGION = 25
MEAN_SPREAD = 2.0  # of the log of the mean
BACKGROUND_SHAPE = 4.0
HOT_SHARE = 0.02
MEAN_HEAT = 15.0  # heat is exponential


@dataclass(frozen=True, eq=False)
class RatePrior:
    """The latent state, `background`, is the contig's mean followed by each region's background."""

    windows: Steps  # a known factor on each window's rate
    centre: float

    @cached_property
    def regions(self) -> np.ndarray:
        return np.arange(len(self.windows.values)) // WINDOWS_PER_REGION

    def start(self) -> tuple[Steps, np.ndarray]:
        return self.windows * self.centre, np.full(self.regions[-1] + 2, self.centre)

    def log_prior(self, mean: float) -> float:
        """Of the log of the contig's mean."""
        return float(-0.5 * (np.log(mean / self.centre) / MEAN_SPREAD) ** 2)

    def rush(self, background: np.ndarray, statistics: Statistics) -> tuple[Steps, np.ndarray]:
        """A rate that is the same everywhere. Most events only echo the last rate, so the step is tripled."""
        counts, lengths = self._by_window(statistics)
        ratio = (counts.sum() + 10) / (background[0] * lengths.sum() + 10)
        background = background * np.clip(ratio**3, 0.25, 4)
        return self.windows * float(background[0]), background

    def redraw(
        self, background: np.ndarray, statistics: Statistics, rng: np.random.Generator
    ) -> tuple[Steps, np.ndarray]:
        counts, lengths = self._by_window(statistics)
        heat = _draw_heat(counts, lengths * background[1:][self.regions], rng)
        counts, lengths = np.bincount(self.regions, counts), np.bincount(self.regions, lengths * heat)

        def log_density(step: float) -> float:  # of the log of the mean, with the backgrounds summed out
            mean = background[0] * np.exp(step)
            fit = counts * step - (counts + BACKGROUND_SHAPE) * np.log(BACKGROUND_SHAPE + mean * lengths)
            return float(fit.sum()) + self.log_prior(mean)

        mean = background[0] * np.exp(slice_around_zero(log_density, 3.0, rng))
        regional = rng.gamma(BACKGROUND_SHAPE + counts) / (BACKGROUND_SHAPE / mean + lengths)
        rates = Steps(self.windows.edges, self.windows.values * regional[self.regions] * heat)
        return rates, np.append(mean, regional)

    def _by_window(self, statistics: Statistics) -> tuple[np.ndarray, np.ndarray]:
        """Recombinations, and their expected number at a rate of 1."""
        window = self.windows.edges[1:-1].searchsorted(statistics.step_starts, "right")
        lengths = np.bincount(window, statistics.step_lengths.sum(axis=1)) * self.windows.values
        return np.bincount(window, statistics.step_counts), lengths


def _draw_heat(counts: np.ndarray, expected: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    log_factorials = np.append(0.0, np.cumsum(np.log(np.arange(1, counts.max() + 1))))
    exposure = expected + 1 / MEAN_HEAT
    log_odds = np.log(HOT_SHARE / (1 - HOT_SHARE) / MEAN_HEAT) + expected
    log_odds += log_factorials[counts.astype(np.intp)] - (counts + 1) * np.log(exposure)
    hot = log_odds > rng.logistic(size=len(counts))
    heat = np.ones(len(counts))
    heat[hot] = rng.gamma(counts[hot] + 1) / exposure[hot]
    return heat
