"""The twins' own prior has the properties that define it."""

import numpy as np
import pytest

from argsample.model.grid import Grid
from tests.exactness.enumeration import Space
from tests.exactness.models import grid_of, model_of


@pytest.mark.parametrize("ages", [(0, 0, 0, 0), (0, 300, 0, 900), (500, 800, 2500)])
def test_events_are_reversible_under_the_law_of_one_tree(ages):
    space = Space(model_of(grid_of(4), ages, (0, 1), 1, 0))
    flow = space.prior[:, None] * space.rates
    assert space.prior.sum() == pytest.approx(1)
    np.testing.assert_allclose(flow, flow.T, rtol=1e-9)


@pytest.mark.parametrize("hazard", [0.01, 0.7, 4])
def test_three_lineages_coalesce_as_kingmans_do(hazard):
    space = Space(model_of(Grid(np.arange(3.0), np.array([hazard])), [0] * 3, (0, 1), 1, 0))
    left = np.bincount([len(tree.levels[1]) for tree in space.trees], space.prior)
    three, two = np.exp(-3 * hazard), 1.5 * (np.exp(-hazard) - np.exp(-3 * hazard))
    np.testing.assert_allclose(left[1:], [1 - two - three, two, three], rtol=1e-9)
