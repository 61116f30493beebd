"""The mean of a learned recombination rate over the draws, kept so that burn-in can still grow.

The sums are rows of (first round, draws, summed rates...). A row is closed at twice its first round, so there
are few, and a later burn-in costs only those that it touches.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from argsample.mcmc.target import State, Target


def empty(target: Target) -> np.ndarray:
    return np.empty((0, 2 + len(target.model.recombination.values)))


def added(sums: np.ndarray, number: int, chains: Sequence[State]) -> np.ndarray:
    """With the draws of one more round."""
    if chains[0].target.rates is None:
        return sums
    row = np.append([number, len(chains)], sum(state.model.recombination.values for state in chains))
    if len(sums) and number < 2 * sums[-1, 0]:
        row, sums = np.append(sums[-1, 0], sums[-1, 1:] + row[1:]), sums[:-1]
    return np.vstack([sums, row])


def after(sums: np.ndarray, burn_in: int) -> np.ndarray:
    return sums[sums[:, 0] > burn_in]


def mean(sums: np.ndarray, target: Target) -> np.ndarray:
    return sums[:, 2:].sum(axis=0) / sums[:, 1].sum() if len(sums) else target.model.recombination.values
