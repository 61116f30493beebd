"""The Gibbs loop on one block: which levels to sweep, and how densely to offer recombination."""

from __future__ import annotations

import numpy as np

from argsample.kernels.block import Block
from argsample.mcmc.phase import redraw_phase
from argsample.mcmc.target import kernel_seed
from argsample.model.arg import ARG
from argsample.model.model import Model

SWEEPS = 8  # in a round; down to half of that for under 16 haplotypes
# A level with m nodes is swept in proportion to (1 - exp(-(m - 1) / FEW)) / m ** THRIFT. Times mix slowest
# where few lineages are left, and a sweep costs least there.
THRIFT = 1.5
FEW = 12.0
FEWEST_SWEEPS, MOST_SWEEPS = 0.035, 2  # of one level in a round: the tips of a large sample must mix too
PHASE_SWEEPS = 0.5  # of the unphased samples: only at level 0 does a thread see its own calls
# Candidates for each unit of exposure: a share of the mean pair time, and a multiple of the thread's length.
CANDIDATE_FLOOR = 0.5
CANDIDATE_FACTOR = 1.0
CROWD = 30  # lineages, above which the floor falls


def intensity(model: Model, level: int = 0) -> tuple[float, float]:
    """Among many lineages a thread is short and seldom recombines, and each candidate costs them all."""
    thinning = min(CROWD / max(model.threads[level], 1), 1) ** 0.75
    return CANDIDATE_FLOOR * thinning * model.pair_time, CANDIDATE_FACTOR


def sweep_rates(model: Model, thrift: float = THRIFT) -> np.ndarray:
    """The mean number of sweeps of each level in a round."""
    threads = np.maximum(model.threads[: model.grid.top], 1 + 1e-9)
    rates = -np.expm1(-(threads - 1) / FEW) / threads**thrift
    rates *= min(SWEEPS, max(model.num_haplotypes / 2, 4)) / rates.sum()
    return rates.clip(FEWEST_SWEEPS, MOST_SWEEPS)


def draw_levels(rates: np.ndarray, rng: np.random.Generator) -> list[int]:
    """Spread evenly over the rates, from a random offset."""
    cumulative = np.cumsum(rates)
    return cumulative.searchsorted(np.arange(rng.random(), cumulative[-1])).tolist()


def sweep_levels(
    model: Model, arg: ARG, levels: list[int], rng: np.random.Generator, pinned: tuple[bool, bool]
) -> tuple[Model, ARG]:
    """Sweep each level in turn, and perhaps the unphased samples. Then redraw the phase."""
    block = Block(model, arg, kernel_seed(rng), *pinned)
    for level in levels:
        block.sweep(level, intensity(model, level))
    sites = model.evidence.sites
    if sites.phasing is None:
        return model, block.arg
    if rng.random() < PHASE_SWEEPS and len(sites.unphased):
        block.sweep(0, intensity(model), sites.unphased)
    arg = block.arg
    return model.with_calls(redraw_phase(model, arg, rng)), arg
