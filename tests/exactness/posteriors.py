"""Chains on tiny models, beside their exact posteriors. Each case has one term that a twist makes wrong."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from unittest.mock import patch

import numpy as np

from argsample.kernels.block import Block
from argsample.kernels.splice import split
from argsample.mcmc import rounds
from argsample.mcmc.phase import redraw_switches
from argsample.mcmc.sweeps import intensity, sweep_levels
from argsample.mcmc.target import State, Target, kernel_seed
from argsample.mcmc.workers import Workers
from argsample.model.arg import ARG
from argsample.model.model import Model
from argsample.model.sites import Phasing
from tests.exactness.enumeration import Space
from tests.exactness.models import (
    NO_PROBES,
    blocks_of,
    grid_of,
    model_of,
    prior_arg,
    sites_of,
    threaded,
    with_evidence,
    with_sites,
)
from tests.exactness.scores import worst


def by_simulation(model, rng):
    while True:
        yield model, prior_arg(model, rng)


def by_sweeps(model, rng, levels=None, candidates=None):
    block, candidates = Block(model, threaded(model, rng), kernel_seed(rng)), candidates or intensity(model)
    while True:
        for pair in rng.choice(levels or model.grid.top, (1000, 2)).tolist():
            for level in pair:
                block.sweep(level, candidates)
            yield model, block.arg


def by_samples_alone(model, rng):
    return by_sweeps(model, rng, levels=[0])


def by_few_candidates(model, rng):
    return by_sweeps(model, rng, candidates=(100.0, 0.3))


def by_moving_cuts(model, rng):
    """Some cuts fall on a site, and some on an edge of the rates."""
    layouts = [(cuts, blocks_of(model, cuts)) for cuts in ([25.0], [60.0], [47.0, 90.0], [100.0])]
    arg, candidates = threaded(model, rng), intensity(model)
    while True:
        cuts, blocks = layouts[rng.integers(len(layouts))]
        pieces = []
        for (part, pinned), piece in zip(blocks, split(model, arg, cuts), strict=True):
            block = Block(part, piece, kernel_seed(rng), *pinned)
            for level in rng.integers(model.grid.top, size=4).tolist():
                block.sweep(level, candidates)
            pieces.append(block.arg)
        arg = ARG.joined(pieces)
        yield model, arg


def by_sweeps_and_phase(model, rng):
    arg = threaded(model, rng)
    while True:
        model, arg = sweep_levels(model, arg, [0, *rng.integers(model.grid.top, size=2)], rng, (False, False))
        yield model, arg


def by_sweeps_and_switches(model, rng):
    """No other step turns a pair."""
    arg = threaded(model, rng)
    while True:
        block = Block(model, arg, kernel_seed(rng))
        for level in (0, rng.integers(model.grid.top)):
            block.sweep(level, intensity(model))
        model, arg = redraw_switches(model, block.arg, rng)
        yield model, arg


def by_rounds(model, rng):
    """The sampler's own round, with blocks so short that there are two cuts."""
    state = State(Target(model, NO_PROBES), (kernel_seed(rng), 0, 0), model, threaded(model, rng))
    for number in range(10**9):
        with patch.object(rounds, "block_events", lambda model: model.expected_events / 2.5):
            _, (state,) = rounds.run_round([state], number, Workers())
        yield state.model, state.arg


@dataclass(frozen=True)
class Case:
    model: Model
    twist: Callable
    chain: Callable = by_sweeps
    length: int = 15_000

    def scores(self, seed, scale=1):
        """The chain's worst score against the exact posterior, and against that of the twisted model."""
        space, wrong = Space(self.model), self.twist(self.model)
        chain, parts = self.chain(self.model, np.random.default_rng(seed)), []
        for _ in range(scale):
            states = [next(chain) for _ in range(self.length + 50)][50:]
            swaps = [swapped_sets(self.model, model) for model, _ in states]
            parts.append(np.column_stack([space.measure([arg for _, arg in states]), swaps]))
        values, truth = np.concatenate(parts), space.posterior_means(self.model)
        return worst(values, truth), worst(values, Space(wrong).posterior_means(wrong))


def swapped_sets(given, model):
    phasing = given.evidence.sites.phasing
    if phasing is None:
        return []
    pairs = phasing.sites, phasing.haplotypes
    swapped = model.evidence.sites.calls[pairs] != given.evidence.sites.calls[pairs]
    return np.bincount(phasing.sets, swapped) / np.bincount(phasing.sets)


def tiny(calls=(), ages=(0, 0, 0, 0), recombination=1.2e-5, mutation=1e-5, uncalled=None, **site_fields):
    sites = sites_of([10, 25, 47, 48, 80, 109][: len(calls)], calls, len(ages), **site_fields)
    # Neighbouring levels differ widely, so that a factor taken from the wrong one shows.
    grid = grid_of(3 if len(ages) > 4 or "phasing" in site_fields else 4)
    grid = replace(grid, hazards=np.array([0.9, 0.15, 1.0])[: grid.top - 1])
    return model_of(grid, ages, (10, 110), recombination, mutation, sites, uncalled)


def more_recombination(model):
    return replace(model, recombination=model.recombination * 1.2)


def more_coalescence(model):
    return replace(model, grid=replace(model.grid, hazards=model.grid.hazards * 1.2))


def more_mutation(model):
    return with_evidence(model, mutation=model.evidence.mutation * 1.3)


def faster_sites(model):
    return with_sites(model, rates=model.evidence.sites.rates * 3)


def unpolarised(model):
    return with_sites(model, root_odds=np.ones_like(model.evidence.sites.root_odds))


def fewer_errors(model):
    calls = model.evidence.sites.calls
    return with_sites(model, calls=calls + 3 * np.sign(calls))


def with_errors(model, phred):
    return with_sites(model, calls=model.evidence.sites.calls.clip(-phred, phred))


def weaker_calls(model):
    return with_sites(model, calls=model.evidence.sites.calls // 2)


def missing_as_zero(model):
    calls = model.evidence.sites.calls
    return with_sites(model, calls=np.where(calls == 0, np.int8(-127), calls))


def less_missingness(model):
    missingness = model.evidence.missingness
    return with_evidence(model, missingness=replace(missingness, share=missingness.share * np.float32(0.75)))


def younger(model):
    return with_evidence(model, ages=model.evidence.ages * 0.85)


def other_partners(model):
    """The last pair moves to the first set."""
    phasing = model.evidence.sites.phasing
    return with_sites(model, phasing=replace(phasing, sets=np.append(phasing.sets[:-1], 0)))


CALLS = ["1100", "0010", "1010", "0101", "0111", "1001"]
GAPS = ["11.0", "0.10", "1..0", "01.1", "....", "1.11"]
SOFT = [[9, 4, -6, -20], [-3, -8, 12, 2], [15, -5, 5, -127], [-7, 10, -9, 6], [-12, 3, 8, 127]]
HETEROZYGOUS = ["1010", "1001", "0100", "0110", "1011"]
PAIRS = Phasing(np.array([0, 1, 3, 4]), np.array([0, 2, 0, 0]), np.arange(4))
SETS = Phasing(np.array([0, 1, 1, 2, 3, 3]), np.array([0, 0, 2, 0, 0, 2]), np.array([0, 0, 1, 2, 2, 1]))
# The first person has a phased call at site 0, and the second a set that spans sites 1 to 3.
SWITCHES = Phasing(np.array([1, 1, 2, 3, 3, 4]), np.array([0, 2, 0, 0, 2, 2]), np.array([0, 1, 2, 3, 1, 4]))
AGES = (0, 300, 0, 900)
MAPS = {"recombination": [3e-5, 1e-7, 1e-5, 5e-6], "mutation": [2e-5, 0, 1e-5]}
HEAVY = [[0.9, 0.6, 0.2, 1], [0, 0, 0, 0], [0.8, 0.8, 0.9, 0.7], [0, 1, 1, 0.3]]
EVERYTHING = with_errors(tiny(GAPS, AGES, **MAPS, uncalled=HEAVY, rate=1e-4, odds=5), 17)

CASES = {
    "the simulator": Case(
        tiny(ages=AGES, recombination=[2e-5, 4e-6], mutation=0), more_recombination, by_simulation, 3000
    ),
    "no data": Case(tiny(mutation=0), more_coalescence),
    "no data, five samples": Case(tiny(ages=[0] * 5, mutation=0), more_recombination),
    "data": Case(tiny(CALLS), more_mutation),
    "level 0 alone": Case(tiny(CALLS), more_mutation, by_samples_alone),
    "few candidates": Case(tiny(CALLS), more_recombination, by_few_candidates, 30_000),
    "maps": Case(tiny(CALLS, **MAPS), more_recombination),
    "recurrent mutation": Case(tiny(CALLS, rate=3e-4), faster_sites),
    "ancestral odds": Case(tiny(CALLS, rate=2e-5, odds=[20, 20, 0.1, 5, 0.02, 1]), unpolarised),
    "error rate": Case(with_errors(tiny(CALLS, rate=5e-5), 10), fewer_errors),
    "soft calls": Case(tiny(SOFT, rate=1e-4), weaker_calls),
    "missing calls": Case(tiny(GAPS), missing_as_zero),
    "missingness": Case(tiny(GAPS[:4], mutation=4e-5, uncalled=HEAVY), less_missingness),
    "missingness, three samples": Case(
        tiny(["1.0", "011"], (0, 0, 0), mutation=6e-5, uncalled=[[0.9, 0.5, 0.7], [1, 0.2, 0.6]]),
        less_missingness,
    ),
    "missingness, two samples": Case(
        tiny(["10"], (0, 0), mutation=6e-5, uncalled=[[0.7, 0.5], [1, 0.2], [1, 1]]), less_missingness
    ),
    "ancient samples": Case(tiny(CALLS, AGES), younger),
    "one very old sample": Case(tiny(["100", "011", "101"], (0, 0, 2500), rate=1e-4, odds=4), younger),
    "only ancient samples": Case(tiny(["100", "011", "101"], (500, 800, 1300)), younger),
    "everything": Case(EVERYTHING, more_recombination),
    "cuts": Case(tiny(CALLS), more_recombination, by_moving_cuts, 5000),
    "everything, with cuts": Case(EVERYTHING, more_recombination, by_moving_cuts, 5000),
    "phase of pairs": Case(
        tiny(HETEROZYGOUS, rate=1e-4, phasing=PAIRS), faster_sites, by_sweeps_and_phase, 5000
    ),
    "phase of sets": Case(
        with_errors(tiny(HETEROZYGOUS, rate=2e-4, odds=3, phasing=SETS), 15),
        other_partners,
        by_sweeps_and_phase,
        8000,
    ),
    "switches": Case(
        tiny(["1000", "1001", "0100", "0110", "1110"], recombination=3e-5, rate=5e-5, phasing=SWITCHES),
        more_recombination,
        by_sweeps_and_switches,
        8000,
    ),
    "rounds, with sets across cuts": Case(
        with_errors(tiny(HETEROZYGOUS, rate=1e-4, phasing=SETS), 12), faster_sites, by_rounds, 3000
    ),
}
