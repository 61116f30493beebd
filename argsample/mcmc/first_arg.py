"""The first ARG. Samples are threaded in a few at a time, with a little resampling as the ARG grows.

Nothing here need be exact: blocks are built apart and joined, parameters jump to their likeliest values,
and calls of unknown phase start out weak, so that wrong guesses can be undone.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np

from argsample.data import Missingness
from argsample.kernels.block import Block
from argsample.kernels.survey import survey
from argsample.mcmc.bridges import join_blocks
from argsample.mcmc.learning import learn
from argsample.mcmc.phase import swapped
from argsample.mcmc.rounds import Outcome, Piece, choose_cuts, gather
from argsample.mcmc.sweeps import draw_levels, intensity, sweep_levels, sweep_rates
from argsample.mcmc.target import FIRST_ARG, State, Target, kernel_seed
from argsample.mcmc.workers import Workers
from argsample.model.arg import ARG
from argsample.model.model import Evidence
from argsample.model.sites import CERTAIN, Phasing

GROWTH = 1.5  # of the sample, between stages
ROUNDS_PER_STAGE = 2
# The strength of unphased calls while the sample grows, and in the stages that follow.
FIRST_STRENGTH = 10
LATER_STRENGTHS = (10, 10, 12, 12, 14, 14, 16, 18, 20, 22, 25, 30, 35, 40)


@dataclass(frozen=True, eq=False)
class Stage:
    piece: Piece  # its ARG holds the first few of `haplotypes`, numbered in that order
    haplotypes: np.ndarray
    strength: int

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
    states = [_shuffle_phase(state, rng) for state, rng in zip(states, rngs, strict=True)]
    orders = [_order(state.model.evidence, rng) for state, rng in zip(states, rngs, strict=True)]
    blocks = [_blank_blocks(state) for state in states]
    most = max(len(order) for order in orders)
    unphased = any(state.model.evidence.sites.phasing is not None for state in states)
    for number, (size, strength) in enumerate(_stages(most, unphased)):
        jobs = []
        for state, args, order, rng in zip(states, blocks, orders, rngs, strict=True):
            for arg in args:
                piece = replace(Piece.of(state, arg, rng), pinned=(False, False))
                jobs.append((state.target.model.evidence, Stage(piece, order[:size], strength)))
        outcomes = iter(workers.map(_grow, jobs))
        own = [list(islice(outcomes, len(args))) for args in blocks]
        blocks = [[outcome.arg for outcome in outcomes] for outcomes in own]
        states = learn(list(map(gather, states, own)), (FIRST_ARG, number), rush=True)
    return [
        replace(_restore_sets(state), arg=join_blocks(state.model, [_renumbered(arg, order) for arg in args]))
        for state, args, order in zip(states, blocks, orders, strict=True)
    ]


def _blank_blocks(state: State) -> list[ARG]:
    edges = [state.model.start, *choose_cuts(state.model, 0.0).tolist(), state.model.end]
    return [replace(state.arg, start=start, end=end) for start, end in pairwise(edges)]


def _stages(haplotypes: int, unphased: bool) -> Iterator[tuple[int, int]]:
    sizes = [haplotypes]
    while sizes[-1] > 6:
        sizes.append(int(sizes[-1] / GROWTH))
    yield from ((size, FIRST_STRENGTH) for size in reversed(sizes))
    if unphased:
        yield from ((haplotypes, strength) for strength in LATER_STRENGTHS)


def _order(evidence: Evidence, rng: np.random.Generator) -> np.ndarray:
    """Random, but for the pairs of unknown phase, which stay neighbours."""
    keys = rng.random(len(evidence.ages))
    if (phasing := evidence.sites.phasing) is not None:
        keys[phasing.haplotypes + 1] = keys[phasing.haplotypes]
    return np.argsort(keys, kind="stable")


def _shuffle_phase(state: State, rng: np.random.Generator) -> State:
    phasing = state.model.evidence.sites.phasing
    return state if phasing is None else _with_swaps(state, rng.random(len(phasing.sites)) < 0.5)


def _with_swaps(state: State, pairs: np.ndarray) -> State:
    """The input's calls, with each phase set swapped if most of its pairs ask for it."""
    evidence = state.target.model.evidence
    phasing = evidence.sites.phasing
    assert phasing is not None
    votes = np.bincount(phasing.sets, pairs - 0.5)
    calls = swapped(evidence.sites.calls, phasing, votes[phasing.sets] > 0)
    return replace(state, model=replace(state.model, evidence=evidence.with_calls(calls)))


def _restore_sets(state: State) -> State:
    """Pairs have swapped one by one, whatever their sets."""
    sites = state.target.model.evidence.sites
    if sites.phasing is None:
        return state
    first = sites.phasing.sites, sites.phasing.haplotypes
    return _with_swaps(state, state.model.evidence.sites.calls[first] != sites.calls[first])


def _grow(evidence: Evidence, stage: Stage) -> Outcome:
    rng = np.random.default_rng(stage.piece.seed)
    whole = stage.piece.model(evidence)
    model = replace(whole, evidence=_weakened(_subset(whole.evidence, stage.haplotypes), stage.strength))
    arg, present = stage.arg, len(stage.arg.parents)
    if present < model.num_haplotypes:
        block = Block(model, arg.with_room_for(model.num_haplotypes), kernel_seed(rng))
        block.sweep(0, intensity(model, adding=True), first=present)
        arg = block.arg
    for _ in range(ROUNDS_PER_STAGE):
        model, arg = sweep_levels(model, arg, draw_levels(sweep_rates(model), rng), rng, (False, False))
    calls = None
    if (phasing := model.evidence.sites.phasing) is not None:
        calls = whole.evidence.sites.calls
        sites, first, second = phasing.sites, phasing.haplotypes, phasing.haplotypes + 1
        was_rising = calls[sites, stage.haplotypes[first]] < calls[sites, stage.haplotypes[second]]
        rising = model.evidence.sites.calls[sites, first] < model.evidence.sites.calls[sites, second]
        calls = swapped(calls, replace(phasing, haplotypes=stage.haplotypes[first]), rising != was_rising)
    return Outcome(arg, calls, survey(model, arg, np.empty(0), kernel_seed(rng), False))


def _subset(evidence: Evidence, haplotypes: np.ndarray) -> Evidence:
    """Each pair of unknown phase becomes a set of its own."""
    phasing, missingness = evidence.sites.phasing, evidence.missingness
    if phasing is not None:
        rank = np.full(len(evidence.ages), -1)
        rank[haplotypes] = np.arange(len(haplotypes))
        kept = rank[phasing.haplotypes + 1] >= 0
        sites = phasing.sites[kept]
        phasing = Phasing(sites, rank[phasing.haplotypes[kept]], np.arange(len(sites)))
    if missingness is not None:
        missingness = Missingness(missingness.edges, missingness.share.take(haplotypes, axis=1))
    subset = replace(evidence.sites, calls=evidence.sites.calls.take(haplotypes, axis=1), phasing=phasing)
    return Evidence(subset, evidence.mutation, evidence.ages[haplotypes], missingness)


def _weakened(evidence: Evidence, strength: int) -> Evidence:
    phasing = evidence.sites.phasing
    if phasing is None:
        return evidence
    calls = evidence.sites.calls.copy()
    for haplotypes in (phasing.haplotypes, phasing.haplotypes + 1):
        pair = phasing.sites, haplotypes
        calls[pair] = np.ceil(np.abs(calls[pair]) * (strength / CERTAIN)) * np.sign(calls[pair])
    return evidence.with_calls(calls)


def _renumbered(arg: ARG, order: np.ndarray) -> ARG:
    names = np.append(order, len(order)).astype(np.int32)
    rank, events = np.argsort(order), arg.events.copy()
    events["lineage"], events["target"] = names[events["lineage"]], names[events["target"]]
    return ARG(arg.start, arg.end, names[arg.parents][rank], arg.levels[rank], events)
