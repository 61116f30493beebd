"""Chooses the time grid."""

from __future__ import annotations

import numpy as np

from argsample.data import Steps
from argsample.errors import InputError
from argsample.job.options import Options
from argsample.model.grid import MAX_LEVELS, Grid, cell_edges, spaced_times

# The less recombination there is, the more mutations date each node, and the finer the grid must be.
LEVELS_AT_EQUAL_RATES, FEWEST_LEVELS, MOST_LEVELS = 20, 16, 48
ASSUMED_RATIO = 0.1  # of recombination to mutation, where it is learned: most bases lie between hotspots
OLDEST_HAZARD = 10.0  # a pair's cumulative hazard at the top level
KNEE_HAZARD = 0.07  # over the square root of the sample size: where even spacing turns geometric
ANCIENT_KNEE_HAZARD = 0.15  # the same, at most, above an older sample
ABRUPT = 2  # a factor on the width of cells
FURTHEST_BEND = 0.45  # of a slab


def choose_grid(options: Options, sizes: Steps, ages: np.ndarray, ratio: float | None) -> Grid:
    """`ratio` is that of the recombination rate to the mutation rate at a typical base, if it is known."""
    if options.times is not None:
        times = np.array([0, *(time for time in options.times if time != 0)], float)
        _check_reach(times[-1], ages)
    else:
        levels = options.levels or _levels(ASSUMED_RATIO if ratio is None else ratio)
        oldest = options.oldest_time or _time_after(sizes, ages.max(), OLDEST_HAZARD)
        _check_reach(oldest, ages)
        if options.spacing is not None:
            times = spaced_times(np.arange(levels + 1) / levels, oldest, 1 / options.spacing)
        else:
            times = _with_edges_at(ages[ages > 0], _times(sizes, ages, oldest, levels, not options.levels))
    return Grid.under(sizes, times, ages)


def _check_reach(end: float, ages: np.ndarray) -> None:
    if ages.max() >= end:
        raise InputError(
            f"A sample is {ages.max():,.0f} generations old, and the grid ends at {end:,.0f}. "
            "Give an older --oldest-time or --times."
        )


def _times(sizes: Steps, ages: np.ndarray, oldest: float, levels: int, may_add: bool) -> np.ndarray:
    """Even and then geometric from the youngest sample, and anew from older ones where cells are wide."""
    starts = np.array(sorted(set(ages.tolist())))
    knee = _time_after(sizes, starts[0], KNEE_HAZARD / np.sqrt(len(ages))) - starts[0]
    starts = np.append(0, starts) if 0 < starts[0] < knee else starts
    knees = np.minimum(
        starts - starts[0] + knee, np.maximum(2 * ANCIENT_KNEE_HAZARD * sizes.at(starts), knee)
    )
    spans = np.diff(starts, append=oldest)
    reach = np.append(0, np.cumsum(np.log1p(spans / knees)))  # in log time
    if may_add:
        levels = min(4 * round(levels * reach[-1] / np.log1p(spans[-1] / knee) / 4), MAX_LEVELS)
    # Where cells narrow abruptly, a level must lie just beneath the age, to put a cell's edge there.
    narrowing = np.append(np.inf if starts[0] else 0, (spans + knees)[:-1] / knees[1:])
    abrupt = np.sort(np.argsort(-narrowing, kind="stable")[: min((narrowing > ABRUPT).sum(), levels // 6)])
    steps = _steps(reach[sorted({0, *abrupt.tolist(), len(starts)})], levels - len(abrupt))
    piece = reach[1:-1].searchsorted(steps, "right")
    times = np.append(0, starts[piece] + knees[piece] * np.expm1(steps - reach[piece]))
    above, edges = times.searchsorted(starts[abrupt]), starts[abrupt]
    return np.insert(times, above, edges - np.minimum(times[above] - edges, (edges - times[above - 1]) / 2))


def _steps(bounds: np.ndarray, count: int) -> np.ndarray:
    """Evenly spaced between each two bounds, and half a step from them. The last is at the last bound."""
    shares = (bounds - bounds[0]) / (bounds[-1] - bounds[0])
    counts = 1 + np.diff(np.round(shares * (count - len(bounds) + 1))).astype(int)
    widths = counts - 0.5 * (np.arange(len(counts)) == len(counts) - 1)
    pieces = zip(bounds[:-1], np.diff(bounds), counts, widths, strict=True)
    return np.concatenate([low + span * ((np.arange(n) + 0.5) / width) for low, span, n, width in pieces])


def _levels(ratio: float) -> int:
    return int(
        np.clip(4 * round(LEVELS_AT_EQUAL_RATES / 4 / max(ratio, 1e-6) ** 0.2), FEWEST_LEVELS, MOST_LEVELS)
    )


def _time_after(sizes: Steps, start: float, hazard: float) -> float:
    """When a pair that starts at `start` has had a given hazard of coalescence."""
    hazards = Steps(sizes.edges, 0.5 / sizes.values).over(start, start + 2 * hazard * sizes.values.max())
    return float(np.interp(hazard, hazards.cumulative(hazards.edges), hazards.edges))


def _with_edges_at(ages: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Bend the grid so that a cell begins at each age, or amid ages that are close together."""
    edges = cell_edges(times)[1:]
    ages = ages[(times[1] < ages) & (ages < times[-1])]
    nearest = times.searchsorted(ages, "right") - 2
    shifts = np.zeros(len(times) - 1)
    for edge in set(nearest.tolist()):
        # A neighbouring edge's claim on a shared level counts for half, which keeps the levels apart.
        shift = np.log(np.median(ages[nearest == edge]) / edges[edge])
        for level, neighbour in ((edge, edge - 1), (edge + 1, edge + 1)):
            shifts[level] += shift / (2 if neighbour in nearest else 1)
    shifts[-1] = 0
    room = FURTHEST_BEND * np.diff(times, append=2 * times[-1] - times[-2])
    return np.append(0.0, times[1:] + (times[1:] * np.expm1(shifts)).clip(-room[:-1], room[1:]))
