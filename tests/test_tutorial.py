"""Runs the code blocks of docs/tutorial.md, and checks what its text says of their results."""

import re
import shlex
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import argsample
from argsample.cli import commands

ROOT = Path(__file__).parents[1]
TEXT = (ROOT / "docs/tutorial.md").read_text()
# The answers settle long before the chains pass, so the test does not wait for that.
SHORT_SCHEDULE = ["--burn-in", "50", "--thin", "2", "--draws", "40", "--threads", "1"]


def run_commands(block):
    for line in block.replace("\\\n", "").splitlines():
        program, *words = shlex.split(line)
        words += SHORT_SCHEDULE if words[0] == "sample" else []
        result = CliRunner().invoke(commands, words, catch_exceptions=False)
        assert (program, result.exit_code) == ("argsample", 0), result.output


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    (folder / "examples").symlink_to(ROOT / "examples")
    return folder


@pytest.fixture(scope="module", autouse=True)
def variables(folder):
    variables = {}
    with chdir(folder):
        for language, block in re.findall(r"```(\w*)\n(.*?)```", TEXT, re.DOTALL):
            if language == "sh":
                run_commands(block)
            else:
                exec(block, variables)
    return variables


def read_table(path):
    return np.genfromtxt(path, names=True, dtype=None, delimiter="\t", encoding="utf-8")


def test_the_report_and_every_picture_are_written(folder):
    assert "<html" in (folder / "sweep-run/report.html").read_text()
    shown = {Path(path).name for path in re.findall(r"\((pictures/.*?)\)", TEXT)}
    assert shown == {path.name for path in folder.glob("*.png")}
    assert shown == {path.name for path in ROOT.glob("docs/pictures/tutorial-*.png")}


def test_the_sweep_stands_out_on_the_mainland_only(folder):
    track = read_table(folder / "half-tmrca.bed")
    swept = (track["start"] >= 180_000) & (track["end"] <= 310_000)
    far = (track["end"] <= 150_000) | (track["start"] >= 380_000)
    assert 100 < np.median(track["median"][swept]) < 1000 < track["median"][far].min()
    assert np.median(track["median"][far]) > 5000
    island = argsample.track(argsample.load(folder / "sweep-run"), "half-tmrca", population="island")[
        "median"
    ]
    assert np.median(island[far]) < 3000 and np.median(island[swept]) > np.median(island[far]) / 3


def test_the_table_of_ages_is_the_runs(folder, variables):
    shown = [line.split("|")[1:-1] for line in TEXT.splitlines() if line.startswith("| 300")]
    true_ages = dict(zip(variables["ages"]["position"], variables["true_ages"], strict=True))
    for row, cells in zip(read_table(folder / "ages.tsv"), shown, strict=True):
        position, count, median, true_age = (int(cells[i].replace(",", "")) for i in (0, 3, 4, 7))
        assert (row["position"], row["alleles"], true_ages[position]) == (
            position,
            cells[1].strip(),
            true_age,
        )
        assert row["derived_count"] == count and row["lower"] < median < row["upper"]


def test_intervals_hold_nine_ages_in_ten_but_the_selected_allele_looks_old(folder, variables):
    assert 0.85 < variables["covered"] < 0.95
    assert read_table(folder / "ages.tsv")["median"][0] > 10 * 306


def test_the_history_shows_a_small_island_and_a_split(variables):
    mainland, island = variables["sizes"]["median"].reshape(2, -1)
    assert all((mainland > 6000) & (mainland < 20_000))
    assert all(island[:2] < mainland[:2] / 2.5)
    assert island[3:] == pytest.approx(mainland[3:], rel=0.3)
    within, between, _ = variables["rates"]["median"].reshape(3, -1)
    assert between[0] < within[0] / 5
    assert between[3:] == pytest.approx(within[3:], rel=0.3)
