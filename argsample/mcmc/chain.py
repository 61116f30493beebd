"""One chain on one contig, moved by hand."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from argsample.errors import InputError
from argsample.kernels.block import Block
from argsample.kernels.survey import survey
from argsample.mcmc.rounds import run_round
from argsample.mcmc.sweeps import intensity
from argsample.mcmc.target import BY_HAND, State, kernel_seed
from argsample.mcmc.tree_sequences import Writer
from argsample.mcmc.workers import Workers
from argsample.model.arg import ARG
from argsample.model.model import Model
from argsample.model.statistics import Statistics

if TYPE_CHECKING:
    import tskit


class Chain:
    """Made by `argsample.start_chain`. Every move leaves the posterior invariant."""

    def __init__(self, state: State, writer: Writer) -> None:
        self._state, self._writer = state, writer
        self._rng = state.generator(BY_HAND)
        self.rounds = 0

    @property
    def model(self) -> Model:
        """With the current values of whatever is learned."""
        return self._state.model

    @property
    def arg(self) -> ARG:
        return self._state.arg

    @property
    def log_prior(self) -> float:
        """Of the ARG, given the model."""
        return self._statistics().log_prior(self.model)

    @property
    def log_likelihood(self) -> float:
        return self._statistics().log_likelihood

    def rethread(self, index: int, level: int = 0) -> None:
        """Redraw the path of one sample, or of a level's `index`th ancestor from the left."""
        count = self._sweep(level, [index])
        if not 0 <= index < count:
            raise InputError(f"Level {level} has chromosomes 0 to {count - 1}, and no {index}.")

    def sweep(self, level: int = 0) -> int:
        """Rethread every chromosome of a level. Returns how many there are."""
        return self._sweep(level, None)

    def round(self) -> None:
        """Sweep several levels, then update phase, history and rates, as `argsample.sample` does."""
        self.rounds += 1
        _, (self._state,) = run_round([self._state], self.rounds, Workers())

    def tree_sequence(self) -> tskit.TreeSequence:
        parameters = {"seed": self._state.key[0], "round": self.rounds}
        seed = kernel_seed(self._state.generator(BY_HAND, self.rounds))
        return self._writer.tables(self.model, self.arg, seed, parameters).tree_sequence()

    def _sweep(self, level: int, only: list[int] | None) -> int:
        if not 0 <= level < self.model.grid.top:
            raise InputError(f"Level {level} cannot be swept. Choose 0 to {self.model.grid.top - 1}.")
        block = Block(self.model, self.arg, kernel_seed(self._rng))
        count = block.sweep(level, intensity(self.model, level), only)
        self._state = replace(self._state, arg=block.arg)
        return count

    def _statistics(self) -> Statistics:
        return survey(self.model, self.arg, np.empty(0), 0, True)
