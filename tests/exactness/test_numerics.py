"""Corners where floating point, or the grid, could go wrong without a sign."""

from dataclasses import replace

import numpy as np
import pytest

from argsample.data import Steps
from argsample.errors import NumericalError
from argsample.job.grids import choose_grid
from argsample.job.options import Options
from argsample.kernels.block import Block
from argsample.kernels.check import first_fault
from argsample.kernels.refine import refine
from argsample.kernels.survey import survey
from argsample.mcmc.slices import slice_around_zero
from argsample.mcmc.sweeps import intensity
from argsample.model.grid import Grid
from argsample.model.statistics import log_law
from tests.exactness import ranks, twins
from tests.exactness.models import (
    NO_PROBES,
    SIZE,
    after_rounds,
    grid_of,
    model_of,
    prior_arg,
    simulated,
    sites_of,
    threaded,
)
from tests.exactness.scores import LIMIT
from tests.exactness.test_forward import compare, tiny_model


def default_grid(samples, **options):
    return choose_grid(Options(**options), Steps.constant(SIZE), np.zeros(samples), 1.0)


@pytest.mark.parametrize("hazard", [20, 60, 300])
def test_passing_two_nodes_does_not_cancel_under_a_large_hazard(hazard):
    counts = np.zeros((3, 3, 4))
    counts[1, 1, 2] = 1
    logged = log_law(counts)(Grid(np.arange(3.0), np.array([float(hazard)]))).sum()
    assert logged == pytest.approx(np.log(12) - 2 * hazard)


@pytest.mark.parametrize("seed", range(3))
def test_nor_does_it_in_the_forward_pass(seed):
    """The ARG is from a milder grid, so that its lineages do pass the level."""
    rng = np.random.default_rng(seed)
    mild = tiny_model(rng, 5, [0] * 4, rate=1e-9)
    harsh = replace(mild, grid=replace(mild.grid, hazards=np.array([0.3, 11, 0.25, 0.25])))
    assert compare(harsh, prior_arg(mild, rng), 0, seed, pinned=True)[0] > 0


def recent_length_over_theory(grid, samples, replicates):
    """Of exported prior trees, while ten lineages or more are left. The rest is most of the variance."""
    rng, model = np.random.default_rng(0), model_of(grid, [0] * samples, (0, 1), 1e-30, 0)
    lineages, lengths = np.arange(samples, 9, -1), []
    for seed in range(replicates):
        times = np.sort(refine(model, threaded(model, rng), seed)[0][samples - 1 :])
        lengths.append(np.diff(np.append(0, times[times > 0]))[: len(lineages)] @ lineages)
    return np.mean(lengths) / (4 * SIZE * np.sum(1 / (lineages - 1)))


@pytest.mark.parametrize(("samples", "replicates"), [(30, 1500), (1000, 120)])
def test_the_lowest_cell_shrinks_enough_with_the_sample(samples, replicates):
    assert recent_length_over_theory(default_grid(samples), samples, replicates) == pytest.approx(1, abs=0.04)


def test_a_lowest_cell_that_is_too_long_would_show():
    assert abs(recent_length_over_theory(grid_of(24, 10_000, 500), 1000, 40) - 1) > 0.08


def test_ranks_on_a_grid_ten_times_deeper():
    grid = default_grid(5, levels=14, oldest_time=10 * default_grid(5).times[-1])
    honest, planted = ranks.Case(model_of(grid, [0] * 5, ranks.SPAN, 2e-9, 6e-9), 150).scores(seed=1)
    assert honest < LIMIT < planted


@pytest.mark.parametrize("depth", [10, 1000])
def test_forward_pass_on_a_deep_grid(depth):
    rng = np.random.default_rng(depth)
    model = replace(tiny_model(rng, 8, [0] * 3, 2e-5, 2e-4), grid=grid_of(8, 10_000 * depth, 300))
    assert sum(compare(model, prior_arg(model, rng), 0, seed)[0] for seed in range(3)) > 0


@pytest.mark.parametrize("depth", [10, 1000])
def test_long_runs_on_a_deep_grid_stay_near_the_truth(depth):
    rng = np.random.default_rng(depth)
    grid = default_grid(12, oldest_time=depth * default_grid(12).times[-1])
    model, truth = simulated(model_of(grid, [0] * 12, (0, 4e6), 5e-9, 1e-8), rng)
    arg = after_rounds(model, threaded(model, rng), 25, rng)
    assert first_fault(model, arg) is None
    found, true = (survey(model, own, NO_PROBES, 0, True).step_lengths.sum() for own in (arg, truth))
    assert found == pytest.approx(true, rel=0.25)


@pytest.mark.parametrize("clones", [24, 56])
def test_identical_haplotypes_meet_at_once_and_need_one_mutation_at_each_site(clones):
    rng, others = np.random.default_rng(clones), ["11", "10", "01"] * 40
    sites = sites_of(np.arange(120) * 1000, ["0" * clones + pair for pair in others], clones + 2, 1e-8 / 3)
    model = model_of(default_grid(clones + 2), [0] * (clones + 2), (0, 120_000), 1e-10, 3e-7, sites)
    arg = after_rounds(model, threaded(model, rng), 30, rng)
    assert first_fault(model, arg) is None
    assert len(refine(model, arg, 0)[3]) == 120
    for _, _, tree in twins.trees_of(model, arg):
        assert max(twins.meeting_level(tree, 0, i) for i in range(clones)) < twins.meeting_level(
            tree, 0, clones
        )


@pytest.mark.parametrize("rate", [np.nan, np.inf])
def test_a_normaliser_that_is_not_finite_fails_loudly(rate):
    model = model_of(grid_of(5), [0] * 3, (0, 100), 1e-5, 1e-5, sites_of([50], ["100"], 3, rate))
    with pytest.raises(NumericalError):
        Block(model, prior_arg(model, np.random.default_rng(0)), 0).sweep(0, intensity(model))


def test_a_learned_density_that_is_not_finite_fails_loudly():
    with pytest.raises(NumericalError):
        slice_around_zero(lambda step: np.nan, 1.0, np.random.default_rng(0))


def test_a_breakpoint_wanders_in_a_cold_region():
    """The tree must change somewhere in a gap. Candidates in proportion to r would seldom offer that."""
    sites = sites_of([0, 1, 2, 97, 98, 99], ["1100"] * 3 + ["1010"] * 3, 4, 1e-9)
    model, rng = model_of(grid_of(6), [0] * 4, (0, 100), 1e-8, 1e-5, sites), np.random.default_rng(0)

    def correlation(candidates):
        block, positions = Block(model, after_rounds(model, threaded(model, rng), 50, rng), 0), []
        for _ in range(5000):
            for level in range(model.grid.top):
                block.sweep(level, candidates)
            positions.append(np.median(block.arg.events["position"]))
        return np.corrcoef(positions[15:], positions[:-15])[0, 1]

    assert correlation(intensity(model)) < 0.4 < correlation(np.multiply(intensity(model), 2e-3))
