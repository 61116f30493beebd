"""The Gibbs loop on one block: which levels to sweep, and how densely to offer recombination."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from argsample.kernels.block import Block
from argsample.mcmc.phase import redraw_phase
from argsample.mcmc.target import kernel_seed
from argsample.model.arg import ARG
from argsample.model.model import Model

SWEEPS_PER_ROUND = 12
THRIFT = 1.8
FEW = 12.0
# Candidates for each unit of exposure: a share of the mean pair time, and a multiple of the thread's length.
CANDIDATE_FLOOR = 0.3
ADDING_FLOOR = 1.0
CANDIDATE_FACTOR = 0.5


def intensity(model: Model, adding: bool = False) -> tuple[float, float]:
    """A new sample has no events of its own to offer, so it gets more candidates."""
    return (ADDING_FLOOR if adding else CANDIDATE_FLOOR) * model.grid.pair_time, CANDIDATE_FACTOR


def sweep_rates(model: Model) -> np.ndarray:
    """The mean number of sweeps of each level in a round. Levels where one lineage is the rule get few."""
    lineages = np.maximum(model.lineages[: model.grid.top], 1 + 1e-9)
    lineages[: model.bottoms.max()] += 1  # never stem
    rates = lineages**-THRIFT * -np.expm1(-(lineages - 1) / FEW)
    rates *= SWEEPS_PER_ROUND / rates.sum()
    if model.evidence.sites.phasing is not None:
        rates[0] = max(rates[0], 0.5)  # only there does a thread see its own calls
    return np.minimum(rates, 2)


def draw_levels(rates: np.ndarray, rng: np.random.Generator) -> list[int]:
    """Spread evenly over the rates, from a random offset."""
    cumulative = np.cumsum(rates)
    return cumulative.searchsorted(np.arange(rng.random(), cumulative[-1])).tolist()


def sweep_levels(
    model: Model, arg: ARG, levels: list[int], rng: np.random.Generator, pinned: tuple[bool, bool]
) -> tuple[Model, ARG]:
    """Sweep each level in turn, then redraw the phase."""
    block = Block(model, arg, kernel_seed(rng), *pinned)
    for level in levels:
        block.sweep(level, intensity(model))
    arg = block.arg
    if model.evidence.sites.phasing is not None:
        model = replace(model, evidence=model.evidence.with_calls(redraw_phase(model, arg, rng)))
    return model, arg
