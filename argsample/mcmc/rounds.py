"""One round of several chains and contigs: blocks between pinned cuts, then what is learned from them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from argsample.kernels.splice import split
from argsample.kernels.survey import survey
from argsample.mcmc.learning import learn
from argsample.mcmc.phase import redraw_switches
from argsample.mcmc.sweeps import draw_levels, sweep_levels, sweep_rates
from argsample.mcmc.target import ROUND, Measured, State, kernel_seed
from argsample.mcmc.workers import J, Workers
from argsample.model.arg import ARG
from argsample.model.model import Evidence, Model
from argsample.model.statistics import Statistics

# A block must be long against a sample's own stretches between events, which grow with the sample size.
BLOCK_EVENTS = 4000
BLOCK_EVENTS_PER_HAPLOTYPE = 20
# Sites take memory too. With more than this many for each event, blocks shrink, down to this share.
SITES_PER_EVENT, LEAST_BLOCK_SHARE = 5, 0.1


@dataclass(frozen=True, eq=False)
class Piece:
    """The part of a state that lies in one block. A worker needs only this and the evidence."""

    learned: dict[str, Any]  # the model's other fields
    calls: np.ndarray | None  # None unless the phase is sampled
    arg: ARG
    probes: np.ndarray
    pinned: tuple[bool, bool]
    seed: int

    @classmethod
    def of(cls, state: State, arg: ARG, rng: np.random.Generator) -> Piece:
        model, probes = state.model, state.target.probes
        sites = model.evidence.sites
        return cls(
            model.learned_between(arg.start, arg.end),
            None if sites.phasing is None else sites.calls[sites.rows(arg.start, arg.end)],
            arg,
            probes[slice(*probes.searchsorted([arg.start, arg.end]))],
            (arg.start > model.start, arg.end < model.end),
            kernel_seed(rng),
        )

    def model(self, evidence: Evidence) -> Model:
        model = Model(evidence=evidence.between(self.arg.start, self.arg.end), **self.learned)
        return model if self.calls is None else model.with_calls(self.calls)


@dataclass(frozen=True, eq=False)
class Outcome:
    arg: ARG
    calls: np.ndarray | None
    statistics: Statistics


def block_events(model: Model) -> int:
    share = SITES_PER_EVENT * model.expected_events / max(len(model.evidence.sites.positions), 1)
    events = round(BLOCK_EVENTS * min(max(share, LEAST_BLOCK_SHARE), 1))
    return max(events, BLOCK_EVENTS_PER_HAPLOTYPE * model.num_haplotypes)


def choose_cuts(model: Model, offset: float) -> np.ndarray:
    """Whole positions, evenly spaced in expected events, from an offset between 0 and 1."""
    blocks = int(model.expected_events / block_events(model))
    if blocks < 2:
        return np.empty(0)
    edges = model.recombination.edges
    cumulative = model.recombination.cumulative(edges)
    cuts = np.round(np.interp((np.arange(blocks) + offset) / blocks * cumulative[-1], cumulative, edges))
    return cuts[(np.diff(cuts, prepend=model.start) > 0) & (cuts < model.end)]


def resample_block(evidence: Evidence, piece: Piece) -> Outcome:
    rng = np.random.default_rng(piece.seed)
    model = piece.model(evidence)
    model, arg = sweep_levels(model, piece.arg, draw_levels(sweep_rates(model), rng), rng, piece.pinned)
    statistics = survey(model, arg, piece.probes, kernel_seed(rng), not piece.pinned[0])
    return Outcome(arg, None if piece.calls is None else model.evidence.sites.calls, statistics)


def map_blocks(
    function: Callable[[Evidence, J], Outcome],
    states: Sequence[State],
    jobs: Sequence[Sequence[J]],
    workers: Workers,
) -> list[list[Outcome]]:
    """Runs all the states' jobs side by side. Jobs and outcomes are by state, then by block."""
    flat = [(s.target.model.evidence, job) for s, own in zip(states, jobs, strict=True) for job in own]
    outcomes = iter(workers.map(function, flat))
    return [list(islice(outcomes, len(own))) for own in jobs]


def gather(state: State, outcomes: Sequence[Outcome]) -> Measured:
    model = state.model
    if model.evidence.sites.phasing is not None:
        model = model.with_calls(np.concatenate([outcome.calls for outcome in outcomes]))
    return Measured(
        replace(state, model=model, arg=ARG.joined([outcome.arg for outcome in outcomes])),
        Statistics.joined([outcome.statistics for outcome in outcomes]),
    )


def _pieces(state: State, rng: np.random.Generator) -> list[Piece]:
    if state.model.evidence.sites.phasing is not None:  # a switch reaches across the cuts
        model, arg = redraw_switches(state.model, state.arg, rng)
        state = replace(state, model=model, arg=arg)
    args = split(state.model, state.arg, choose_cuts(state.model, rng.random()))
    return [Piece.of(state, arg, rng) for arg in args]


def resample(states: Sequence[State], purpose: tuple[int, int], workers: Workers) -> list[Measured]:
    pieces = [_pieces(state, state.generator(*purpose)) for state in states]
    return list(map(gather, states, map_blocks(resample_block, states, pieces, workers)))


def run_round(states: Sequence[State], number: int, workers: Workers) -> tuple[list[Measured], list[State]]:
    """Returns the states as they were measured, and as they stand after learning from that."""
    measured = resample(states, (ROUND, number), workers)
    return measured, learn(measured, number)
