"""Updates the recombination rate and the population history, given the ARGs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argsample.mcmc.history import Slabs
from argsample.mcmc.target import Measured, State


def learn(measured: Sequence[Measured], purpose: tuple[int, ...], rush: bool = False) -> list[State]:
    """A Gibbs step for each contig's rate, then one for each history that a chain's contigs share.

    `rush` takes long steps toward the mode in their place, for the first ARG.
    """
    groups = defaultdict(list)
    for item in measured:
        groups[item.state.key[:2], item.state.target.history].append(item)
    learned = {}
    for (_, history), group in groups.items():
        rng = group[0].state.generator(*purpose)
        states = [_learn_rate(item, rng, rush) for item in group]
        if history is not None:
            pairs = [(state.model, item.statistics) for state, item in zip(states, group, strict=True)]
            slabs, grid = Slabs.of(pairs), states[0].model.grid
            grid = history.likeliest(grid, slabs) if rush else history.redraw(grid, slabs, rng)
            states = [replace(state, model=replace(state.model, grid=grid)) for state in states]
        learned |= {state.key: state for state in states}
    return [learned[item.state.key] for item in measured]


def _learn_rate(item: Measured, rng: np.random.Generator, rush: bool) -> State:
    state, prior = item.state, item.state.target.rates
    if prior is None:
        return state
    assert state.background is not None
    if rush:
        rates, background = prior.rush(state.background, item.statistics)
    else:
        rates, background = prior.redraw(state.background, item.statistics, rng)
    return replace(state, model=replace(state.model, recombination=rates), background=background)
