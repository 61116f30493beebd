"""A step that multiplies all times by one factor, and divides the learned recombination rates by it.

The events pin that product, so where they outnumber the mutations, neither can move far by itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argsample.mcmc import hotspots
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

    rates = rate_offsets(contigs)

    def log_density(step: float) -> float:
        prior = history.log_prior(offsets + step * is_slab) + hotspots.log_prior(rates - step)
        return float(prior + mutations * step - expected * np.exp(step))

    factor = np.exp(slice_around_zero(log_density, 8 / np.sqrt(mutations + 1), rng))
    return [_slower(contig.state, Grid(grid.times * factor, grid.hazards), factor) for contig in contigs]


def rate_offsets(contigs: Sequence[Measured]) -> np.ndarray:
    return np.array(
        [prior.offset(background) for prior, background in (c.state.learned_rate for c in contigs)]
    )


def _slower(state: State, grid: Grid, factor: float) -> State:
    state = state.with_rate(state.model.recombination * (1 / factor), state.learned_rate[1] / factor)
    return replace(state, model=replace(state.model, grid=grid))
