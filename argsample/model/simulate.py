"""Draws from the model itself, in plain Python. It uses no kernel, so it can be used to judge them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from argsample.data import Steps
from argsample.model.arg import ARG, EVENT
from argsample.model.grid import Grid
from argsample.model.sites import CERTAIN, Sites


class Branch(NamedTuple):
    clade: int
    lower: float  # generations
    upper: float

    @property
    def length(self) -> float:
        return self.upper - self.lower


class Tree(NamedTuple):
    """A partition of the samples at each level. A clade is an integer with a bit for each of its samples."""

    levels: tuple[tuple[int, ...], ...]
    waiting: tuple[int, ...]  # at each level: the samples that are too old to have entered it

    @classmethod
    def empty(cls, grid: Grid, ages: np.ndarray) -> Tree:
        waiting = (sum(1 << i for i in np.flatnonzero(ages >= time).tolist()) for time in grid.times)
        return cls(((),) * grid.top + ((0,),), tuple(waiting))

    def entering(self, level: int) -> list[int]:
        return [clade for clade in self.levels[level - 1] if not clade & self.waiting[level]]

    def nodes(self, level: int) -> list[int]:
        return [clade for clade in self.levels[level] if not clade & self.waiting[level]]

    def above(self, sample: int, level: int) -> int:
        """The clade that holds a sample at a level. Only the top node is above a number past the samples."""
        return next((clade for clade in self.levels[level] if clade >> sample & 1), self.levels[-1][0])

    def moved(self, clade: int, slab: int, level: int, target: int) -> Tree:
        """After a clade has left its path in a slab, and has joined the node `target` at a level."""
        top, levels = len(self.levels) - 1, list(self.levels)
        for k in range(slab, top + 1):
            parts = [
                part | clade if k >= level and (part & target or k == top) else part & ~clade
                for part in levels[k]
            ]
            levels[k] = tuple(sorted(filter(None, [*parts, clade] if k < level else parts)))
        return Tree(tuple(levels), self.waiting)

    def after(self, lineage: int, target: int, slab: int, level: int) -> Tree:
        """After an event, whose nodes are named by samples."""
        return self.moved(self.above(lineage, slab - 1), slab, level, self.above(target, level))

    def branches(self, times: Sequence[float], ages: Sequence[float]) -> list[Branch]:
        lower = {1 << sample: age for sample, age in enumerate(ages)}
        branches = []
        for time, clades in zip(times[1:], self.levels[1:], strict=True):
            branches += [Branch(clade, lower[clade], time) for clade in sorted(lower.keys() - clades)]
            lower = {clade: lower.get(clade, time) for clade in clades}
        return branches


def first_tree(arg: ARG, grid: Grid, ages: np.ndarray) -> Tree:
    tree = Tree.empty(grid, ages)
    for sample in np.argsort(-arg.levels).tolist():
        level = int(arg.levels[sample])
        tree = tree.moved(1 << sample, 0, level, tree.above(int(arg.parents[sample]), level))
    return tree


def local_trees(arg: ARG, grid: Grid, ages: np.ndarray) -> Iterator[tuple[float, float, Tree]]:
    """Each tree, with the stretch [left, right) that it covers."""
    left, tree = arg.start, first_tree(arg, grid, ages)
    for position, *event in arg.events.tolist():
        yield left, position, tree
        left, tree = position, tree.after(*event)
    yield left, arg.end, tree


def simulate_arg(grid: Grid, recombination: Steps, ages: np.ndarray, rng: np.random.Generator) -> ARG:
    """From the prior, over the span of `recombination`, for samples of the given ages."""
    samples, times, edges = len(ages), grid.times.tolist(), recombination.edges
    tree, births, events = Tree.empty(grid, ages), [], []

    def name(level: int, target: int) -> int:
        return samples if level == grid.top else _lowest_sample(target)

    for sample, slab in enumerate(grid.times.searchsorted(ages, "right").tolist()):
        level, target = _rise(tree, grid, slab, rng)
        births.append((name(level, target), level))
        tree = tree.moved(1 << sample, 0, level, target)
    reached, cumulative = 0.0, recombination.cumulative(edges)
    while True:
        branches = tree.branches(times, ages.tolist())
        reached += rng.exponential() / sum(branch.length for branch in branches)
        if reached >= cumulative[-1]:
            break
        clade, time = _random_point(branches, rng)
        slab = int(grid.times.searchsorted(time, "right"))
        level, target = _rise(tree, grid, slab, rng)
        position = np.interp(reached, cumulative, edges)
        events.append((position, _lowest_sample(clade), name(level, target), slab, level))
        tree = tree.moved(clade, slab, level, target)
    parents, levels = np.array(births, np.int32).T.copy()
    return ARG(float(edges[0]), float(edges[-1]), parents, levels, np.array(events, EVENT))


def simulate_sites(
    arg: ARG, grid: Grid, mutation: Steps, ages: np.ndarray, rng: np.random.Generator
) -> Sites:
    """One mutation at each site, which is the model's law while a base's chance to mutate is small."""
    cumulative, found = mutation.cumulative(mutation.edges), {}
    for left, right, tree in local_trees(arg, grid, ages):
        branches = tree.branches(grid.times.tolist(), ages.tolist())
        low, high = np.interp([left, right], mutation.edges, cumulative)
        for _ in range(rng.poisson((high - low) * sum(branch.length for branch in branches))):
            position = np.floor(np.interp(rng.uniform(low, high), cumulative, mutation.edges))
            clade, root_allele = _random_point(branches, rng)[0], rng.random() < 0.5
            found[position] = [(clade >> sample & 1) ^ root_allele for sample in range(len(ages))]
    positions = np.array(sorted(found), float)
    alleles = np.array([found[position] for position in positions], np.int8).reshape(-1, len(ages))
    calls, variants = (2 * alleles - 1) * CERTAIN, np.arange(len(found), dtype=np.int32)
    return Sites(positions, calls, mutation.at(positions) / 3, np.ones(len(found)), variants)


def _rise(tree: Tree, grid: Grid, slab: int, rng: np.random.Generator) -> tuple[int, int]:
    """The level and the node at which one more lineage joins."""
    for level in range(slab, grid.top):
        entering, nodes, tanh = tree.entering(level), tree.nodes(level), grid.tanh[level]
        m, b = len(entering), len(nodes)
        join = (tanh**2 * (m - b) + 3 * tanh) / (tanh**2 * (m**2 - 1) + 3 * tanh * m + 3)
        if rng.random() < (m + b) * join:
            met = (entering + nodes)[int(rng.random() * (m + b))]  # a node counts once more for each child
            return level, tree.above(_lowest_sample(met), level)
    return grid.top, tree.levels[-1][0]


def _random_point(branches: list[Branch], rng: np.random.Generator) -> tuple[int, float]:
    ends = list(accumulate(branch.length for branch in branches))
    point = rng.random() * ends[-1]
    branch, end = next(pair for pair in zip(branches, ends, strict=True) if point < pair[1])
    return branch.clade, branch.upper - (end - point)


def _lowest_sample(clade: int) -> int:
    return (clade & -clade).bit_length() - 1
