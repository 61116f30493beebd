"""Awkward models, for hypothesis."""

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from tests.exactness.models import grid_of, model_of, sites_of

SPAN = (1000, 1200)
seeds = st.integers(0, 2**32)
few_samples = st.integers(2, 9)
# Around the ends of a word of bits, and of a byte
many_samples = st.sampled_from([62, 63, 64, 65, 127, 128, 255, 257, 300])


def examples(count):
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def grids_and_ages(draw, samples):
    rng, count = np.random.default_rng(draw(seeds)), draw(samples)
    grid = grid_of(
        draw(st.sampled_from([2, 3, 5, 16, 17, 24, 32, 33, 64])), 8000, draw(st.sampled_from([5, 500]))
    )
    choices = [*rng.uniform(0, 2500, 3), 7999, grid.times[1]]  # the last lies on a level
    return grid, rng.choice(choices, count) * (rng.random(count) < draw(st.sampled_from([0, 0, 0.3, 1])))


@st.composite
def models(draw, samples=few_samples):
    """The calls are noise, so they need many mutations."""
    rng, (grid, ages) = np.random.default_rng(draw(seeds)), draw(grids_and_ages(samples))
    count = draw(st.integers(0, 12))
    strengths = draw(
        st.sampled_from([(-127, 127), (-127,) * 30 + (127,), (-127, -127, 0, 127), (-30, -2, 0, 9)])
    )
    sites = sites_of(
        np.sort(rng.integers(*SPAN, count)),
        rng.choice(strengths, (count, len(ages))),
        len(ages),
        rate=draw(st.sampled_from([1e-11, 1e-8, 1e-4])),
        odds=rng.choice([1, 0.01, 100], count),
    )
    scale = draw(st.sampled_from([1e-9, 3e-6, 2e-5])) / (1 + len(ages) / 10)
    recombination, mutation = scale * rng.choice([1, 1, 1e-3], 3), rng.choice([0, 1e-6, 1e-5], 4)
    uncalled = rng.choice([0, 0.5, 1], (3, len(ages))) if draw(st.booleans()) else None
    return model_of(grid, ages, SPAN, recombination, mutation, sites, uncalled)
