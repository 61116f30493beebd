"""Finding the prune-and-regraft moves between neighbouring trees, which a tree sequence does not record."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import tskit

NONE = tskit.NULL
Merge = tuple[float, int, int]  # a coalescence: its time, and the least tip of each side, in order


@dataclass(frozen=True)
class Move:
    """The branch above `pruned` is cut at `cut_time` and joins the branch above `onto` at `join_time`."""

    pruned: int
    cut_time: float
    onto: int
    join_time: float


class LabelledTree:
    """A binary tree on the labels 0..2n-2, tips first. A move reuses the label of the node it removes."""

    def __init__(self, parents: list[int], times: list[float]) -> None:
        self.parents, self.times = parents, times
        self.num_tips = (len(times) + 1) // 2
        self.joins = sorted(range(self.num_tips, len(times)), key=times.__getitem__)  # the root is last
        self.children: list[list[int]] = [[] for _ in times]
        for node, parent in enumerate(parents):
            if parent != NONE:
                self.children[parent].append(node)
        least_tip = list(range(len(times)))
        self.merges: dict[Merge, int] = {}  # the same keys for the same tree, however it is labelled
        for node in self.joins:
            left, right = self.children[node]
            low, high = least_tip[left], least_tip[right]
            if high < low:
                low, high = high, low
            least_tip[node] = low
            self.merges[times[node], low, high] = node

    @classmethod
    def of(cls, tree: tskit.Tree) -> LabelledTree:
        nodes = np.sort(tree.preorder())  # samples have the lowest ids
        parents = tree.parent_array[nodes]
        labels = np.where(parents == NONE, NONE, np.searchsorted(nodes, parents))
        return cls(labels.tolist(), tree.tree_sequence.nodes_time[nodes].tolist())

    def sibling(self, node: int) -> int:
        return sum(self.children[self.parents[node]]) - node

    def lineage(self, node: int, time: float) -> int:
        """The node's last ancestor that is younger than `time`, or the node itself."""
        while (parent := self.parents[node]) != NONE and self.times[parent] < time:
            node = parent
        return node

    def regraft(self, pruned: int, toward: int, time: float) -> tuple[Move, LabelledTree]:
        """Moves a subtree so that it meets the lineage of the node `toward` at `time`."""
        parents, times = self.parents.copy(), self.times.copy()
        reused, sibling = parents[pruned], self.sibling(pruned)
        named = self.lineage(toward, time)
        onto = sibling if named == reused else named
        parents[sibling] = parents[reused]
        parents[reused], parents[onto] = parents[onto], reused
        cut_time = (times[pruned] + min(times[reused], time)) / 2
        times[reused] = time
        return Move(pruned, cut_time, named, time), LabelledTree(parents, times)


def moves_between(tree: LabelledTree, target: LabelledTree) -> Iterator[tuple[Move, LabelledTree]]:
    """Moves that lead to the target, each with the tree after it. One move, whenever one is enough.

    Each move repairs the youngest disagreement, and leaves all that is younger as it is.
    """
    while tree.merges.keys() != target.merges.keys():
        options = _repairs(tree, target)
        best = next(options)
        if best[1].merges.keys() != target.merges.keys():
            best = max(
                [best, *options], key=lambda option: len(option[1].merges.keys() & target.merges.keys())
            )
        yield best
        tree = best[1]


def _repairs(tree: LabelledTree, target: LabelledTree) -> Iterator[tuple[Move, LabelledTree]]:
    unwanted = min(tree.merges.keys() - target.merges.keys())
    time, low, high = min(target.merges.keys() - tree.merges.keys())
    if time <= unwanted[0]:  # the target joins two lineages that are still apart here
        for tip, other in ((low, high), (high, low)):
            if time not in _ancestor_times(tree, other):
                yield tree.regraft(tree.lineage(tip, time), other, time)
        return
    time, low, high = unwanted  # two lineages join here that the target keeps apart for longer
    for tip, other in ((low, high), (high, low)):
        there = target.lineage(tip, np.nextafter(time, np.inf))
        partner, wanted = target.sibling(there), target.times[target.parents[there]]
        while target.children[partner]:
            partner = target.children[partner][0]
        if wanted not in _ancestor_times(tree, partner):
            yield tree.regraft(tree.lineage(tip, time), partner, wanted)
        else:  # that would make a branch of length zero, so wait above both roots for a later move
            yield tree.regraft(tree.lineage(tip, time), other, max(*tree.times, *target.times) + 1)


def _ancestor_times(tree: LabelledTree, node: int) -> Iterator[float]:
    while (node := tree.parents[node]) != NONE:
        yield tree.times[node]
