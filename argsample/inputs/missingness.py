"""Each haplotype's share of uncalled bases: measured from intervals, or estimated from calls at records."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from argsample.data import Missingness, Steps
from argsample.inputs import intervals
from argsample.inputs.records import Coverage
from argsample.inputs.windows import record_windows, window_edges

RECORDS_PER_WINDOW = 32
SITES_PER_WINDOW = 8
LONG_INTERVAL = 200  # bases; shorter uncalled intervals are averaged over their window
MOST_CELLS = 1 << 25  # windows x haplotypes that the ends of intervals may add


def known_uncalled(coverage: Coverage, masks: list[np.ndarray]) -> Iterator[np.ndarray]:
    """For each haplotype in turn, the intervals in which it certainly has no call."""
    for mask, uncalled in zip(masks, coverage.columns(len(masks)), strict=True):
        if coverage.exhaustive:
            first, stop = intervals.runs(uncalled).T
            mask = intervals.union(mask, np.column_stack([coverage.left[first], coverage.right[stop - 1]]))
        yield mask


def measure(
    coverage: Coverage, masks: list[np.ndarray], callable_bases: Steps, sites: np.ndarray
) -> Missingness | None:
    """The exact shares of the bases that are known to be uncalled."""
    if not any(map(len, masks)) and not (coverage.exhaustive and coverage.uncalled.any()):
        return None
    span = callable_bases.edges[[0, -1]]
    # Distances count callable bases only.
    ruler = callable_bases.edges, callable_bases.cumulative(callable_bases.edges)

    def length(pairs: np.ndarray) -> np.ndarray:
        return np.diff(np.interp(pairs, *ruler), axis=1)[:, 0]

    long = np.concatenate([own[length(own) >= LONG_INTERVAL] for own in known_uncalled(coverage, masks)])
    long = long[np.argsort(-length(long), kind="stable")[: MOST_CELLS // (2 * len(masks))]]
    cuts = np.concatenate([long.ravel(), np.floor(sites[SITES_PER_WINDOW::SITES_PER_WINDOW]), span])
    edges = np.unique(np.clip(cuts, *span))
    marks = np.interp(edges, *ruler)
    width = np.diff(marks)
    share = np.zeros((len(width), len(masks)), dtype=np.float32)
    for haplotype, own in enumerate(known_uncalled(coverage, masks)):
        inside = intervals.union(np.interp(own, *ruler))
        if len(inside):
            called = np.diff(intervals.zero_inside(inside, marks[0], marks[-1]).cumulative(marks))
            share[:, haplotype] = 1 - np.divide(called, width, out=np.ones_like(width), where=width > 0)
    return Missingness(edges, share.clip(0, 1))


def _flags(coverage: Coverage, masks: list[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each haplotype, the records outside its mask, and those of them at which it has no call."""
    everywhere = np.ones(len(coverage.left), dtype=bool)
    for mask, uncalled in zip(masks, coverage.columns(len(masks)), strict=True):
        unmasked = ~intervals.contains(mask, coverage.left) if len(mask) else everywhere
        yield unmasked, unmasked & uncalled


def has_called_pair(coverage: Coverage, masks: list[np.ndarray]) -> np.ndarray:
    """Whether two haplotypes are called at each record, so that a variant could show."""
    called = np.zeros(len(coverage.left), dtype=np.int32)
    for unmasked, uncalled in _flags(coverage, masks):
        called += unmasked & ~uncalled
    return called >= 2


def estimate(coverage: Coverage, masks: list[np.ndarray], start: float, end: float) -> Missingness | None:
    """Takes the bases between records to be uncalled as often as the records near them are."""
    if not coverage.uncalled.any():
        return None
    columns = (uncalled for _, uncalled in _flags(coverage, masks))
    starts = record_windows(columns, len(coverage.left), RECORDS_PER_WINDOW)
    share = np.empty((len(starts), len(masks)), dtype=np.float32)
    for haplotype, flags in enumerate(_flags(coverage, masks)):
        unmasked, uncalled = (np.add.reduceat(each, starts, dtype=np.int32) for each in flags)
        share[:, haplotype] = uncalled / np.maximum(unmasked, 1)
    return Missingness(window_edges(coverage.left, starts, start, end), share)


def combine(*parts: Missingness | None) -> Missingness | None:
    """Uncalled for any of several independent reasons, with equal neighbouring windows joined."""
    present = [part for part in parts if part is not None and part.share.any()]
    if not present:
        return None
    edges = np.unique(np.concatenate([part.edges for part in present]))
    share = np.zeros((len(edges) - 1, present[0].share.shape[1]), dtype=np.float32)
    for part in present:
        share += (1 - share) * part.share[np.searchsorted(part.edges, edges[:-1], side="right") - 1]
    first = np.append(True, (share[1:] != share[:-1]).any(axis=1))
    return Missingness(np.append(edges[:-1][first], edges[-1]), share[first].clip(0, 1))
