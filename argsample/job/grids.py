"""Chooses the time grid."""

from __future__ import annotations

import numpy as np

from argsample.data import Steps
from argsample.errors import InputError
from argsample.job.options import Options
from argsample.model.grid import Grid, cell_edges, spaced_times

# The less recombination there is, the more mutations date each node, and the finer the grid must be.
LEVELS_AT_EQUAL_RATES, FEWEST_LEVELS, MOST_LEVELS = 20, 16, 48
ASSUMED_RATIO = 0.1  # of recombination to mutation, where it is learned: most bases lie between hotspots
OLDEST_HAZARD = 10.0  # a pair's cumulative hazard at the top level
KNEE_HAZARD = 0.07  # over the square root of the sample size: where even spacing turns geometric


def choose_grid(options: Options, sizes: Steps, ages: np.ndarray, ratio: float | None) -> Grid:
    """`ratio` is that of the recombination rate to the mutation rate at a typical base, if it is known."""
    if options.times is not None:
        times = np.array([0, *(time for time in options.times if time != 0)], float)
    else:
        levels = options.levels or _levels(ASSUMED_RATIO if ratio is None else ratio)
        oldest = options.oldest_time or _time_after(sizes, ages.max(), OLDEST_HAZARD)
        if options.spacing is not None:
            times = spaced_times(np.arange(levels + 1) / levels, oldest, 1 / options.spacing)
        else:
            # The first cell starts at 0, so its level lies half a step up.
            knee = _time_after(sizes, 0, KNEE_HAZARD / np.sqrt(len(ages)))
            steps = np.maximum(np.arange(levels + 1) - 0.5, 0) / (levels - 0.5)
            times = _with_edges_at(ages[ages > 0], spaced_times(steps, oldest, knee))
    if ages.max() >= times[-1]:
        raise InputError(
            f"A sample is {ages.max():,.0f} generations old, and the grid ends at {times[-1]:,.0f}. "
            "Give an older --oldest-time or --times."
        )
    return Grid.under(sizes, times)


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
    return np.append(0.0, times[1:] * np.exp(shifts))
