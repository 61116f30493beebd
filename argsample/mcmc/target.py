"""What a chain samples on one contig, and where it stands."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from argsample.data import Steps
from argsample.mcmc.history import HistoryPrior
from argsample.mcmc.hotspots import RatePrior
from argsample.model.arg import ARG
from argsample.model.model import Model
from argsample.model.statistics import Statistics


@dataclass(frozen=True, eq=False)
class Target:
    model: Model  # holds the starting values of whatever is learned
    probes: np.ndarray  # positions of the local traces
    history: HistoryPrior | None = None  # contigs that share this object share one learned history
    rates: RatePrior | None = None


@dataclass(frozen=True, eq=False)
class State:
    target: Target
    key: tuple[int, int, int]  # seed, chain and contig: all of the state's random numbers follow from them
    model: Model
    arg: ARG
    background: np.ndarray | None = None  # the latent part of a learned recombination rate

    @property
    def learned_rate(self) -> tuple[RatePrior, np.ndarray]:
        assert self.target.rates is not None and self.background is not None
        return self.target.rates, self.background

    def with_rate(self, recombination: Steps, background: np.ndarray) -> State:
        return replace(self, model=replace(self.model, recombination=recombination), background=background)

    def generator(self, *purpose: int) -> np.random.Generator:
        seed, *place = self.key
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(*place, *purpose)))


@dataclass(frozen=True, eq=False)
class Measured:
    """A state, with its ARG's statistics under its model."""

    state: State
    statistics: Statistics


# The first entry of a generator's purpose
FIRST_ARG, ROUND, LEARNING, DRAW, BY_HAND, ANNEALING = range(6)


def kernel_seed(rng: np.random.Generator) -> int:
    return int(rng.bit_generator.random_raw())
