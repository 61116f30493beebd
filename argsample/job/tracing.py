"""Collects one contig's trace as the rounds go by."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from argsample.mcmc.target import Measured, Target
from argsample.model.arg import ARG
from argsample.model.grid import Grid
from argsample.runs.record import TRACE_COLUMNS


class TraceLog:
    def __init__(self, columns: dict[str, np.ndarray] | None = None) -> None:
        self._columns = columns or {}  # name -> [chains, room for rounds, ...]

    @classmethod
    def restored(cls, arrays: dict[str, np.ndarray], rounds: int, target: Target) -> TraceLog:
        """Raises ValueError if the arrays are not a trace of that target."""
        if not rounds:
            return cls()
        widths = arrays["pair_times"].shape[2], arrays["sizes"].shape[2]
        if widths != (len(target.probes), len(target.model.grid.sizes.values)):
            raise ValueError("its trace does not fit the model")
        return cls({name: arrays[name] for name in TRACE_COLUMNS})

    def add(self, number: int, chains: Sequence[Measured]) -> None:
        """Rounds are numbered from 1."""
        rows = [_row(measured) for measured in chains]
        for name in rows[0]:
            values = np.array([row[name] for row in rows])
            column = self._columns.get(name, values[:, None])
            if column.shape[1] < number:
                column = np.concatenate([column, column], axis=1)
            column[:, number - 1] = values
            self._columns[name] = column

    def columns(self, rounds: int) -> dict[str, np.ndarray]:
        return {name: column[:, :rounds] for name, column in self._columns.items()}


def _row(measured: Measured) -> dict[str, np.ndarray | float]:
    model, statistics = measured.state.model, measured.statistics
    sizes = model.grid.sizes
    return {
        "log_prior": statistics.log_prior(model) - _log_widths(measured.state.arg, model.grid),
        "log_likelihood": statistics.log_likelihood,
        "recombinations": float(len(measured.state.arg.events)),
        "tree_length": statistics.step_lengths.sum() / (model.end - model.start),
        "pair_times": statistics.pair_times.astype(np.float32),
        "root_times": statistics.root_times.astype(np.float32),
        "size_times": sizes.edges[:-1].astype(np.float32),
        "sizes": sizes.values.astype(np.float32),
    }


def _log_widths(arg: ARG, grid: Grid) -> float:
    """Of the slabs and cells in which the ARG's times lie. Less this, the log prior is that of a density.

    A learned grid drifts for thousands of rounds, finer here and coarser there, with no effect on N(t) or the
    trees. The chance of lying in one slab and cell follows that drift, and a density does not.
    """
    slabs, cells = np.log(np.diff(grid.times)), np.log(np.append(grid.hazards, 1))
    joins = np.append(arg.levels, arg.events["level"])
    return float(slabs[arg.events["slab"] - 1].sum() + cells[joins - 1].sum())
