"""Pair coalescence rates through time, and the population sizes that they imply."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import tskit

from argsample.analysis.haplotypes import Grouping, Haplotypes, Names, pairs_of
from argsample.analysis.over_draws import DEFAULT_INTERVAL, check_interval, describe, gather, ratio
from argsample.analysis.stretches import Stretch, stretches_of
from argsample.analysis.summaries.pair_survival import rates_from_tally, tally_pairs
from argsample.analysis.table import Table
from argsample.data import is_autosome
from argsample.errors import InputError
from argsample.runs.posterior import Posterior

DEFAULT_EPOCHS = 20
POOLED = "autosomes"


def coalescence_rates(
    posterior: Posterior,
    *,
    by: Grouping = "population",
    epochs: int | Sequence[float] = DEFAULT_EPOCHS,
    generation_time: float | None = None,
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
    interval: float = DEFAULT_INTERVAL,
) -> Table:
    """The rate per generation at which two lineages coalesce, within and between groups, in each epoch.

    `epochs` is their number, spread evenly in log time over the draws' coalescences, or their start times.
    With `generation_time`, times are in years. Autosomes are pooled; other contigs have rows of their own.
    Only callable bases count.
    """
    check_interval(interval)
    unit = 1.0 if generation_time is None else generation_time
    if not 0 < unit < np.inf:
        raise InputError(f"The generation time is {unit}. Give a positive number of years.")
    stretches = stretches_of(posterior, region)
    bounds = np.append(_epoch_starts(stretches[0].result.draws[0].load(), epochs, unit), np.inf)
    parts = []
    for label, pool in _pools(stretches).items():
        tallies: dict[tuple[str, str], np.ndarray] = {}
        num_draws = min(len(stretch.result) for stretch in pool)
        for stretch in pool:
            haplotypes = Haplotypes.of(stretch.result)
            groups = haplotypes.group(by, haplotypes.choose(samples, population))
            pairs = pairs_of(groups)
            tally = partial(tally_pairs, stretch=stretch, groups=groups, pairs=pairs, bounds=bounds / unit)
            for pair, found in zip(pairs, gather(stretch.result, tally).swapaxes(0, 1), strict=True):
                tallies[pair] = tallies.get(pair, 0) + found[:num_draws]
        parts += [
            Table.of(
                contigs=label,
                first=first,
                second=second,
                start_time=bounds[:-1],
                end_time=bounds[1:],
                **describe(rates_from_tally(found, bounds / unit), interval),
            )
            for (first, second), found in tallies.items()
        ]
    return Table.stack(parts)


def population_sizes(posterior: Posterior, **options: Any) -> Table:
    """Diploid N(t) = 1 / (2 x rate) within each group. Takes the options of `coalescence_rates`.

    The mean is harmonic, because a draw without a coalescence in an epoch has an infinite size there.
    """
    rates = coalescence_rates(posterior, **options)
    rates = rates.where(rates["first"] == rates["second"])
    if not len(rates):
        raise InputError("No group has two haplotypes. Widen the choice of samples or the groups.")
    rate_columns = {"mean": "mean", "median": "median", "lower": "upper", "upper": "lower"}
    return Table.of(
        contigs=rates["contigs"],
        population=rates["first"],
        start_time=rates["start_time"],
        end_time=rates["end_time"],
        **{name: ratio(0.5, rates[column]) for name, column in rate_columns.items()},
    )


def _pools(stretches: list[Stretch]) -> dict[str, list[Stretch]]:
    autosomes = [stretch for stretch in stretches if is_autosome(stretch.result.contig)]
    pooled = autosomes if len(autosomes) > 1 else []
    apart = {stretch.result.contig: [stretch] for stretch in stretches if stretch not in pooled}
    return ({POOLED: pooled} if pooled else {}) | apart


def _epoch_starts(ts: tskit.TreeSequence, epochs: int | Sequence[float], unit: float) -> np.ndarray:
    """In the user's unit of time. The first is 0, or by default the age of the youngest sample."""
    if isinstance(epochs, int | np.integer):
        if epochs < 1:
            raise InputError(f"The number of epochs is {epochs}. Give at least 1.")
        youngest, oldest = unit * np.quantile(ts.nodes_time[ts.num_samples :], [0.01, 0.97])
        first = unit * ts.nodes_time[: ts.num_samples].min()
        later = np.geomspace(youngest - first, oldest - first, epochs - 1)
        return first + np.union1d([0], [float(f"{time:.3g}") for time in later])
    starts = np.array(epochs, dtype=float)
    if not (np.isfinite(starts).all() and (starts >= 0).all() and (np.diff(starts) > 0).all()):
        raise InputError(
            f"The epochs start at {starts.tolist()}. Give finite times that rise from 0 or more."
        )
    return np.union1d([0], starts)
