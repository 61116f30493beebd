"""Simulation-based calibration: an exact chain's draws are exchangeable with the ARG that made the data."""

from dataclasses import dataclass

import numpy as np

from argsample.kernels.survey import survey
from argsample.model.model import Model
from tests.exactness.models import (
    after_round_with_cuts,
    after_rounds,
    grid_of,
    model_of,
    simulated,
    threaded,
    with_evidence,
)
from tests.exactness.scores import worst

SPAN = (0, 1_000_000)
PROBES = np.array([0, 400_000.0, 999_999])
DRAWS = 4
BURN_IN, THIN = 20, 8  # rounds


def measure(model, arg):
    statistics = survey(model, arg, PROBES, 0, True)
    return [
        len(arg.events),
        np.count_nonzero(arg.events["slab"] <= model.grid.top // 3),
        statistics.step_lengths.sum(),
        statistics.log_prior(model),
        statistics.log_likelihood,
        *statistics.pair_times.round(9),
        *statistics.root_times,
    ]


@dataclass(frozen=True)
class Case:
    model: Model
    replicates: int
    cut: bool = False

    def scores(self, seed, scale=1):
        """The worst score of the ranks, and that when the chain's mutation rate is half too high."""
        rng = np.random.default_rng(seed)
        return self._score(rng, self.replicates * scale, 1), self._score(rng, 100, 1.5)

    def _score(self, rng, replicates, error):
        """Each rank should be as common as the others, and the mean and the spread show that most sharply."""
        ranks = np.array([self._ranks(rng, error) for _ in range(replicates)]) - DRAWS / 2
        return max(worst(ranks), worst(ranks**2, DRAWS * (DRAWS + 2) / 12))

    def _ranks(self, rng, error):
        model, truth = simulated(self.model, rng)
        believed = with_evidence(model, mutation=model.evidence.mutation * error)
        arg, values = after_rounds(believed, threaded(believed, rng), BURN_IN, rng), [measure(model, truth)]
        for _ in range(DRAWS):
            arg = self._advance(believed, arg, rng)
            values.append(measure(model, arg))
        truth, *draws = np.array(values)
        return (draws < truth).sum(axis=0) + rng.integers((draws == truth).sum(axis=0) + 1)

    def _advance(self, model, arg, rng):
        if not self.cut:
            return after_rounds(model, arg, THIN, rng)
        for _ in range(2 * THIN):  # pins slow the chain, and correlated draws would widen the ranks
            arg = after_round_with_cuts(model, arg, [rng.uniform(*SPAN)], rng)
        return arg


PLAIN = model_of(grid_of(10, 6000, 200), [0] * 7, SPAN, 3e-9, 5e-9)
MAPPED = model_of(grid_of(20, 6000, 200), [0, 0, 0, 150, 600, 600], SPAN, [6e-9, 1e-11, 3e-9], [8e-9, 2e-9])
CASES = {
    "ranks": Case(PLAIN, 400),
    "ranks, with maps and ancient samples": Case(MAPPED, 300),
    "ranks, with moving cuts": Case(PLAIN, 200, cut=True),
}
