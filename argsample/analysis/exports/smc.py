"""ARGweaver's .smc format: local trees, with the move that leads from each to the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import tskit

from argsample.analysis.exports.draws import draw_indexes, trees_in
from argsample.analysis.exports.regrafting import LabelledTree, moves_between
from argsample.analysis.files import file_name, staged, write_lines
from argsample.analysis.haplotypes import Haplotypes, Names, restrict
from argsample.analysis.stretches import Stretch, stretches_of
from argsample.analysis.table import one_field
from argsample.runs.posterior import Posterior


def export_smc(
    posterior: Posterior,
    folder: str | Path,
    *,
    draws: Sequence[int] | None = None,
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
) -> list[Path]:
    """Writes CONTIG.DRAW.smc.gz for each draw, and returns the paths.

    Times are continuous, not on ARGweaver's grid. A draw does not record when a branch was cut, so that
    time is the middle of its possible range. Where trees differ by several moves, those between span no base.
    """
    paths = []
    with staged(Path(folder)) as stage:
        for stretch in stretches_of(posterior, region):
            result = stretch.result
            haplotypes = Haplotypes.of(result)
            nodes = haplotypes.choose(samples, population, fewest=2)
            names = [haplotypes.names[node] for node in nodes]
            for index in draw_indexes(result, draws):
                name = f"{file_name(result.contig)}.{index}.smc.gz"
                write_lines(stage / name, _lines(restrict(result.draws[index].load(), nodes), stretch, names))
                paths.append(Path(folder) / name)
    return paths


def _lines(ts: tskit.TreeSequence, stretch: Stretch, names: list[str]) -> Iterator[str]:
    """Coordinates are 1-based with both ends included, so [left, right) is written as left, right - 1."""
    yield "\t".join(["NAMES", *map(one_field, names)])
    yield f"REGION\t{one_field(stretch.result.contig)}\t{stretch.first_base}\t{stretch.right - 1}"
    targets = ((left, LabelledTree.of(tree)) for left, _, tree in trees_in(ts, stretch))
    start, current = next(targets)
    for left, target in targets:
        for move, after in moves_between(current, target):
            yield f"TREE\t{start}\t{left - 1}\t{_newick(current)}"
            yield f"SPR\t{left - 1}\t{move.pruned}\t{move.cut_time:.6f}\t{move.onto}\t{move.join_time:.6f}"
            start, current = left, after
    yield f"TREE\t{start}\t{stretch.right - 1}\t{_newick(current)}"


def _newick(tree: LabelledTree) -> str:
    times = tree.times
    below = [""] * len(times)
    for node in tree.joins:
        left, right = tree.children[node]
        below[node] = (
            f"({below[left]}{_branch(left, times[left], times[node])},"
            f"{below[right]}{_branch(right, times[right], times[node])})"
        )
    root = tree.joins[-1]
    return f"{below[root]}{root}[&&NHX:age={times[root]:.6f}];"


@lru_cache(maxsize=8192)  # most branches last for many trees, and formatting numbers is the main cost
def _branch(label: int, time: float, parent_time: float) -> str:
    return f"{label}:{parent_time - time:.6f}[&&NHX:age={time:.6f}]"
