"""Local shares of flagged records, in windows wide enough that the shares are not noise."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from argsample.data import Steps
from argsample.inputs import intervals

CHANCE_RUNS = 0.01  # the expected number of runs that pass for long by chance
SHORTEST_RUN = 5
SNPS_PER_WINDOW = 100


def record_windows(columns: Iterable[np.ndarray], num_records: int, size: int) -> np.ndarray:
    """The index of each window's first record. A long run of flags in any column gets its own windows."""
    cuts = [np.array([0, num_records])]
    for flags in columns:
        if 0 < (share := flags.mean()) < 1:
            runs = intervals.runs(flags)
            shortest = max(SHORTEST_RUN, np.log(CHANCE_RUNS / num_records) / np.log(share))
            cuts.append(runs[runs[:, 1] - runs[:, 0] >= shortest].ravel())
    ends = np.unique(np.concatenate(cuts))
    pieces = np.append(0, np.cumsum(np.maximum(1, np.diff(ends) // size)))
    return np.rint(np.interp(np.arange(pieces[-1]), pieces, ends)).astype(np.intp)


def window_edges(positions: np.ndarray, starts: np.ndarray, start: float, end: float) -> np.ndarray:
    """Edges half-way between the records of neighbouring windows, at whole bases where there is room."""
    before, after = positions[starts[1:] - 1], positions[starts[1:]]
    middle = (before + after) / 2
    return np.concatenate([[start], np.where(np.ceil(middle) <= after, np.ceil(middle), middle), [end]])


def kept_share(kept: np.ndarray, lost: np.ndarray, start: float, end: float) -> Steps:
    """The local share of positions that were kept, which is positive at each of them. None is also lost."""
    if not len(lost):
        return Steps.constant(1.0, start, end)
    positions = np.union1d(kept, lost)
    is_lost = np.isin(positions, lost)
    starts = record_windows([is_lost], len(positions), SNPS_PER_WINDOW)
    share = np.add.reduceat(~is_lost, starts, dtype=float) / np.diff(starts, append=len(positions))
    return Steps(window_edges(positions, starts, start, end), share)
