import dataclasses
from pathlib import Path

import numpy as np
import pytest

from argsample.analysis import diagnose
from tests.analysis.simulated import make_trace, posterior_of


def with_trace(posterior, trace, folder=Path("my run")):
    return posterior_of(dataclasses.replace(posterior.result, trace=trace), folder=folder)


def test_a_good_run_passes_and_every_trace_has_a_row(genome):
    diagnosis = diagnose(genome)
    assert diagnosis.converged and diagnosis.verdict.startswith("The run has converged")
    assert (len(diagnosis.traces), len(diagnosis.global_traces), len(diagnosis.stretches)) == (3 * 44, 12, 0)
    assert diagnosis.traces["mean"][0] == pytest.approx(
        genome.results[0].trace.series["log_prior"][:, 50:].mean()
    )
    np.testing.assert_allclose(diagnosis.traces["autocorrelation_time"] * diagnosis.traces["ess"], 2 * 350)


def test_local_traces_fail_a_run_whose_global_ones_pass(posterior):
    trace = make_trace(probes=20)
    trace.pair_times[0, :, [3, 4, 5, 19]] += 1
    diagnosis = diagnose(with_trace(posterior, trace))
    assert not diagnosis.converged and diagnosis.global_traces["passes"].all()
    stretches = diagnosis.stretches
    assert list(zip(stretches["start"], stretches["end"], strict=True)) == [(3000, 6000), (19_000, 20_000)]
    assert "16 of 20 probes pass" in diagnosis.verdict
    assert str(diagnosis).endswith("\nargsample sample --resume -o 'my run' --draws 60")


@pytest.mark.parametrize(
    ("shape", "reason", "remedy"),
    [
        ({"chains": 1}, "one chain", "--chains 2 or more."),
        ({"rounds": 5, "burn_in": 0}, "5 rounds after burn-in are too short", "draws=60."),
        ({"rounds": 5, "burn_in": 5}, "0 rounds after burn-in are too short", "draws=60."),
    ],
)
def test_the_verdict_gives_the_reason_and_the_remedy(posterior, shape, reason, remedy):
    verdict = diagnose(with_trace(posterior, make_trace(**shape), folder=None)).verdict
    assert "NOT converged" in verdict and reason in verdict and verdict.endswith(remedy)


def test_one_constant_trace_on_one_contig_fails_the_run(genome):
    trace = make_trace()
    trace.series["tree_length"][:] = 1
    diagnosis = diagnose(posterior_of(genome.results[0], dataclasses.replace(genome.results[1], trace=trace)))
    assert not diagnosis.converged and "Contig 3: tree_length is constant" in diagnosis.verdict
