"""Local trees as Newick text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np

from argsample.analysis.haplotypes import Haplotypes, Names, restrict
from argsample.analysis.over_draws import draw_indexes
from argsample.analysis.stretches import Stretch, stretches_of
from argsample.analysis.table import one_field
from argsample.runs.posterior import Posterior

_TSKIT_LABEL = re.compile(r"(n\d+)")
_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z0-9_.-]+")


def newick_lines(
    posterior: Posterior,
    *,
    draws: Sequence[int] | None = None,
    trees_only: bool = False,
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
) -> Iterator[str]:
    """A line for each local tree of each draw: contig, BED start and end, draw and tree, or the tree alone.

    Branch lengths are in generations. Arguments are checked before the first line is given.
    """
    plans = []
    for stretch in stretches_of(posterior, region):
        haplotypes = Haplotypes.of(stretch.result)
        nodes = haplotypes.choose(samples, population, fewest=2)
        labels = {f"n{tip}": _label(haplotypes.names[node]) for tip, node in enumerate(nodes)}
        plans.append((stretch, nodes, labels, draw_indexes(stretch.result, draws)))
    if not trees_only:
        yield "#contig\tstart\tend\tdraw\ttree"
    for stretch, nodes, labels, indexes in plans:
        contig = one_field(stretch.result.contig)
        for index in indexes:
            for left, right, text in _trees(stretch, index, nodes, labels):
                yield text if trees_only else f"{contig}\t{left - 1}\t{right - 1}\t{index}\t{text}"


def _trees(
    stretch: Stretch, index: int, nodes: np.ndarray, labels: dict[str, str]
) -> Iterator[tuple[int, int, str]]:
    for left, right, tree in stretch.trees(restrict(stretch.result.draws[index].load(), nodes)):
        # tskit writes a tree in C only with its own labels, so names are put in afterwards.
        pieces = _TSKIT_LABEL.split(tree.as_newick(precision=6))
        pieces[1::2] = map(labels.__getitem__, pieces[1::2])
        yield left, right, "".join(pieces)


def _label(name: str) -> str:
    return name if _NEEDS_NO_QUOTES.fullmatch(name) else "'" + one_field(name).replace("'", "''") + "'"
