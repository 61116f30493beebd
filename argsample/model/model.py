"""Everything that the density depends on, apart from the ARG."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from argsample.data import Steps
from argsample.model.grid import Grid
from argsample.model.sites import Sites


@dataclass(frozen=True, eq=False)
class Rates:
    """Per base per generation, constant on each piece [edges[i], edges[i + 1])."""

    edges: np.ndarray
    recombination: np.ndarray  # positive
    mutation: np.ndarray  # of mutations that would be seen

    @classmethod
    def of(cls, recombination: Steps, mutation: Steps) -> Rates:
        edges = np.union1d(recombination.edges, mutation.edges)
        return cls(edges, recombination.at(edges[:-1]), mutation.at(edges[:-1]))

    @cached_property
    def exposure(self) -> np.ndarray:
        """The integral of both rates up to each edge."""
        return np.concatenate([[0.0], np.cumsum((self.recombination + self.mutation) * np.diff(self.edges))])


@dataclass(frozen=True, eq=False)
class Model:
    grid: Grid
    rates: Rates
    sites: Sites
    ages: np.ndarray  # [haplotypes] generations

    @property
    def num_haplotypes(self) -> int:
        return len(self.ages)

    @property
    def start(self) -> float:
        return float(self.rates.edges[0])

    @property
    def end(self) -> float:
        return float(self.rates.edges[-1])

    @cached_property
    def bottoms(self) -> np.ndarray:
        """The level beneath each sample. The sample enters the next one."""
        return (np.searchsorted(self.grid.times, self.ages, side="right") - 1).astype(np.int32)
