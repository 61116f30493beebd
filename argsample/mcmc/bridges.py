"""Events that turn one given tree into another: for joining blocks, and for starting from a tree sequence.

A tree is held as labels [level, sample], which are equal for samples that share an ancestor at the level.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from argsample.kernels.splice import split
from argsample.model.arg import ARG, EVENT
from argsample.model.model import Model

if TYPE_CHECKING:
    import tskit


def join_blocks(model: Model, blocks: Sequence[ARG]) -> ARG:
    """Blocks that were built apart, as one ARG."""
    pieces = []
    for left, right in pairwise(blocks):
        last = split(model, left, [left.end])[1]
        events = _bridge(_labels(last, model.grid.top), _labels(right, model.grid.top), left.end)
        earliest = left.events["position"][-1] if len(left.events) else left.start
        events["position"] = np.maximum(events["position"], earliest)
        pieces += [left, ARG(left.end, left.end, last.parents, last.levels, events)]
    return ARG.joined([*pieces, blocks[-1]])


def from_tree_sequence(model: Model, ts: tskit.TreeSequence) -> ARG:
    """Each node goes to the level whose cell holds it. Roots that never meet do so at the top."""
    top = model.grid.top
    levels = np.append(model.grid.edges.searchsorted(ts.nodes_time).clip(1, top), top + 1)
    first = labels = None
    events = [np.empty(0, EVENT)]
    for tree in ts.trees():
        left, right = np.ceil(tree.interval).clip(model.start, model.end)
        if left == right or not tree.num_edges:
            continue
        wanted = _rounded(tree.parent_array[:-1], levels, ts.samples(), model.bottoms, top)
        if labels is None:
            first, labels = wanted, wanted.copy()
        else:
            events.append(_bridge(labels, wanted, left))
    assert first is not None
    return ARG(model.start, model.end, *_columns(first), np.concatenate(events))


def _rounded(
    parents: np.ndarray, levels: np.ndarray, samples: np.ndarray, bottoms: np.ndarray, top: int
) -> np.ndarray:
    labels = np.zeros((top + 1, len(samples)), np.int64)
    nodes = samples.copy()
    for level in range(top):
        while (rising := levels[parents[nodes]] <= level).any():
            nodes[rising] = parents[nodes[rising]]
        labels[level] = np.where(bottoms < level, nodes, -1 - samples)
    return _by_first_sample(labels)


def _by_first_sample(labels: np.ndarray) -> np.ndarray:
    """Label each node by the lowest sample beneath it, so that equal trees have equal labels."""
    levels, samples = labels.shape
    keys = (labels - labels.min()) * levels + np.arange(levels)[:, None]
    _, first, inverse = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    return (first % samples)[inverse].reshape(labels.shape)


def _labels(arg: ARG, top: int) -> np.ndarray:
    """Of the first tree."""
    parents, levels = np.append(arg.parents, 0), np.append(arg.levels, top + 1)
    labels = np.tile(np.arange(len(arg.parents)), (top + 1, 1))
    for level in range(1, top + 1):
        beneath = labels[level - 1]
        labels[level] = np.where(levels[beneath] == level, parents[beneath], beneath)
    return _by_first_sample(labels)


def _columns(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The parents and levels of an ARG's first tree."""
    top, samples = len(labels) - 1, np.arange(labels.shape[1])
    levels = np.minimum((labels == samples).sum(axis=0), top)
    parents = np.where(levels == top, len(samples), labels[levels, samples])
    return parents.astype(np.int32), levels.astype(np.int32)


def _bridge(labels: np.ndarray, wanted: np.ndarray, position: float) -> np.ndarray:
    """Change `labels` into `wanted`, lowest level first, by events in the base before `position`."""
    top, samples = len(labels) - 1, labels.shape[1]
    events = []
    while len(wrong := np.argwhere(labels != wanted)):
        slab, sample = wrong[0]
        # The sample's lineage and another are together but should part, or are apart but should meet.
        parting = wanted[slab, labels[slab, sample]] != wanted[slab, sample]
        other = labels[slab, sample] if parting else wanted[slab, sample]
        if _misfit(labels, wanted, slab, other) > _misfit(labels, wanted, slab, sample) and (
            np.count_nonzero(labels[slab] == labels[slab, other])
            - np.count_nonzero(labels[slab - 1] == other)
        ) == (np.count_nonzero(labels[slab - 1] == sample) if parting else 0):
            sample, other = other, sample
        moving = labels[slab - 1] == labels[slab - 1, sample]
        level, target = slab, other
        if parting:
            company = (wanted[slab:] == wanted[slab:, sample, None]) & ~moving
            # A companion that is stuck in an earlier sample's node would lead the lineage astray again.
            company[0] &= (labels[slab] > max(sample, other)) | (labels[slab] == wanted[slab, sample])
            level = slab + company.any(axis=1).argmax()
            target = company[level - slab].argmax()
        events.append((0, sample, samples if level == top else target, slab, level))
        labels[slab:level, moving] = -1
        labels[level:, moving] = labels[level:, target, None]
        labels[:] = _by_first_sample(labels)
    result = np.array(events, EVENT)
    result["position"] = position - 0.5 + 0.5 * np.arange(len(result)) / max(len(result), 1)
    return result


def _misfit(labels: np.ndarray, wanted: np.ndarray, slab: int, sample: int) -> int:
    """How unlike its wanted path a sample's path is, from a slab up."""
    now, then = labels[slab:], wanted[slab:]
    return int(np.count_nonzero((now == now[:, sample, None]) != (then == then[:, sample, None])))
