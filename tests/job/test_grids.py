"""The default time grid, for samples of any ages."""

import msprime
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import argsample
from argsample.data import Steps
from argsample.errors import InputError
from argsample.job.grids import choose_grid
from argsample.job.options import Options

AGES = st.lists(st.integers(0, 60), min_size=2, max_size=30)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(AGES, st.sampled_from([0, 0.01, 1, 100, 1e4]), st.sampled_from([0, 3, 1e5]), st.integers(1, 20))
def test_levels_rise_and_pass_the_oldest_sample(steps, unit, youngest, levels):
    ages = youngest + unit * np.array(steps, float)
    grid = choose_grid(Options(None, levels=levels if levels > 1 else None), Steps.constant(500), ages, None)
    assert (np.diff(grid.times) > 0).all() and grid.times[-1] > ages.max() and (grid.hazards > 0).all()
    assert grid.top == levels or (levels == 1 and 32 <= grid.top <= 64)


@pytest.mark.parametrize("ages", [np.linspace(0, 3000, 20), np.linspace(40_000, 41_500, 5)])
def test_cells_are_narrow_and_keep_the_size_wherever_samples_enter(ages):
    grid = choose_grid(Options(None), Steps.constant(150), ages, None)
    assert np.diff(grid.edges)[grid.sizes.index(ages + 1)].max() < 0.4 * 300
    assert grid.sizes.at(np.append(ages + 1, ages.max() + 900)) == pytest.approx(150)
    assert grid.pair_time(ages.min()) == pytest.approx(300, rel=0.05)


@pytest.mark.parametrize(
    "ages", [[0, 2000], [0, 4000], [0, 15_000], [0, 44_000], [0, 30_000, 60_000], [900, 7000]]
)
def test_every_age_has_the_pair_time_of_the_history(ages):
    grid = choose_grid(Options(None), Steps.constant(1000), np.repeat(ages, 4).astype(float), 1.0)
    assert [grid.pair_time(age) for age in ages] == pytest.approx([2000] * len(ages), rel=0.07)


def serial(seed):
    samples = [msprime.SampleSet(1, time=time) for time in np.linspace(0, 3000, 20)]
    trees = msprime.sim_ancestry(
        samples, population_size=150, sequence_length=5000, ploidy=1, random_seed=seed
    )
    return msprime.sim_mutations(trees, 1e-5, random_seed=seed)


def test_serial_samples_give_a_tree_of_the_right_length():
    truth = serial(1)
    posterior = argsample.sample(truth, mutation_rate=1e-5, burn_in=60, thin=2, draws=10, seed=1, threads=1)
    length = np.mean([draw.segregating_sites(mode="branch") for draw in posterior])
    assert length == pytest.approx(truth.segregating_sites(mode="branch"), rel=0.12)


@pytest.mark.parametrize("size", [20, None])
def test_ages_in_the_wrong_order_do_not_break_the_arithmetic(size):
    ages = np.random.default_rng(1).permutation(np.linspace(0, 3000, 20))
    samples = {f"tsk_{i}": age for i, age in enumerate(ages)}
    options = {"mutation_rate": 1e-5, "burn_in": 20, "thin": 1, "draws": 2, "seed": 1}
    assert len(argsample.sample(serial(1), samples=samples, population_size=size, **options)) == 2


def test_ages_in_too_small_a_unit_are_refused():
    samples = {f"tsk_{i}": age for i, age in enumerate(np.linspace(0, 30 * 3000, 20))}
    with pytest.raises(InputError, match="ages alone"):
        argsample.inspect(serial(1), samples=samples, mutation_rate=1e-5)
