"""One simulation and one run of the sampler on it, for the scenarios."""

import time
from argparse import Namespace
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tskit

import argsample
from argsample.data import MISSING
from argsample.validation.design import Design, make_design
from argsample.validation.observations import Observations, write_inputs
from argsample.validation.replicates import true_model
from argsample.validation.scores import Score
from benchmarks.harness import print_row, verdict

HAPLOTYPES, LENGTH = 20, 300_000
COLUMNS = ("scenario", "seed", "CPU s", "run", "scored on", "log_crps", "cover90", "bias", "notes")


@dataclass(eq=False)
class Trial:
    name: str
    seed: int
    options: Namespace
    folder: Path  # empty at first
    _latest_run: tuple[float | str, str] = ("", "")

    @property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, 1])

    def design(self, length: float = LENGTH, haplotypes: int = HAPLOTYPES, **keywords: Any) -> Design:
        return make_design(haplotypes=haplotypes, length=round(length * self.options.scale), **keywords)

    def sample(
        self, design: Design, observed: Observations, learn: Collection[str] = (), **more: Any
    ) -> argsample.Posterior:
        return self.sample_file(
            **write_inputs(self.folder, design, observed), **true_model(design, learn), **more
        )

    def sample_file(self, **keywords: Any) -> argsample.Posterior:
        began = time.process_time()
        posterior = argsample.sample(**{"seed": self.seed, "threads": 1} | keywords | self.options.sampler)
        self._latest_run = time.process_time() - began, verdict(posterior)
        return posterior

    def report(
        self, part: str, found: Score | None, notes: str = "", run: tuple[float, str] | None = None
    ) -> None:
        """A row about the latest run, unless another is given as its CPU seconds and its name."""
        figures = (found.log_crps, found.cover90, f"{found.bias:+.1%}") if found else ("", "", "")
        print_row(self.name, self.seed, *(run or self._latest_run), part, *figures, notes)


def calls_in(draw: tskit.TreeSequence, observed: Observations) -> np.ndarray:
    """A draw's calls, numbered as the observations number them."""
    written = observed.positions.searchsorted(draw.sites_position)
    numbers = np.full((len(written), 4), MISSING)
    for row, site in zip(numbers, written, strict=True):
        row[list(map("ACGT".index, observed.alleles[site]))] = range(len(observed.alleles[site]))
    return np.take_along_axis(numbers, draw.genotype_matrix(alleles=tskit.ALLELES_ACGT), axis=1)


def check_draws(posterior: argsample.Posterior, observed: Observations) -> None:
    """Each draw has binary trees over the whole span, and decodes to the input."""
    result = posterior.result
    used = observed.varies & (result.visibility.at(observed.positions) > 0)
    for draw in posterior:
        if not np.array_equal(draw.sites_position, observed.positions[used]):
            raise AssertionError("A draw does not have the input's callable sites.")
        for tree in draw.trees():
            inside = result.start <= tree.interval.left < result.end
            if (tree.num_edges, tree.num_roots) != (
                (2 * draw.num_samples - 2, 1) if inside else (0, draw.num_samples)
            ):
                raise AssertionError(f"A draw has a wrong tree on {tree.interval}.")
        if (calls_in(draw, observed) != observed.calls[used]).any():
            raise AssertionError("A draw does not decode to the input's calls.")
