import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given, settings
from hypothesis import strategies as st

from argsample.analysis.chain_statistics import autocorrelation, monte_carlo_error, rhat_and_ess
from argsample.analysis.convergence import assess
from tests.analysis.simulated import autoregressive, make_trace


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    chains=st.integers(2, 4),
    rounds=st.integers(8, 150),
    correlation=st.floats(-0.8, 0.99),
    ties=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_estimators_equal_arviz(chains, rounds, correlation, ties, seed):
    traces = np.moveaxis(autoregressive((chains, rounds, 3), correlation, seed), 2, 0)
    if ties:
        traces = np.round(20 * traces)
    rhat, ess = rhat_and_ess(traces)
    np.testing.assert_allclose(rhat, array_stats.rhat(traces))
    np.testing.assert_allclose(ess, array_stats.ess(traces))
    np.testing.assert_allclose(monte_carlo_error(traces), array_stats.mcse(traces))


def test_autocorrelation_and_its_time_match_theory():
    trace = make_trace(rounds=10_000, probes=2, correlation=0.8)
    lags = autocorrelation(trace.series["log_prior"][None])[0, :4]
    np.testing.assert_allclose(lags, 0.8 ** np.arange(4), atol=0.03)
    assert assess(trace).autocorrelation_time == pytest.approx(1.8 / 0.2, rel=0.25)


def test_well_mixed_chains_pass():
    found = assess(make_trace())
    assert found.converged
    assert found.worst_rhat < 1.05 and found.least_ess > 100 and found.share_of_probes_passing == 1


@pytest.mark.parametrize(
    "shape",
    [
        {"chains": 1},
        {"correlation": 0.97},
        {"rounds": 5, "burn_in": 0},
        {"rounds": 5, "burn_in": 3},
        {"rounds": 5, "burn_in": 5},
    ],
)
def test_single_slow_or_short_chains_fail(shape):
    found = assess(make_trace(**shape))
    assert not found.converged
    assert found.worst_rhat >= 1.05 or found.least_ess <= 100


@pytest.mark.parametrize("value", [7.0, [[7.0], [8.0]], np.nan, np.inf])
def test_a_constant_or_broken_trace_fails(value):
    trace = make_trace()
    trace.series["log_prior"][:] = value
    found = assess(trace)
    assert not found.converged
    assert (found.worst_rhat, found.least_ess, found.autocorrelation_time) == (np.inf, 0, np.inf)


def test_a_locus_without_recombination_can_pass():
    trace = make_trace()
    trace.series["recombinations"][:] = 0
    assert assess(trace).converged


@pytest.mark.parametrize(("stuck", "converged"), [(2, True), (3, False)])
def test_one_probe_in_ten_may_fail(stuck, converged):
    trace = make_trace(probes=20)
    trace.pair_times[0, :, :stuck] += 1
    found = assess(trace)
    assert found.converged == converged == (found.worst_rhat < 1.05)
    assert found.share_of_probes_passing == 1 - stuck / 20


def test_burn_in_is_left_out():
    trace = make_trace(burn_in=100)
    trace.series["log_likelihood"][:, :100] -= 1000
    assert assess(trace).converged
    assert not assess(dataclasses.replace(trace, burn_in=0)).converged


def test_assessing_imports_no_heavy_library():
    code = "import sys, argsample.analysis.convergence; print({'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
