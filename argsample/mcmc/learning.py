"""Updates the recombination rate, the local time scale and the population history, given the ARGs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argsample.mcmc import local_scale
from argsample.mcmc.history import HistoryPrior, Slabs
from argsample.mcmc.target import FIRST_ARG, LEARNING, Measured, State, kernel_seed


def learn(measured: Sequence[Measured], number: int, rush: bool = False) -> list[State]:
    """Gibbs steps for each contig's rate and scale, then for each history that a chain's contigs share.

    `number` is the round's. With `rush` it is a stage of the first ARG, whose steps aim at the mode.
    """
    groups: dict[tuple[int, HistoryPrior | None], list[Measured]] = defaultdict(list)
    for item in measured:
        groups[item.state.key[1], item.state.target.history].append(item)
    learned = {}
    for (_, history), group in groups.items():
        rng = group[0].state.generator(FIRST_ARG if rush else LEARNING, number)
        group = [_learn_rate(item, rng, rush) for item in group]
        if not rush and number >= local_scale.FIRST_ROUND:
            group = [_learn_scale(item, rng) for item in group]
        grid = group[0].state.model.grid
        if history is not None:
            slabs = Slabs.of([(item.state.model, item.statistics) for item in group])
            grid = history.likeliest(grid, slabs) if rush else history.redraw(grid, slabs, rng)
        for item in group:
            model = item.state.model if history is None else replace(item.state.model, grid=grid)
            learned[item.state.key] = replace(item.state, model=model)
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


def _learn_scale(item: Measured, rng: np.random.Generator) -> Measured:
    model, starts = item.state.model, item.statistics.step_starts
    if model.scale is None:
        return item
    scale = local_scale.redraw_scale(model, item.statistics, kernel_seed(rng))
    statistics = item.statistics.stretched(scale.at(starts) / model.scale.at(starts))
    return Measured(replace(item.state, model=replace(model, scale=scale)), statistics)
