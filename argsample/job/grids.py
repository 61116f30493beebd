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
FURTHEST_BEND = 0.45  # of a slab
EMPTY_LEVELS = 2  # beneath the youngest sample, if it is ancient: they put a cell's edge at its age


def choose_grid(options: Options, sizes: Steps, ages: np.ndarray, ratio: float | None) -> Grid:
    """`ratio` is that of the recombination rate to the mutation rate at a typical base, if it is known."""
    if options.times is not None:
        times = np.array([0, *(time for time in options.times if time != 0)], float)
    else:
        levels = options.levels or _levels(ASSUMED_RATIO if ratio is None else ratio)
        oldest = options.oldest_time or _time_after(sizes, ages.max(), OLDEST_HAZARD)
        if options.spacing is not None or oldest <= ages.max():
            times = spaced_times(np.arange(levels + 1) / levels, oldest, 1 / (options.spacing or 1))
        else:
            times = _with_edges_at(ages[ages > 0], _times(sizes, ages, oldest, levels, not options.levels))
    if ages.max() >= times[-1]:
        raise InputError(
            f"A sample is {ages.max():,.0f} generations old, and the grid ends at {times[-1]:,.0f}. "
            "Give an older --oldest-time or --times."
        )
    return Grid.under(sizes, times, ages.min(), ages.max())


def _times(sizes: Steps, ages: np.ndarray, oldest: float, levels: int, may_add: bool) -> np.ndarray:
    """Even and then geometric from the youngest sample, and anew from older ones where cells are wide."""
    knee = _time_after(sizes, ages.min(), KNEE_HAZARD / np.sqrt(len(ages))) - ages.min()
    youngest = ages.min() if ages.min() > knee and levels > 2 * EMPTY_LEVELS else 0.0
    starts = np.array(sorted({youngest, *ages.tolist()}))
    knees = np.minimum(starts - youngest + knee, np.maximum(2 * ANCIENT_KNEE_HAZARD * sizes.at(starts), knee))
    reach = np.append(0, np.cumsum(np.log1p(np.diff(starts, append=oldest) / knees)))  # in log time
    if may_add:
        more = reach[-1] / np.log1p((oldest - starts[-1]) / knee)
        levels = min(4 * round(levels * more / 4), MAX_LEVELS)
    levels -= EMPTY_LEVELS * bool(youngest)
    # The first cell starts with the samples, so its level lies half a step up.
    steps = reach[-1] * ((np.arange(levels) + 0.5) / (levels - 0.5))
    piece = reach[1:-1].searchsorted(steps, "right")
    times = starts[piece] + knees[piece] * np.expm1(steps - reach[piece])
    beneath = youngest - min(times[0] - youngest, youngest / 4) * np.array([3, 1]) if youngest else []
    return np.concatenate([[0], beneath, times])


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
