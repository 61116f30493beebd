"""The parts of the benchmarks whose mistakes would pass for results."""

import gzip
import sys

import numpy as np
import pytest

import argsample
from argsample.validation.quantities import Probes
from benchmarks import gaps, peers
from benchmarks.harness import timed
from benchmarks.pairs import within
from benchmarks.real_data import root_times_of_arg
from benchmarks.scenarios import switch_error


@pytest.fixture(scope="module")
def probes():
    return Probes.of(argsample.simulate(haplotypes=3, length=100, seed=1))


def test_argweaver_trees_are_read_in_the_order_of_the_input(tmp_path, probes):
    def tree(first, second, third, inner):
        a, b, c = (f"{tip}:1.0[&&NHX:age=0.000]" for tip in (first, second, third))
        return f"({c},({a},{b})3:1.0[&&NHX:age={inner}])4[&&NHX:age=90.0];"

    rows = ["NAMES\tc\ta\tb", "REGION\t1\t1\t100", f"TREE\t1\t30\t{tree(0, 1, 2, 10)}"]
    rows += [f"TREE\t31\t60\t{tree(1, 0, 2, 10)}", f"TREE\t61\t100\t{tree(1, 2, 0, 20)}"]
    (tmp_path / "a.smc.gz").write_bytes(gzip.compress("\n".join(rows).encode()))
    values = peers.measure_smc(tmp_path / "a.smc.gz", ["a", "b", "c"], probes)
    times = dict(zip(map(tuple, probes.pairs.tolist()), values["pair_time"][[0, -1]].T.tolist(), strict=True))
    assert times == {(0, 1): [90, 20], (0, 2): [10, 90], (1, 2): [90, 90]}
    assert values["tree_changes"].sum() == 1


def test_singer_nodes_of_one_age_are_parted(tmp_path):
    (tmp_path / "nodes").write_text("0\n0\n0\n5\n5\n")
    (tmp_path / "edges").write_text("0 9 -1 4\n0 9 3 0\n0 9 3 1\n0 9 4 2\n0 9 4 3\n")
    tree = peers.read_singer(tmp_path / "nodes", tmp_path / "edges").first()
    assert tree.tmrca(0, 1) < tree.tmrca(0, 2) == pytest.approx(5)


def test_root_times_follow_the_side_of_a_breakpoint(tmp_path):
    rows = ["", "", "a gene 0 0 r", "b gene 0 0 x", "r recomb 1 50 x,y", "x coal 2 0 y", "y coal 7 0 "]
    (tmp_path / "true.arg").write_text("\n".join(rows).replace(" ", "\t"))
    assert root_times_of_arg(tmp_path / "true.arg", np.array([10, 80])).tolist() == [2, 7]


def test_swapping_whole_haplotypes_is_no_switch():
    truth = np.array([[0, 1], [1, 1], [1, 0], [0, 1]])
    assert switch_error(truth, truth[:, ::-1]) == 0
    assert switch_error(truth, np.array([[0, 1], [1, 1], [0, 1], [1, 0]])) == 0.5


def test_positions_are_spread_over_the_spans(probes):
    positions = within(probes, np.array([[10, 20], [50, 80]])).positions
    assert np.histogram(positions, [0, 10, 20, 50, 80, 100])[0].tolist() == [0, 100, 0, 300, 0]


def test_a_planted_gap_parts_the_sites_and_holds_its_strays():
    variants = gaps.Variants(np.ones((4, 2), np.int8), np.array([10, 20, 30, 40]))
    planted = gaps.with_gap(np.random.default_rng(1), variants, megabases=0.001, strays=3)
    is_stray = planted.calls.sum(axis=1) == 1
    assert planted.uncallable == (20, 1020) and planted.positions[~is_stray].tolist() == [10, 20, 1030, 1040]
    assert np.flatnonzero(is_stray).tolist() == [2, 3, 4] and (np.diff(planted.positions) > 0).all()


def test_a_process_that_fails_is_not_timed():
    with pytest.raises(RuntimeError, match="the cause"):
        timed(sys.executable, "-c", "raise SystemExit('the ' + 'cause')")
