"""Learning the recombination rate.

The rate in a window is its region's background, times the window's heat if it is a hotspot. Backgrounds
are Gamma about the contig's mean, which is log-normal about the mutation rate. Contigs' means are correlated,
so that a short scaffold learns from the others.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from argsample.data import Steps
from argsample.mcmc.slices import slice_around_zero
from argsample.model.statistics import Statistics

WINDOWS_PER_REGION = 25
SHARED_SPREAD, CONTIG_SPREAD = 2.0, 0.5  # of the two terms of a contig's log mean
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

    def offset(self, background: np.ndarray) -> float:
        return float(np.log(background[0] / self.centre))

    def found_and_expected(self, background: np.ndarray, statistics: Statistics) -> np.ndarray:
        """Recombinations, were the rate the same everywhere."""
        counts, lengths = self._by_window(statistics)
        return np.array([counts.sum(), background[0] * lengths.sum()])

    def rush(self, background: np.ndarray, ratio: float) -> tuple[Steps, np.ndarray]:
        """For a ratio of those two. Most events only echo the last rate, so the step is tripled."""
        background = background * np.clip(ratio**3, 0.25, 4)
        return self.windows * float(background[0]), background

    def redraw(
        self, background: np.ndarray, statistics: Statistics, others: np.ndarray, rng: np.random.Generator
    ) -> tuple[Steps, np.ndarray]:
        """`others` are the offsets of the other contigs."""
        counts, lengths = self._by_window(statistics)
        heat = _draw_heat(counts, lengths * background[1:][self.regions], rng)
        counts, lengths = np.bincount(self.regions, counts), np.bincount(self.regions, lengths * heat)

        def log_density(step: float) -> float:  # of the log of the mean, with the backgrounds summed out
            mean = background[0] * np.exp(step)
            fit = counts * step - (counts + BACKGROUND_SHAPE) * np.log(BACKGROUND_SHAPE + mean * lengths)
            return float(fit.sum()) + log_prior(np.append(others, self.offset(background) + step))

        mean = background[0] * np.exp(slice_around_zero(log_density, 3.0, rng))
        regional = rng.gamma(BACKGROUND_SHAPE + counts) / (BACKGROUND_SHAPE / mean + lengths)
        rates = Steps(self.windows.edges, self.windows.values * regional[self.regions] * heat)
        return rates, np.append(mean, regional)

    def _by_window(self, statistics: Statistics) -> tuple[np.ndarray, np.ndarray]:
        """Recombinations, and their expected number at a rate of 1."""
        window = self.windows.index(statistics.step_starts)
        lengths = np.bincount(window, statistics.step_lengths.sum(axis=1)) * self.windows.values
        return np.bincount(window, statistics.step_counts), lengths


def log_prior(offsets: np.ndarray) -> float:
    """Of all contigs' offsets, with the term that they share summed out."""
    shared = offsets.sum() ** 2 / (len(offsets) + (CONTIG_SPREAD / SHARED_SPREAD) ** 2)
    return float(shared - offsets @ offsets) / (2 * CONTIG_SPREAD**2)


def _draw_heat(counts: np.ndarray, expected: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    log_factorials = np.append(0.0, np.cumsum(np.log(np.arange(1, counts.max() + 1))))
    exposure = expected + 1 / MEAN_HEAT
    log_odds = np.log(HOT_SHARE / (1 - HOT_SHARE) / MEAN_HEAT) + expected
    log_odds += log_factorials[counts.astype(np.intp)] - (counts + 1) * np.log(exposure)
    hot = log_odds > rng.logistic(size=len(counts))
    heat = np.ones(len(counts))
    heat[hot] = rng.gamma(counts[hot] + 1) / exposure[hot]
    return heat
