"""Calibration of what is learned.

Parameters, an ARG and data are drawn from their joint law. Exact rounds keep that law, so they leave the mean
of any function of the three as it was.
"""

from dataclasses import dataclass, replace
from unittest.mock import patch

import numpy as np

from argsample.data import Steps
from argsample.kernels.survey import survey
from argsample.mcmc import history, hotspots, local_scale, patches, rounds
from argsample.mcmc.history import HistoryPrior
from argsample.mcmc.target import Measured, State, Target, kernel_seed
from argsample.mcmc.trade import trade_rates_for_time
from argsample.mcmc.workers import Workers
from argsample.model.grid import BULK_HAZARD
from argsample.model.model import Model
from tests.exactness.models import NO_PROBES, grid_of, model_of, simulated, steps_of, with_evidence
from tests.exactness.scores import worst

SPAN = (0, 1_000_000)
ROUNDS = 2


@dataclass(frozen=True)
class Case:
    model: Model
    replicates: int

    def scores(self, seed, scale=1):
        """The worst score, and that when the updates see each exposure as half too large."""
        rng = np.random.default_rng(seed)
        honest = self._score(rng, self.replicates * scale)
        with patch("argsample.mcmc.rounds.survey", overexposed):
            return honest, self._score(rng, 400)

    def _score(self, rng, replicates):
        changes = []
        for _ in range(replicates):
            first = self.draw(rng)
            changes.append(np.subtract(self.measure(self.advance(first, rng)), self.measure(first)))
        return worst(changes)

    def advance(self, state, rng):
        for number in range(ROUNDS):
            _, (state,) = rounds.run_round([state], number, Workers())
        return state


def overexposed(*arguments):
    statistics = survey(*arguments)
    return replace(
        statistics,
        step_lengths=1.5 * statistics.step_lengths,
        step_mutation_exposures=1.5 * statistics.step_mutation_exposures,
    )


def misfits(counts, expected):
    """Bounded, because a few replicates have very large rates."""
    misfit = np.tanh((counts - expected) / np.sqrt(counts + expected + 1))
    return [*misfit, misfit.sum(), (misfit**2).sum()]


def draw_history(model, rng):
    prior = HistoryPrior(model.grid, int(model.bottoms.max()) + 1 if model.evidence.ages.any() else 0)
    while True:
        grid = prior.grid(
            rng.multivariate_normal(np.zeros(len(prior.precision)), np.linalg.inv(prior.precision))
        )
        if grid.hazards.sum() < model.grid.hazards.sum() + BULK_HAZARD:
            return prior, grid


def with_patches(model, rng):
    shape = rng.choice(patches.SHAPES)
    return replace(model, patches=steps_of(rng.gamma(shape, 1 / shape, 10), *SPAN))


def simulated_with_factors(model, rng):
    """A local factor on all times is the same thing as that factor on both rates."""
    scale = model.scale or Steps.constant(1)
    factors = (model.patches or Steps.constant(1, *SPAN)) * scale
    faster = replace(model.evidence, mutation=model.evidence.mutation * factors)
    drawn, arg = simulated(Model(model.grid, model.recombination * scale, faster), rng)
    sites = drawn.evidence.sites
    sites = replace(sites, rates=sites.rates / factors.at(sites.positions))
    return with_evidence(model, sites=sites), arg


class History(Case):
    def draw(self, rng):
        prior, grid = draw_history(self.model, rng)
        model, arg = simulated(replace(self.model, grid=grid), rng)
        return State(Target(model, NO_PROBES, history=prior), (kernel_seed(rng), 0, 0), model, arg)

    def measure(self, state):
        model, prior = state.model, state.target.history
        offsets, statistics = prior.offsets(model.grid), survey(model, state.arg, NO_PROBES, 0, True)
        expected = statistics.mutation_exposures + statistics.recombination_exposures(model.recombination)
        first_nodes = np.bincount(state.arg.levels, minlength=model.grid.top + 1)[1:]
        return [
            *offsets,
            *offsets**2,
            *offsets[: model.grid.top - prior.held] * first_nodes[prior.held :],
            *offsets[1 - model.grid.top :] * first_nodes[:-1],
            offsets.sum(),
            offsets @ prior.precision @ offsets,
            *misfits(statistics.slab_counts[1:], expected[1:]),
        ]


class Rate(Case):
    def scores(self, seed, scale=1):
        """Under a prior whose rates are cheap to simulate, and whose hotspots are common."""
        with patch.multiple(hotspots, SHARED_SPREAD=0.6, HOT_SHARE=0.15, MEAN_HEAT=6.0, WINDOWS_PER_REGION=4):
            return super().scores(seed, scale)

    def draw(self, rng, shared=None):
        shared = rng.normal(0, hotspots.SHARED_SPREAD) if shared is None else shared
        prior = hotspots.RatePrior(steps_of([1] * 8 + [0.1, 2], *SPAN), self.model.recombination.mean)
        mean, shape = prior.centre * rng.lognormal(shared, hotspots.CONTIG_SPREAD), hotspots.BACKGROUND_SHAPE
        regional = rng.gamma(shape, mean / shape, prior.regions[-1] + 1)
        hot = rng.random(len(prior.regions)) < hotspots.HOT_SHARE
        heat = np.where(hot, rng.exponential(hotspots.MEAN_HEAT, len(hot)), 1)
        rates = Steps(prior.windows.edges, prior.windows.values * regional[prior.regions] * heat)
        model, arg = simulated_with_factors(replace(self.model, recombination=rates), rng)
        target = Target(model, NO_PROBES, rates=prior)
        return State(target, (kernel_seed(rng), 0, 0), model, arg, np.append(mean, regional))

    def measure(self, state):
        prior, rates = state.target.rates, state.model.recombination.values
        statistics = survey(state.model, state.arg, NO_PROBES, 0, True)
        logs = np.log(state.background / prior.centre)
        heat = np.log(rates / prior.windows.values / state.background[1:][prior.regions])
        return [
            *logs,
            logs[0] ** 2,
            ((logs[1:] - logs[0]) ** 2).sum(),
            np.count_nonzero(np.abs(heat) > 1e-9),
            heat.sum(),
            np.log1p(len(state.arg.events)),
            *misfits(statistics.step_counts, rates * statistics.step_lengths.sum(axis=1)),
        ]


class Scale(Case):
    def scores(self, seed, scale=1):
        """Under a prior whose excursions are common and mild."""
        with patch.multiple(
            local_scale, FACTORS=2.0 ** np.arange(-2, 3), START=0.3, CHANGE=0.2, END=0.2, FIRST_ROUND=0
        ):
            return super().scores(seed, scale)

    def draw(self, rng):
        factors, chances = local_scale.FACTORS, local_scale.transitions()
        path = [np.flatnonzero(factors == 1)[0]]
        for _ in range(4):
            path.append(rng.choice(len(factors), p=chances[path[-1]]))
        model, arg = simulated_with_factors(
            replace(self.model, scale=steps_of(factors[path[1:]], *SPAN)), rng
        )
        return State(Target(model, NO_PROBES), (kernel_seed(rng), 0, 0), model, arg)

    def measure(self, state):
        model, logs = state.model, np.log(state.model.scale.values)
        statistics = survey(model, state.arg, NO_PROBES, 0, True)
        return [
            *logs,
            logs.sum(),
            logs @ logs,
            np.count_nonzero(np.diff(logs)),
            np.log(statistics.step_lengths.sum()),
            *misfits(statistics.step_mutations, statistics.step_mutation_exposures.sum(axis=1)),
            *misfits(statistics.step_counts, model.recombination.mean * statistics.step_lengths.sum(axis=1)),
        ]


class Scaffolds(Rate):
    """Here the state is a list of three contigs."""

    def draw(self, rng):
        shared, seed = rng.normal(0, hotspots.SHARED_SPREAD), kernel_seed(rng)
        return [replace(Rate.draw(self, rng, shared), key=(seed, 0, contig)) for contig in range(3)]

    def advance(self, states, rng):
        return rounds.run_round(states, 0, Workers())[1]

    def measure(self, states):
        offsets = np.array([state.target.rates.offset(state.background) for state in states])
        return [offsets.mean(), offsets.mean() ** 2, offsets.var(), *Rate.measure(self, states[1])]


class RateAndHistory(Rate):
    """Together they have one more move, which trades the rate for time."""

    def scores(self, seed, scale=1):
        with patch.multiple(history, SHARED_SPREAD=0.5, SIZE_SPREAD=0.4):
            return super().scores(seed, scale)

    def draw(self, rng):
        prior, grid = draw_history(self.model, rng)
        state = Rate(replace(self.model, grid=grid), 0).draw(rng)
        return replace(state, target=replace(state.target, history=prior))

    def measure(self, state):
        time = np.log(state.model.grid.times[-1] / self.model.grid.times[-1])
        rate = np.log(state.background[0] / state.target.rates.centre)
        return [*super().measure(state), *History.measure(self, state), time * rate]


class Trade(RateAndHistory):
    """That move alone: in a round, the other steps would hide a small fault in it."""

    def advance(self, state, rng):
        measured = Measured(state, rounds.survey(state.model, state.arg, NO_PROBES, kernel_seed(rng), True))
        return trade_rates_for_time(state.target.history, state.model.grid, [measured], rng)[0]


class PatchyTrade(Trade):
    def draw(self, rng):
        return Trade(with_patches(self.model, rng), 0).draw(rng)

    def measure(self, state):
        factors = state.model.patches.values
        return [*super().measure(state), np.log(factors.sum()), np.log(factors.mean()) ** 2]


class SharedTrade(Trade):
    """Two contigs, which were measured on a grid that the history's step has since replaced."""

    def draw(self, rng):
        prior, grid = draw_history(self.model, rng)
        shared, case = rng.normal(0, hotspots.SHARED_SPREAD), Rate(replace(self.model, grid=grid), 0)
        states = [case.draw(rng, shared) for _ in range(2)]
        return [replace(state, target=replace(state.target, history=prior)) for state in states]

    def advance(self, states, rng):
        measured = []
        for state in states:
            model = replace(state.model, grid=self.model.grid)
            statistics = rounds.survey(model, state.arg, NO_PROBES, kernel_seed(rng), True)
            measured.append(Measured(replace(state, model=model), statistics))
        return trade_rates_for_time(states[0].target.history, states[0].model.grid, measured, rng)

    def measure(self, states):
        return super().measure(states[1])


class Patches(Case):
    def scores(self, seed, scale=1):
        with patch.object(patches, "SHAPES", np.array([0.4, 1.5, 8])):
            return super().scores(seed, scale)

    def draw(self, rng):
        model, arg = simulated_with_factors(with_patches(self.model, rng), rng)
        return State(Target(model, NO_PROBES), (kernel_seed(rng), 0, 0), model, arg)

    def measure(self, state):
        factors, statistics = state.model.patches.values, survey(state.model, state.arg, NO_PROBES, 0, True)
        return [
            *factors,
            factors.sum(),
            np.log(factors + 0.01).sum(),
            np.log(factors.var()),
            np.log(statistics.step_lengths.sum()),
            *misfits(statistics.step_mutations, statistics.step_mutation_exposures.sum(axis=1)),
        ]


CASES = {
    "patches traded for time": PatchyTrade(model_of(grid_of(4), [0] * 5, SPAN, 3e-10, 1e-9), 2000),
    "rates of scaffolds": Scaffolds(model_of(grid_of(4), [0] * 4, SPAN, 1e-9, 1e-9), 500),
    "rate traded for time": Trade(model_of(grid_of(4), [0] * 5, SPAN, 3e-10, 1e-9), 2000),
    "two rates traded for time": SharedTrade(model_of(grid_of(4), [0] * 4, SPAN, 3e-10, 1e-9), 1200),
    "patches": Patches(model_of(grid_of(4), [0] * 5, SPAN, 1e-9, [4e-9, 2e-9]), 700),
    "recombination rate and history": RateAndHistory(model_of(grid_of(4), [0] * 5, SPAN, 1.5e-9, 1e-9), 500),
    "local scale": Scale(model_of(grid_of(4), [0] * 5, SPAN, 1.5e-9, 2e-9), 700),
    "history": History(model_of(grid_of(4), [0] * 5, SPAN, [5e-10, 2e-9], 2e-9), 700),
    "history, with ancient samples": History(
        model_of(grid_of(4), [0, 0, 0, 200, 700], SPAN, 1e-9, 2e-9), 500
    ),
    "recombination rate": Rate(model_of(grid_of(4), [0] * 5, SPAN, 1.5e-9, 3e-9), 700),
}
