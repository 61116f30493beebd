"""Choosing the draws and the trees to write."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import tskit

from argsample.analysis.stretches import Stretch
from argsample.errors import InputError
from argsample.runs.posterior import ContigResult


def draw_indexes(result: ContigResult, draws: Sequence[int] | None) -> list[int]:
    """Counted from 0, or from the end if negative. None means all."""
    count = len(result)
    if draws is None:
        return list(range(count))
    for index in draws:
        if not -count <= index < count:
            raise InputError(f"There is no draw {index}. Choose from 0 to {count - 1}.")
    return list(dict.fromkeys(index % count for index in draws))


def trees_in(ts: tskit.TreeSequence, stretch: Stretch) -> Iterator[tuple[int, int, tskit.Tree]]:
    """Each tree with the part [left, right) of the stretch that it covers. One Tree object is reused."""
    tree = tskit.Tree(ts)
    left = stretch.first_base
    while left < stretch.right:
        tree.seek(left)
        right = min(int(tree.interval.right), stretch.right)
        yield left, right, tree
        left = right
