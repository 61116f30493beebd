"""Small models, and the moves that the tests make on them."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from argsample.data import Missingness, Steps
from argsample.kernels.block import Block
from argsample.kernels.splice import split
from argsample.mcmc.sweeps import draw_levels, intensity, sweep_levels, sweep_rates
from argsample.mcmc.target import kernel_seed
from argsample.model.arg import ARG
from argsample.model.grid import Grid, spaced_times
from argsample.model.model import Evidence, Model
from argsample.model.simulate import simulate_arg, simulate_sites
from argsample.model.sites import CERTAIN, Sites

SIZE = 500  # diploids, so that a pair meets after 1,000 generations
NO_PROBES = np.empty(0)


def grid_of(levels, oldest=3000.0, knee=1000.0):
    return Grid.under(Steps.constant(SIZE), spaced_times(np.linspace(0, 1, levels + 1), oldest, knee))


def steps_of(values, start, end):
    """Equally long steps, or a constant."""
    values = np.atleast_1d(values).astype(float)
    return Steps(np.linspace(start, end, len(values) + 1), values)


def sites_of(positions, calls, samples, rate=1e-7, odds=1.0, **fields):
    """A site's calls are numbers, or text in which 0 and 1 are certain and a dot is missing."""
    strengths = {"0": -CERTAIN, "1": CERTAIN, ".": 0}
    calls = np.array([[strengths.get(call, call) for call in row] for row in calls], np.int8)
    ones, variants = np.ones(len(positions)), np.arange(len(positions), dtype=np.int32)
    return Sites(ones * positions, calls.reshape(-1, samples), ones * rate, ones * odds, variants, **fields)


def model_of(grid, ages, span, recombination, mutation, sites=None, uncalled=None):
    ages = np.array(ages, float)
    missingness = None
    if uncalled is not None:
        missingness = Missingness(np.linspace(*span, len(uncalled) + 1), np.array(uncalled, np.float32))
    evidence = Evidence(sites or sites_of([], [], len(ages)), steps_of(mutation, *span), ages, missingness)
    return Model(grid, steps_of(recombination, *span), evidence)


def with_evidence(model, **fields):
    return replace(model, evidence=replace(model.evidence, **fields))


def with_sites(model, **fields):
    return with_evidence(model, sites=replace(model.evidence.sites, **fields))


def prior_arg(model, rng):
    return simulate_arg(model.grid, model.recombination, model.evidence.ages, rng)


def simulated(model, rng):
    """An ARG from the prior, and the model with sites on that ARG."""
    arg, evidence = prior_arg(model, rng), model.evidence
    sites = simulate_sites(arg, model.grid, evidence.mutation, evidence.ages, rng)
    return with_evidence(model, sites=sites), arg


def threaded(model, rng):
    """A first ARG, from the data alone."""
    lone = ARG.of_one_sample(model.start, model.end, model.grid.top)
    block = Block(model, lone.with_room_for(model.num_haplotypes), kernel_seed(rng))
    block.sweep(0, intensity(model), range(1, model.num_haplotypes))
    return block.arg


def after_rounds(model, arg, rounds, rng, pinned=(False, False)):
    levels = draw_levels(sweep_rates(model), rng)
    for _ in range(rounds - 1):
        levels += draw_levels(sweep_rates(model), rng)
    return sweep_levels(model, arg, levels, rng, pinned)[1]


def part_of(model, start, end):
    return Model(evidence=model.evidence.between(start, end), **model.learned_between(start, end))


def blocks_of(model, cuts):
    """The model of each stretch between the cuts, and which of its ends are pinned."""
    return [
        (part_of(model, start, end), (start > model.start, end < model.end))
        for start, end in pairwise([model.start, *cuts, model.end])
    ]


def after_round_with_cuts(model, arg, cuts, rng):
    pieces = zip(blocks_of(model, cuts), split(model, arg, cuts), strict=True)
    return ARG.joined([after_rounds(block, piece, 1, rng, pinned) for (block, pinned), piece in pieces])
