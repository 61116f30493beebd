"""Sets of half-open intervals: float64 [intervals, 2], sorted and apart from one another."""

from __future__ import annotations

from collections.abc import Sequence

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


def shared_by(sets: Sequence[np.ndarray], least: int) -> np.ndarray:
    """What at least `least` of the sets cover."""
    if sum(len(each) > 0 for each in sets) < least:
        return EMPTY
    ends = np.concatenate(sets).ravel()
    order = np.argsort(ends, kind="stable")
    deep = np.flatnonzero(np.cumsum(1 - 2 * (order % 2)) >= least)
    return union(np.column_stack([ends[order[deep]], ends[order[deep + 1]]]))


def runs(flags: np.ndarray) -> np.ndarray:
    """The index ranges, int [runs, 2], over which `flags` is true."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def zero_inside(intervals: np.ndarray, start: float, end: float) -> Steps:
    """0 on the intervals and 1 elsewhere, over [start, end)."""
    edges = np.union1d([start, end], np.clip(intervals.ravel(), start, end))
    return Steps(edges, 1.0 - contains(intervals, edges[:-1]))
