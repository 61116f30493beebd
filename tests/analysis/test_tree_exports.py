import dataclasses
import gzip
import re

import msprime
import newick
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from argsample import analysis
from argsample.analysis.exports.regrafting import LabelledTree, moves_between
from argsample.errors import InputError
from tests.analysis.simulated import NAMES, POPULATIONS, SOUTH, ancestry, posterior_of, repeated


def clades(root):
    """Each clade's sorted tip names, with the length of the branch above it."""
    return {tuple(sorted(tip.unquoted_name for tip in u.get_leaves())): u.length for u in root.walk()}


def tskit_clades(tree, names):
    return {tuple(sorted(names[tip] for tip in tree.samples(u))): tree.branch_length(u) for u in tree.nodes()}


def test_newick_keeps_trees_and_names(ancient):
    names = [f"{name}_{copy}" for name in NAMES[:4] for copy in (1, 2)] + ["e"]
    header, *rows = (line.split("\t") for line in analysis.newick_lines(ancient, draws=[-1]))
    assert header == ["#contig", "start", "end", "draw", "tree"]
    for row, tree in zip(rows, ancient[2].aslist()[1:-1], strict=True):
        assert row[:4] == ["chr2", f"{tree.interval.left - 1:.0f}", f"{tree.interval.right - 1:.0f}", "2"]
        assert clades(*newick.loads(row[4])) == pytest.approx(tskit_clades(tree, names), abs=1e-5)


def test_newick_at_one_base_gives_a_tree_for_each_draw(posterior):
    lines = analysis.newick_lines(posterior, region="2:700-700", samples=["d", "e"], trees_only=True)
    for line, ts in zip(lines, posterior, strict=True):
        expected = tskit_clades(ts.simplify([6, 7, 8]).at(700), ["d_1", "d_2", "e"])
        assert clades(*newick.loads(line)) == pytest.approx(expected, abs=1e-5)


def read_tree(text):
    [root] = newick.loads(re.sub(r"\[.*?\]", "", text))
    parents = {int(u.name): int(u.ancestor.name) if u.ancestor else None for u in root.walk()}
    ages = {int(u): float(age) for u, age in re.findall(r"(\d+)(?::[\d.]+)?\[&&NHX:age=([\d.]+)\]", text)}
    return root, parents, ages


def apply_move(parents, ages, pruned, cut_time, onto, join_time):
    """As ARGweaver does, after checking that the move is possible."""
    removed = parents[pruned]
    assert ages[pruned] <= cut_time <= min(ages[removed], join_time) and onto != pruned
    assert ages[onto] <= join_time <= ages.get(parents[onto], np.inf)
    [sibling] = [u for u, parent in parents.items() if parent == removed and u != pruned]
    onto = sibling if onto == removed else onto
    parents[sibling] = parents[removed]
    parents[removed] = parents[onto]
    parents[onto] = removed
    ages[removed] = join_time


def assert_moves_lead_through(ts, rows):
    """Returns how many of the trees are the draw's own. The others are steps between, of one base each."""
    labels = [str(node) for node in ts.samples()]
    for before, move, after in zip(rows[:-1:2], rows[1::2], rows[2::2], strict=True):
        assert (before[0], move[0], move[1], int(after[1])) == ("TREE", "SPR", before[2], int(before[2]) + 1)
        _, parents, ages = read_tree(before[3])
        apply_move(parents, ages, *map(float, move[2:]))
        assert (parents, ages) == read_tree(after[3])[1:]
    own = 0
    for _, start, end, text in rows[::2]:
        expected = pytest.approx(tskit_clades(ts.at(int(end)), labels), abs=1e-5)
        is_own = clades(read_tree(text)[0]) == expected
        assert int(start) <= int(end) and (is_own or start == end)
        own += is_own
    return own


# One move at a breakpoint; several; and more moves than bases
@pytest.mark.parametrize(("end", "rate"), [(20_001, 2e-8), (101, 1e-5), (21, 1e-4)])
def test_smc_moves_lead_from_tree_to_tree(tmp_path, end, rate):
    ts = ancestry(3, end=end, ancient=900, rate=rate)
    [path] = analysis.export_smc(repeated(ts, end=end), tmp_path, draws=[1], population=POPULATIONS[1])
    assert path == tmp_path / "chr2.1.smc.gz"
    names, region, *rows = (
        line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()
    )
    assert names == ["NAMES", f"{NAMES[2]}_1", f"{NAMES[2]}_2", "d_1", "d_2", "e"]
    assert region == ["REGION", "chr2", "1", rows[-1][2]] and rows[-1][2] == str(end - 1)
    assert assert_moves_lead_through(ts.simplify(SOUTH), rows) > 0


def test_smc_comes_with_the_fine_grid_that_smc2bed_reads_from_a_log(posterior, tmp_path):
    analysis.export_smc(posterior, tmp_path, draws=[0])
    log = re.fullmatch(r"model:\n  ntimes = (\d+)\n  times = \[(.*)\]\n", (tmp_path / "chr2.log").read_text())
    times = np.array(log[2].split(","), dtype=float)
    assert (len(times), times[0], times[-1]) == (int(log[1]), 0, pytest.approx(1e8))
    assert np.all(np.diff(times) / 2 < 0.007 * (times[:-1] + 100))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(seed=st.integers(1, 10_000), tips=st.integers(2, 12), stride=st.sampled_from([1, 1, 2, 5]))
def test_one_recombination_is_one_move_and_any_tree_is_reached(seed, tips, stride):
    options = {"sequence_length": 1, "recombination_rate": 5, "discrete_genome": False, "random_seed": seed}
    trees = [LabelledTree.of(tree) for tree in msprime.sim_ancestry(tips, ploidy=1, **options).trees()]
    for tree, target in zip(trees, trees[stride:], strict=False):
        path = [tree] + [after for _, after in moves_between(tree, target)]
        assert path[-1].merges.keys() == target.merges.keys()
        assert len(path) <= (2 if stride == 1 else 2 * tips)
        assert all(t.times[child] < t.times[u] for t in path for u in t.joins for child in t.children[u])


def test_a_contig_name_cannot_leave_the_folder(posterior, tmp_path):
    renamed = posterior_of(dataclasses.replace(posterior.result, contig="../a:b"))
    [path] = analysis.export_smc(renamed, tmp_path / "out", draws=[0], region="../a:b")
    assert list(tmp_path.rglob("*.gz")) == [path] and path.parent == tmp_path / "out"


def test_an_unknown_draw_writes_nothing(posterior, tmp_path):
    with pytest.raises(InputError, match="no draw 6"):
        analysis.export_smc(posterior, tmp_path / "out", draws=[0, 6])
    assert not list(tmp_path.iterdir())
