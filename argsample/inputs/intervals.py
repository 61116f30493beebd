"""Sets of half-open intervals: float64 [intervals, 2], sorted and apart from one another."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from argsample.data import Steps

EMPTY = np.empty((0, 2))


def union(*sets: ArrayLike) -> np.ndarray:
    """The arguments may be unsorted, and may overlap."""
    pairs = np.concatenate([np.asarray(each, dtype=float).reshape(-1, 2) for each in sets])
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    if not len(pairs):
        return EMPTY
    pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
    reach = np.maximum.accumulate(pairs[:, 1])
    apart = pairs[1:, 0] > reach[:-1]
    return np.column_stack([pairs[np.append(True, apart), 0], reach[np.append(apart, True)]])


def complement(intervals: np.ndarray) -> np.ndarray:
    return union(np.concatenate([[-np.inf], intervals.ravel(), [np.inf]]))


def contains(intervals: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.searchsorted(intervals.ravel(), x, side="right") % 2 == 1


def intersection(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return complement(union(complement(first), complement(second)))


def in_all_but_one(sets: Iterable[np.ndarray]) -> np.ndarray:
    """What at most one of the sets leaves uncovered."""
    in_all = in_nearly_all = complement(EMPTY)
    for each in sets:
        in_nearly_all = union(in_all, intersection(in_nearly_all, each))
        in_all = intersection(in_all, each)
        if not len(in_nearly_all):
            break
    return in_nearly_all


def runs(flags: np.ndarray) -> np.ndarray:
    """The index ranges, int [runs, 2], over which `flags` is true."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def zero_inside(intervals: np.ndarray, start: float, end: float) -> Steps:
    """0 on the intervals and 1 elsewhere, over [start, end)."""
    edges = np.union1d([start, end], np.clip(intervals.ravel(), start, end))
    return Steps(edges, 1.0 - contains(intervals, edges[:-1]))
