"""Learning a patchy mutation rate, for variants that come in clusters which no genealogy explains.

Filters and faults of alignment cause them. Under an even rate, each cluster would need a very tall and very
short tree, and those would distort the history and the recombination rate. So the rate in each window has a
factor of its own, from a Gamma law with mean 1 and an unknown shape.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from argsample.data import Steps
from argsample.model.statistics import Statistics

SHAPES = 2 ** np.arange(-3, 6.1, 0.25)  # equally likely beforehand


def redraw_patches(patches: Steps, statistics: Statistics, rng: np.random.Generator) -> Steps:
    """A Gibbs step: the shape with the factors summed out, and then the factors."""
    window = patches.index(statistics.step_starts)
    counts = np.bincount(window, statistics.step_mutations)
    expected = np.bincount(window, statistics.step_mutation_exposures.sum(axis=1)) / patches.values
    exceeding = len(counts) - np.cumsum(np.bincount(counts.astype(np.intp)))  # windows with over 0, 1, ...
    fits = [
        exceeding @ np.log1p(np.arange(len(exceeding)) / shape)
        - (shape + counts) @ np.log1p(expected / shape)
        for shape in SHAPES
    ]
    shape = SHAPES[np.argmax(fits + rng.gumbel(size=len(SHAPES)))]
    return Steps(patches.edges, rng.gamma(shape + counts) / (shape + expected))


def log_prior_if_divided(patches: Steps) -> Callable[[float], float]:
    """Of the factors' logs, with the shape summed out, for any step that is taken from all of them."""
    count, total, logs = len(patches.values), patches.values.sum(), np.log(patches.values).sum()
    norms = count * (SHAPES * np.log(SHAPES) - [math.lgamma(shape) for shape in SHAPES])
    return lambda step: np.logaddexp.reduce(norms + SHAPES * (logs - count * step - total * np.exp(-step)))
