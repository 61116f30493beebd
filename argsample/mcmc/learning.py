"""Updates the rates, the local time scale and the population history, given the ARGs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argsample.mcmc import local_scale
from argsample.mcmc.history import HistoryPrior, Slabs
from argsample.mcmc.patches import redraw_patches
from argsample.mcmc.target import FIRST_ARG, LEARNING, Measured, State, kernel_seed
from argsample.mcmc.trade import trade_rate_for_time


def learn(measured: Sequence[Measured], number: int, rush: bool = False) -> list[State]:
    """Gibbs steps for each contig's rates and scale, then for each history that a chain's contigs share.

    `number` is the round's. With `rush` it is a stage of the first ARG, whose steps aim at the mode.
    """
    groups: dict[tuple[int, HistoryPrior | None], list[Measured]] = defaultdict(list)
    for item in measured:
        groups[item.state.key[1], item.state.target.history].append(item)
    learned: dict[tuple[int, int, int], State] = {}
    for (_, history), group in groups.items():
        rng = group[0].state.generator(FIRST_ARG if rush else LEARNING, number)
        group = [_learn_patches(_learn_rate(item, rng, rush), rng) for item in group]
        if not rush and number >= local_scale.FIRST_ROUND:
            group = [_learn_scale(item, rng) for item in group]
        states = (
            [item.state for item in group] if history is None else _learn_history(history, group, rng, rush)
        )
        learned |= {state.key: state for state in states}
    return [learned[item.state.key] for item in measured]


def _learn_rate(item: Measured, rng: np.random.Generator, rush: bool) -> Measured:
    state, prior = item.state, item.state.target.rates
    if prior is None:
        return item
    assert state.background is not None
    if rush:
        rates, background = prior.rush(state.background, item.statistics)
    else:
        rates, background = prior.redraw(state.background, item.statistics, rng)
    state = replace(state, model=replace(state.model, recombination=rates), background=background)
    return Measured(state, item.statistics)


def _learn_patches(item: Measured, rng: np.random.Generator) -> Measured:
    model, starts = item.state.model, item.statistics.step_starts
    if model.patches is None:
        return item
    patches = redraw_patches(model.patches, item.statistics, rng)
    statistics = item.statistics.with_mutation_times(patches.at(starts) / model.patches.at(starts))
    return Measured(replace(item.state, model=replace(model, patches=patches)), statistics)


def _learn_scale(item: Measured, rng: np.random.Generator) -> Measured:
    model, starts = item.state.model, item.statistics.step_starts
    if model.scale is None:
        return item
    scale = local_scale.redraw_scale(model, item.statistics, kernel_seed(rng))
    statistics = item.statistics.stretched(scale.at(starts) / model.scale.at(starts))
    return Measured(replace(item.state, model=replace(model, scale=scale)), statistics)


def _learn_history(
    history: HistoryPrior, group: Sequence[Measured], rng: np.random.Generator, rush: bool
) -> list[State]:
    grid, slabs = group[0].state.model.grid, Slabs.of([(item.state.model, item.statistics) for item in group])
    grid = history.likeliest(grid, slabs) if rush else history.redraw(grid, slabs, rng)
    if not rush and not history.held and all(item.state.target.rates for item in group):
        return trade_rate_for_time(history, grid, group, rng)
    return [replace(item.state, model=replace(item.state.model, grid=grid)) for item in group]
