"""A run of format 1 must open, be summarised and resume in every later release.

If a change of the default grid, windows or probes fails these tests, it would also strand users' runs.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import argsample
from tests.job.builders import places

SCALE_EDGES = [1, 11196, 20893, 30590, 40287, 49984, 59681, 69378, 79076, 88773, 98470, 109121]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "copy"))
    return argsample.load("run")


def test_a_stored_run_opens_whole(stored):
    assert places(stored) == [("1", 0, 2), ("1", 1, 2)]
    assert [(draw.num_samples, draw.num_sites) for draw in stored] == [(4, len(stored.result.alleles))] * 2
    assert stored.trace.num_rounds == 2 and not argsample.diagnose(stored).converged


@pytest.mark.parametrize(
    "summary",
    ["track", "pair_times", "allele_ages", "coalescence_rates", "population_sizes", "recombination_rates"],
)
def test_a_stored_run_is_summarised(stored, summary):
    assert len(getattr(argsample, summary)(stored)) > 0


def test_a_stored_run_resumes(stored):
    """It is refused if the grid or the windows of the recombination rate have changed."""
    resumed = argsample.sample(output="run", resume=True, draws=4, threads=1)
    assert places(resumed) == [("1", 0, 2), ("1", 0, 3), ("1", 1, 2), ("1", 1, 3)]
    assert np.array_equal(resumed[-1].sites_position, stored[0].sites_position)
    assert np.array_equal(resumed.trace.sizes[:, :2], stored.trace.sizes)


def test_the_probes_and_scale_windows_are_those_of_the_stored_run(stored):
    """No fingerprint covers these, so a resumed run would change them unnoticed."""
    (contig,) = argsample.inspect("in.vcf", mutation_rate=stored.settings["mutation_rate"]).contigs
    assert contig.target.probes == pytest.approx(stored.trace.probe_positions)
    assert contig.target.model.scale.edges == pytest.approx(SCALE_EDGES, abs=1)
