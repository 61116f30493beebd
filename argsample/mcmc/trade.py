"""A step that multiplies all times by one factor, and divides the learned recombination rates by it.

The events pin that product, so where they outnumber the mutations, neither can move far by itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argsample.mcmc.history import HistoryPrior
from argsample.mcmc.slices import slice_around_zero
from argsample.mcmc.target import Measured, State
from argsample.model.grid import Grid


def trade_rate_for_time(
    history: HistoryPrior, grid: Grid, contigs: Sequence[Measured], rng: np.random.Generator
) -> list[State]:
    """`grid` is the present one, which need not be that on which the contigs were measured."""
    stretches = np.diff(grid.times) / np.diff(contigs[0].state.model.grid.times)
    mutations = sum(contig.statistics.step_mutations.sum() for contig in contigs)
    expected = sum(contig.statistics.mutation_exposures[1:] @ stretches for contig in contigs)
    offsets = history.offsets(grid)
    is_slab = np.arange(len(offsets)) < grid.top

    def log_density(step: float) -> float:
        prior = history.log_prior(offsets + step * is_slab)
        prior += sum(_log_rate_prior(contig.state, np.exp(step)) for contig in contigs)
        return float(prior + mutations * step - expected * np.exp(step))

    factor = np.exp(slice_around_zero(log_density, 8 / np.sqrt(mutations + 1), rng))
    return [_slower(contig.state, Grid(grid.times * factor, grid.hazards), factor) for contig in contigs]


def _log_rate_prior(state: State, factor: float) -> float:
    assert state.target.rates is not None and state.background is not None
    return state.target.rates.log_prior(state.background[0] / factor)


def _slower(state: State, grid: Grid, factor: float) -> State:
    assert state.background is not None
    model = replace(state.model, grid=grid, recombination=state.model.recombination * (1 / factor))
    return replace(state, model=model, background=state.background / factor)
