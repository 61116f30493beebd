"""Learning a local time scale, so that a locus unlike its surroundings is not pulled toward them.

In each window all times are multiplied by one of a ladder of factors. The factors are a Markov chain along
the genome that almost always stays at 1, and whose rare excursions have heavy tails.
"""

from __future__ import annotations

import numpy as np

from argsample.data import Steps
from argsample.kernels.paths import draw_path
from argsample.model.model import Model
from argsample.model.statistics import Statistics

FACTORS = 2 ** np.arange(-7, 4.5, 0.5)
# From one window to the next: the chance that an excursion starts, that it changes factor, and that it ends
START, CHANGE, END = 5e-4, 0.06, 0.04
FIRST_ROUND = 16  # before this a first ARG is short of events, and would look young everywhere


def transitions() -> np.ndarray:
    """[from, to]. The first window follows an ordinary one."""
    ordinary = FACTORS == 1
    tail = np.minimum(FACTORS, 1 / FACTORS) ** 0.5 * ~ordinary
    tail /= tail.sum()
    chances = (1 - CHANGE - END) * np.eye(len(FACTORS)) + CHANGE * tail + END * ordinary
    chances[ordinary] = START * tail + (1 - START) * ordinary
    return chances


def redraw_scale(model: Model, statistics: Statistics, seed: int) -> Steps:
    """A Gibbs step. A factor multiplies the chance of each event and mutation, and their exposure."""
    scale = model.scale
    assert scale is not None
    window = scale.index(statistics.step_starts)
    expected = statistics.step_lengths.sum(axis=1) * model.recombination.at(statistics.step_starts)
    expected = np.bincount(window, expected + statistics.step_mutation_exposures.sum(axis=1)) / scale.values
    counts = np.bincount(window, statistics.step_counts + statistics.step_mutations)
    logs = np.outer(counts, np.log(FACTORS)) - np.outer(expected, FACTORS)
    chances = transitions()
    path = draw_path(chances[FACTORS == 1][0], chances, np.exp(logs - logs.max(axis=1, keepdims=True)), seed)
    return Steps(scale.edges, FACTORS[path])
