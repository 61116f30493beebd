"""Each case passes, and fails with an error planted. benchmarks/calibration.py runs them longer."""

import pytest

from tests.exactness import learned, posteriors, priors, ranks
from tests.exactness.scores import LIMIT

CASES = priors.CASES | posteriors.CASES | ranks.CASES | learned.CASES


@pytest.mark.parametrize("name", CASES)
def test_calibrated_unless_an_error_is_planted(name):
    honest, planted = CASES[name].scores(seed=1)
    assert honest < LIMIT < planted
