"""What a run will cost, and the limits past which it is refused."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from argsample.errors import InputError
from argsample.inputs.calls import memory_limit
from argsample.mcmc.rounds import block_events
from argsample.mcmc.sweeps import PHASE_SWEEPS, sweep_rates
from argsample.model.model import Model

# Fitted to the timings of docs/performance.md. They are constants, so that a seed repeats a run anywhere.
SECONDS_PER_STEP = 55e-9  # one thread at one event or site, in a small tree
LINEAGES_TO_DOUBLE = 400  # in a tree of this many, a step costs twice that
SECONDS_PER_CALL = 7e-9  # in drawing a site's mutations
SECONDS_PER_CELL = 2e-8
SECONDS_PER_ROUND = 1e-3
BYTES_AT_START = 90e6
BYTES_PER_EVENT = 100  # in a chain's state, with the copies that a round makes
BYTES_PER_DRAWN_EVENT = 600  # in the tables of a draw that is being written
BYTES_PER_CELL = 40  # in a chain's statistics, with their copies
BYTES_PER_CONTIG = 5e5  # for each chain: mostly traces, of 500 rounds
BYTES_PER_EXPOSURE = 3e4  # in a thread's candidates, for each event or mutation expected on one pair's branch
MOST_EVENTS = 2e8  # on one contig: tskit numbers its edges with 32 bits


@dataclass(frozen=True)
class Forecast:
    events: float  # expected recombinations in one ARG, over all contigs
    seconds_per_round: float  # CPU time, for all chains
    bytes: float


def forecast(models: Sequence[Model], chains: int, threads: int) -> Forecast:
    events = sum(model.expected_events for model in models)
    calls = sum(
        m.evidence.sites.calls.size * (2 if m.evidence.sites.phasing is None else 4 * chains) for m in models
    )
    scratch = max(_scratch_bytes(model) for model in models)
    state = (
        events * BYTES_PER_EVENT + sum(map(_cells, models)) * BYTES_PER_CELL + len(models) * BYTES_PER_CONTIG
    )
    return Forecast(
        events,
        chains * sum(seconds_per_round(model) for model in models),
        BYTES_AT_START + calls + chains * state + threads * scratch,
    )


def check_limits(models: Sequence[Model], cost: Forecast) -> None:
    remedy = "Check the rates and the population size, or sample less at a time with --region or --samples."
    if (events := max(model.expected_events for model in models)) > MOST_EVENTS:
        raise InputError(
            f"One contig's ARG would have about {events:.2g} recombinations; "
            f"the limit is {MOST_EVENTS:.0g}. {remedy}"
        )
    if cost.bytes > 2 * memory_limit():
        raise InputError(
            f"The run would need about {cost.bytes / 1e9:,.1f} GB of memory, and this computer has "
            f"{2 * memory_limit() / 1e9:,.1f} GB. {remedy}"
        )


def seconds_per_round(model: Model) -> float:
    rates, lineages, threads = sweep_rates(model), model.lineages[:-1], model.threads[:-1]
    sites = model.evidence.sites
    rates[0] += PHASE_SWEEPS * len(sites.unphased) / model.num_haplotypes
    lengths = np.diff(model.grid.times) * np.minimum(lineages, 2 * (lineages - 1)).clip(0)
    above = np.cumsum(lengths[::-1])[::-1]
    steps = (model.expected_events + len(sites.positions)) * above / above[0]
    threading = rates @ (threads * steps * (1 + threads / LINEAGES_TO_DOUBLE)) * SECONDS_PER_STEP
    mutations = (rates.sum() + 1) * sites.calls.size * SECONDS_PER_CALL
    return float(SECONDS_PER_ROUND + threading + mutations + _cells(model) * SECONDS_PER_CELL)


def _cells(model: Model) -> int:
    """Of the statistics: one for each level, and each step of the rates."""
    return len(model.step_edges) * model.grid.top


def _scratch_bytes(model: Model) -> float:
    """For one thread: a block's base nodes at each site and its candidates, or a draw."""
    share = min(2 * block_events(model) / max(model.expected_events, 1), 1)
    sites = model.evidence.sites
    exposure = model.pair_time * (model.recombination.total + model.evidence.mutation.total)
    block = share * (12 * sites.calls.size + BYTES_PER_EXPOSURE * exposure)
    return max(block, BYTES_PER_DRAWN_EVENT * (model.expected_events + len(sites.positions)))
