"""The first ARG. Samples are threaded in a few at a time, with a little resampling as the ARG grows.

Nothing here need be exact: blocks are built apart and joined, and parameters jump to their likeliest
values. Recombination is made dear and repeat mutation cheap, so that a conflict with an early guess waits
for a sweep to mend the guess, where it would otherwise be fixed in place by two needless events. Unknown
phase is held at its first guess while the sample grows, and is then annealed: its calls start out weak.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from argsample.data import Missingness
from argsample.kernels.block import Block
from argsample.kernels.survey import survey
from argsample.mcmc.bridges import join_blocks
from argsample.mcmc.first_phase import first_phase
from argsample.mcmc.learning import learn
from argsample.mcmc.phase import redraw_switches, swapped
from argsample.mcmc.rounds import Outcome, Piece, choose_cuts, gather, map_blocks
from argsample.mcmc.sweeps import draw_levels, intensity, sweep_levels, sweep_rates
from argsample.mcmc.target import FIRST_ARG, State, Target, kernel_seed
from argsample.mcmc.workers import Workers
from argsample.model.arg import ARG
from argsample.model.model import Evidence, Model
from argsample.model.sites import CERTAIN, Phasing

GROWTH = 1.5  # of the sample, between stages
SHARE = 0.6  # of an ordinary round's sweeps
THRIFT = 1.0  # as in sweeps.py: a new sample's faults lie low
ADDING_CANDIDATES = 3  # times the usual number: a new sample has no events of its own to offer
COOLING = 0.12  # on the recombination rate
# The chance of a repeat mutation between a pair, at least, while adding samples and while sweeping
ADDING_LENIENCY, LENIENCY = 0.03, 0.003
LEARNING_STAGES = 5  # more at full size, when something is learned
PHASING_STRENGTHS = np.linspace(17, 30, 20)  # of unphased calls, in the stages at full size


@dataclass(frozen=True)
class Stage:
    size: int  # haplotypes
    strength: float | None  # of calls of unknown phase; None holds their phase
    rounds: int
    learns: bool  # such a stage is not cooled, which would mislead the learning


@dataclass(frozen=True, eq=False)
class Growth:
    piece: Piece  # its ARG holds the first few of `haplotypes`, numbered in that order
    haplotypes: np.ndarray
    stage: Stage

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
    orders = [_order(state.model.evidence, rng) for state, rng in zip(states, rngs, strict=True)]
    blocks = [_blank_blocks(state) for state in states]
    for number, stage in enumerate(_stages([state.target for state in states])):
        jobs = [
            [Growth(Piece.of(state, arg, rng), order[: stage.size], stage) for arg in args]
            for state, args, order, rng in zip(states, blocks, orders, rngs, strict=True)
        ]
        own = map_blocks(_grow, states, jobs, workers)
        blocks = [[outcome.arg for outcome in outcomes] for outcomes in own]
        measured = list(map(gather, states, own))
        states = learn(measured, number, rush=True) if stage.learns else [item.state for item in measured]
    return list(map(_finished, states, blocks, orders))


def _stages(targets: Sequence[Target]) -> Iterator[Stage]:
    sizes = [max(target.model.num_haplotypes for target in targets)]
    while sizes[0] > 6:
        sizes.insert(0, int(sizes[0] / GROWTH))
    learns = any(target.history or target.rates for target in targets)
    if learns:
        sizes += [sizes[-1]] * LEARNING_STAGES
    yield from (Stage(size, None, 1, learns) for size in sizes)
    if any(target.model.evidence.sites.phasing for target in targets):
        yield from (Stage(sizes[-1], strength, 3, False) for strength in PHASING_STRENGTHS)
        if learns:  # weak calls hid much of the recombination
            yield from [Stage(sizes[-1], CERTAIN, 6, True)] * (2 * LEARNING_STAGES)


def _blank_blocks(state: State) -> list[ARG]:
    edges = [state.model.start, *choose_cuts(state.model, 0.0).tolist(), state.model.end]
    return [replace(state.arg, start=start, end=end) for start, end in pairwise(edges)]


def _order(evidence: Evidence, rng: np.random.Generator) -> np.ndarray:
    """Random, but for the pairs of unknown phase, which stay neighbours."""
    keys = rng.random(len(evidence.ages))
    if (phasing := evidence.sites.phasing) is not None:
        keys[phasing.haplotypes + 1] = keys[phasing.haplotypes]
    return np.argsort(keys, kind="stable")


def _with_first_phase(state: State, rng: np.random.Generator) -> State:
    if state.model.evidence.sites.phasing is None:
        return state
    return replace(state, model=state.model.with_calls(first_phase(state.model, rng)))


def _finished(state: State, blocks: list[ARG], order: np.ndarray) -> State:
    model, given = state.model, state.target.model.evidence.sites
    if given.phasing is not None:  # pairs have swapped one by one, whatever their sets
        first = given.phasing.sites, given.phasing.haplotypes
        turned = model.evidence.sites.calls[first] != given.calls[first]
        votes = np.bincount(given.phasing.sets, turned - 0.5)
        model = model.with_calls(swapped(given.calls, given.phasing, votes[given.phasing.sets] > 0))
    return replace(state, model=model, arg=join_blocks(model, [_renumbered(arg, order) for arg in blocks]))


def _grow(evidence: Evidence, growth: Growth) -> Outcome:
    rng, stage, arg = np.random.default_rng(growth.piece.seed), growth.stage, growth.arg
    whole = growth.piece.model(evidence)
    model = replace(whole, evidence=_subset(whole.evidence, growth.haplotypes))
    if stage.strength and (phasing := whole.evidence.sites.phasing):
        model = _with_loose_phase(model, phasing, growth.haplotypes, stage.strength)
    annealing = model.evidence.sites.phasing is not None
    if len(arg.parents) < model.num_haplotypes:
        adding = _tempered(model, COOLING, ADDING_LENIENCY)
        block = Block(adding, arg.with_room_for(model.num_haplotypes), kernel_seed(rng))
        block.sweep(0, ADDING_CANDIDATES * np.array(intensity(model)), first=len(arg.parents))
        arg = block.arg
    model = _tempered(model, 1 if stage.learns else COOLING, LENIENCY)
    for _ in range(stage.rounds):
        levels = draw_levels(SHARE * sweep_rates(model, THRIFT), rng)
        model, arg = sweep_levels(model, arg, levels, rng, (False, False))
        if annealing:
            model, arg = redraw_switches(model, arg, rng)
    calls = (
        _rephased(whole.evidence.sites.calls, model, growth.haplotypes) if annealing else growth.piece.calls
    )
    return Outcome(arg, calls, survey(model, arg, np.empty(0), kernel_seed(rng), False))


def _tempered(model: Model, cooling: float, leniency: float) -> Model:
    sites = model.evidence.sites
    sites = replace(sites, rates=np.maximum(sites.rates, leniency / (2 * model.grid.pair_time)))
    return replace(
        model, recombination=model.recombination * cooling, evidence=replace(model.evidence, sites=sites)
    )


def _subset(evidence: Evidence, haplotypes: np.ndarray) -> Evidence:
    """With the phase taken as known."""
    missingness = evidence.missingness
    if missingness is not None:
        missingness = Missingness(missingness.edges, missingness.share.take(haplotypes, axis=1))
    subset = replace(evidence.sites, calls=evidence.sites.calls.take(haplotypes, axis=1), phasing=None)
    return Evidence(subset, evidence.mutation, evidence.ages[haplotypes], missingness)


def _with_loose_phase(model: Model, phasing: Phasing, haplotypes: np.ndarray, strength: float) -> Model:
    """`model` has all the haplotypes, in the order given. Each pair is weakened, and is a set of its own."""
    sites, first = phasing.sites, np.argsort(haplotypes)[phasing.haplotypes]
    calls = model.evidence.sites.calls.copy()
    for pair in ((sites, first), (sites, first + 1)):
        calls[pair] = calls[pair].clip(-strength, strength)
    loose = replace(model.evidence.sites, calls=calls, phasing=Phasing(sites, first, np.arange(len(sites))))
    return replace(model, evidence=replace(model.evidence, sites=loose))


def _rephased(calls: np.ndarray, subset: Model, haplotypes: np.ndarray) -> np.ndarray:
    """All the calls at full strength, with their pairs in the order that they now have in the subset."""
    phasing, weak = subset.evidence.sites.phasing, subset.evidence.sites.calls
    assert phasing is not None
    sites, first = phasing.sites, phasing.haplotypes
    was_rising = calls[sites, haplotypes[first]] < calls[sites, haplotypes[first + 1]]
    rising = weak[sites, first] < weak[sites, first + 1]
    return swapped(calls, replace(phasing, haplotypes=haplotypes[first]), rising != was_rising)


def _renumbered(arg: ARG, order: np.ndarray) -> ARG:
    names = np.append(order, len(order)).astype(np.int32)
    rank, events = np.argsort(order), arg.events.copy()
    events["lineage"], events["target"] = names[events["lineage"]], names[events["target"]]
    return ARG(arg.start, arg.end, names[arg.parents][rank], arg.levels[rank], events)
