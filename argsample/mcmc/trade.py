"""Steps that multiply all times by one factor, and divide learned rates by it.

Events and mutations pin only the product of a rate and a time, so neither can move far by itself.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from argsample.mcmc import hotspots
from argsample.mcmc.history import HistoryPrior
from argsample.mcmc.patches import log_prior_if_divided
from argsample.mcmc.slices import slice_around_zero
from argsample.mcmc.target import Measured, State
from argsample.model.grid import Grid


def trade_rates_for_time(
    history: HistoryPrior, grid: Grid, contigs: Sequence[Measured], rng: np.random.Generator
) -> list[State]:
    """First the recombination rates, and then those together with any patches of the mutation rate.

    `grid` is the present one, which need not be that on which the contigs were measured.
    """
    stretches = np.diff(grid.times) / np.diff(contigs[0].state.model.grid.times)
    mutations = sum(contig.statistics.step_mutations.sum() for contig in contigs)
    expected = sum(contig.statistics.mutation_exposures[1:] @ stretches for contig in contigs)
    states = [replace(contig.state, model=replace(contig.state.model, grid=grid)) for contig in contigs]
    states, _ = _trade(history, states, lambda step: mutations * step - expected * np.exp(step), rng)
    patches = [state.model.patches for state in states if state.model.patches]
    if not patches:
        return states
    priors = list(map(log_prior_if_divided, patches))
    states, factor = _trade(history, states, lambda step: sum(prior(step) for prior in priors), rng)
    return [
        replace(state, model=replace(state.model, patches=own * (1 / factor)))
        for state, own in zip(states, patches, strict=True)
    ]


def rate_offsets(states: Sequence[State]) -> np.ndarray:
    return np.array([prior.offset(background) for prior, background in (s.learned_rate for s in states)])


def _trade(
    history: HistoryPrior,
    states: Sequence[State],
    log_rest: Callable[[float], float],
    rng: np.random.Generator,
) -> tuple[list[State], float]:
    """`log_rest` is what the mutations add to the density of the factor's log. Also returns the factor."""
    grid, rates = states[0].model.grid, rate_offsets(states)
    offsets = history.offsets(grid)
    is_slab = np.arange(len(offsets)) < grid.top

    def log_density(step: float) -> float:
        return history.log_prior(offsets + step * is_slab) + hotspots.log_prior(rates - step) + log_rest(step)

    factor = np.exp(slice_around_zero(log_density, 1.0, rng))
    grid = Grid(grid.times * factor, grid.hazards)
    slower = (s.with_rate(s.model.recombination * (1 / factor), s.learned_rate[1] / factor) for s in states)
    return [replace(state, model=replace(state.model, grid=grid)) for state in slower], factor
