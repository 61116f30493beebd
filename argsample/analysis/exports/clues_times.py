"""A local tree as CLUES2 sees it: coalescence times on the derived and on the ancestral background."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import tskit


class SplitTree(NamedTuple):
    derived: np.ndarray  # among the carriers, and then where their lineage joins the rest
    ancestral: np.ndarray  # all other coalescences
    ancient_ages: tuple[tuple[float, ...], tuple[float, ...]]  # of the derived tips, and of the others


def split_tree(tree: tskit.Tree, carries: np.ndarray) -> SplitTree | None:
    """None unless the carriers (bool [samples]) are a clade, and neither list of times would be empty."""
    num_tips, num_carriers = len(carries), np.count_nonzero(carries)
    if not 0 < num_carriers < num_tips - 1:
        return None
    top = int(carries.argmax())
    while tree.num_samples(top) < num_carriers:
        top = tree.parent(top)
    clade = tree.preorder(top)
    if not carries[clade[clade < num_tips]].all():
        return None
    times = tree.tree_sequence.nodes_time
    joins = np.sort(tree.preorder())[num_tips:]
    is_derived = np.zeros(len(joins), dtype=bool)
    is_derived[joins.searchsorted([*clade[clade >= num_tips].tolist(), tree.parent(top)])] = True
    ancient = times[:num_tips].nonzero()[0].tolist()
    first, second = (tuple(sorted(times[tip] for tip in ancient if carries[tip] == side)) for side in (1, 0))
    return SplitTree(np.sort(times[joins[is_derived]]), np.sort(times[joins[~is_derived]]), (first, second))


def times_lines(splits: list[SplitTree]) -> Iterator[str]:
    # CLUES2 takes a first line without a comma for the ancient tips, so a singleton needs those lines too.
    if any(splits[0].ancient_ages) or len(splits[0].derived) == 1:
        yield from (_joined(ages, ";") for ages in splits[0].ancient_ages)
    for split in splits:
        yield _joined(split.derived.tolist(), ",")
        yield _joined(split.ancestral.tolist(), ",")


def _joined(times: Sequence[float], separator: str) -> str:
    return separator.join(["%.10g"] * len(times)) % tuple(times)
