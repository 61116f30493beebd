"""ARGweaver's .smc format: local trees, with the move that leads from each to the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import tskit

from argsample.analysis.exports.regrafting import LabelledTree, moves_between
from argsample.analysis.files import file_name, staged, write_lines
from argsample.analysis.haplotypes import Haplotypes, Names, restrict
from argsample.analysis.over_draws import draw_indexes
from argsample.analysis.stretches import Stretch, stretches_of
from argsample.analysis.table import one_field
from argsample.model.grid import spaced_times
from argsample.runs.posterior import Posterior

# The same for every export, so that one log serves all files in a folder. Steps are 1.4% above the knee.
_LOG_TIMES, _OLDEST_LOG_TIME, _LOG_KNEE = 1000, 1e8, 100


def export_smc(
    posterior: Posterior,
    folder: str | Path,
    *,
    draws: Sequence[int] | None = None,
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
) -> list[Path]:
    """Writes CONTIG.DRAW.smc.gz for each draw, and returns the paths. `smc2bed` needs CONTIG.log beside them.

    Times are continuous, not on ARGweaver's grid. A draw does not record when a branch was cut, so that
    time is the middle of its possible range. Where trees differ by several moves, each between takes a base.
    """
    paths = []
    with staged(Path(folder)) as stage:
        for stretch in stretches_of(posterior, region):
            result, prefix = stretch.result, file_name(stretch.result.contig)
            haplotypes = Haplotypes.of(result)
            nodes = haplotypes.choose(samples, population, fewest=2)
            names = [haplotypes.names[node] for node in nodes]
            for index in draw_indexes(result, draws):
                name = f"{prefix}.{index}.smc.gz"
                write_lines(stage / name, _lines(restrict(result.draws[index].load(), nodes), stretch, names))
                paths.append(Path(folder) / name)
            write_lines(stage / f"{prefix}.log", _log_lines())
    return paths


def _log_lines() -> list[str]:
    """All that `smc2bed` needs of a log of ARGweaver's: the times to which it rounds the trees' own."""
    times = spaced_times(np.linspace(0, 1, _LOG_TIMES), _OLDEST_LOG_TIME, _LOG_KNEE)
    return ["model:", f"  ntimes = {len(times)}", f"  times = [{','.join(map('{:.6f}'.format, times))}]"]


def _lines(ts: tskit.TreeSequence, stretch: Stretch, names: list[str]) -> Iterator[str]:
    """Coordinates are 1-based with both ends included, so [left, right) is written as left, right - 1."""
    yield "\t".join(["NAMES", *map(one_field, names)])
    yield f"REGION\t{one_field(stretch.result.contig)}\t{stretch.first_base}\t{stretch.right - 1}"
    start = stretch.first_base
    current = LabelledTree.of(ts.at(start))
    for left, right, tree in stretch.trees(ts):
        for move, after in moves_between(current, LabelledTree.of(tree)):
            end = max(left - 1, start)  # ARGweaver aborts on a tree that spans no base
            if end + 1 >= right:
                break
            yield f"TREE\t{start}\t{end}\t{_newick(current)}"
            yield f"SPR\t{end}\t{move.pruned}\t{move.cut_time:.6f}\t{move.onto}\t{move.join_time:.6f}"
            start, current = end + 1, after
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
