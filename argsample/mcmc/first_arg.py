"""The first ARG. Samples are threaded in a few at a time, with a little resampling as the ARG grows.

Nothing here need be exact: blocks are built apart and joined, and parameters jump to their likeliest
values. Unknown phase is held at its first guess while the sample grows, and is annealed once the blocks
are joined.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from argsample.data import Missingness
from argsample.kernels.block import Block
from argsample.kernels.survey import survey
from argsample.mcmc.annealing import COOLING, anneal_phase, needs_annealing, tempered
from argsample.mcmc.bridges import join_blocks
from argsample.mcmc.first_phase import first_phase
from argsample.mcmc.learning import learn
from argsample.mcmc.rounds import Outcome, Piece, choose_cuts, gather, map_blocks
from argsample.mcmc.sweeps import draw_levels, intensity, sweep_levels, sweep_rates
from argsample.mcmc.target import FIRST_ARG, State, Target, kernel_seed
from argsample.mcmc.workers import Workers
from argsample.model.arg import ARG
from argsample.model.model import Evidence

GROWTH = 1.5  # of the sample, between stages
SHARE = 0.6  # of an ordinary round's sweeps
THRIFT = 1.0  # as in sweeps.py: a new sample's faults lie low
ADDING_CANDIDATES = 3  # times the usual number: a new sample has no events of its own to offer
ADDING_LENIENCY = 0.03
LEARNING_STAGES = 5  # more at full size, when something is learned


@dataclass(frozen=True, eq=False)
class Growth:
    piece: Piece  # its ARG holds the first few of `haplotypes`, numbered in that order
    haplotypes: np.ndarray
    cooling: float

    @property
    def arg(self) -> ARG:
        return self.piece.arg


def blank_state(target: Target, key: tuple[int, int, int]) -> State:
    """A state whose ARG holds one sample."""
    model = target.model
    arg = ARG.of_one_sample(model.start, model.end, model.grid.top)
    return State(target, key, model, arg, target.rates.start()[1] if target.rates else None)


def build(states: Sequence[State], workers: Workers) -> list[State]:
    rngs = [state.generator(FIRST_ARG) for state in states]
    phased = [workers.submit(_with_first_phase, state, rng) for state, rng in zip(states, rngs, strict=True)]
    states = [future.result() for future in phased]
    orders = [rng.random(s.model.num_haplotypes).argsort() for s, rng in zip(states, rngs, strict=True)]
    blocks = [_blank_blocks(state) for state in states]
    learns = any(state.target.history or state.target.rates for state in states)
    cooling = 1 if learns else COOLING  # it would mislead the learning
    for number, size in enumerate(_sizes(max(map(len, orders)), learns)):
        jobs = [
            [Growth(Piece.of(state, arg, rng), order[:size], cooling) for arg in args]
            for state, args, order, rng in zip(states, blocks, orders, rngs, strict=True)
        ]
        own = map_blocks(_grow, states, jobs, workers)
        blocks = [[outcome.arg for outcome in outcomes] for outcomes in own]
        if learns:
            states = learn(list(map(gather, states, own)), number, rush=True)
    joined = {state.key: state for state in map(_joined, states, blocks, orders)}
    if unphased := [state for state in joined.values() if needs_annealing(state.model)]:
        joined |= {state.key: state for state in anneal_phase(unphased, workers)}
    return list(joined.values())


def _sizes(haplotypes: int, learns: bool) -> list[int]:
    """Of the sample, in each stage."""
    sizes = [haplotypes]
    while sizes[0] > 6:
        sizes.insert(0, int(sizes[0] / GROWTH))
    return sizes + [haplotypes] * (LEARNING_STAGES * learns)


def _blank_blocks(state: State) -> list[ARG]:
    edges = [state.model.start, *choose_cuts(state.model, 0.0).tolist(), state.model.end]
    return [replace(state.arg, start=start, end=end) for start, end in pairwise(edges)]


def _with_first_phase(state: State, rng: np.random.Generator) -> State:
    if state.model.evidence.sites.phasing is None:
        return state
    return replace(state, model=state.model.with_calls(first_phase(state.model, rng)))


def _joined(state: State, blocks: list[ARG], order: np.ndarray) -> State:
    return replace(state, arg=join_blocks(state.model, [_renumbered(arg, order) for arg in blocks]))


def _grow(evidence: Evidence, growth: Growth) -> Outcome:
    rng, arg, whole = np.random.default_rng(growth.piece.seed), growth.arg, growth.piece.model(evidence)
    model = replace(whole, evidence=_subset(whole.evidence, growth.haplotypes))
    if len(arg.parents) < model.num_haplotypes:
        adding = tempered(model, COOLING, ADDING_LENIENCY)
        block = Block(adding, arg.with_room_for(model.num_haplotypes), kernel_seed(rng))
        new = range(len(arg.parents), model.num_haplotypes)
        block.sweep(0, ADDING_CANDIDATES * np.array(intensity(model)), new)
        arg = block.arg
    model = tempered(model, growth.cooling)
    levels = draw_levels(SHARE * sweep_rates(model, THRIFT), rng)
    _, arg = sweep_levels(model, arg, levels, rng, (False, False))
    return Outcome(arg, growth.piece.calls, survey(model, arg, np.empty(0), kernel_seed(rng), False))


def _subset(evidence: Evidence, haplotypes: np.ndarray) -> Evidence:
    """With the phase taken as known."""
    missingness = evidence.missingness
    if missingness is not None:
        missingness = Missingness(missingness.edges, missingness.share.take(haplotypes, axis=1))
    subset = replace(evidence.sites, calls=evidence.sites.calls.take(haplotypes, axis=1), phasing=None)
    return Evidence(subset, evidence.mutation, evidence.ages[haplotypes], missingness)


def _renumbered(arg: ARG, order: np.ndarray) -> ARG:
    names = np.append(order, len(order)).astype(np.int32)
    rank, events = np.argsort(order), arg.events.copy()
    events["lineage"], events["target"] = names[events["lineage"]], names[events["target"]]
    return ARG(arg.start, arg.end, names[arg.parents][rank], arg.levels[rank], events)
