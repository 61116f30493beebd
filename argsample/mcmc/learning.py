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
from argsample.mcmc.trade import rate_offsets, trade_rates_for_time

FEW_EVENTS = 10  # in all contigs: with no more, the first rate stays about as it is
ENOUGH_EVENTS = 1000  # in one contig: they count as much as all the other contigs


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
        if group[0].state.target.rates:
            group = _rush_rates(group) if rush else _learn_rates(group, rng)
        group = [_learn_patches(item, rng) for item in group]
        if not rush and number >= local_scale.FIRST_ROUND:
            group = [_learn_scale(item, rng) for item in group]
        states = (
            [item.state for item in group] if history is None else _learn_history(history, group, rng, rush)
        )
        learned |= {state.key: state for state in states}
    return [learned[item.state.key] for item in measured]


def _rush_rates(group: Sequence[Measured]) -> list[Measured]:
    """A contig with few events follows the others."""
    rates = [item.state.learned_rate for item in group]
    own = np.array(
        [p.found_and_expected(b, item.statistics) for (p, b), item in zip(rates, group, strict=True)]
    )
    pooled = own.sum(axis=0) + FEW_EVENTS
    ratios = (own[:, 0] + ENOUGH_EVENTS * pooled[0] / pooled[1]) / (own[:, 1] + ENOUGH_EVENTS)
    return [
        replace(item, state=item.state.with_rate(*prior.rush(background, ratio)))
        for item, (prior, background), ratio in zip(group, rates, ratios, strict=True)
    ]


def _learn_rates(group: Sequence[Measured], rng: np.random.Generator) -> list[Measured]:
    offsets, learned = rate_offsets([item.state for item in group]), []
    for index, item in enumerate(group):
        prior, background = item.state.learned_rate
        rates, background = prior.redraw(background, item.statistics, np.delete(offsets, index), rng)
        offsets[index] = prior.offset(background)
        learned.append(replace(item, state=item.state.with_rate(rates, background)))
    return learned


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
    if not rush and not history.held and group[0].state.target.rates:
        return trade_rates_for_time(history, grid, group, rng)
    return [replace(item.state, model=replace(item.state.model, grid=grid)) for item in group]
