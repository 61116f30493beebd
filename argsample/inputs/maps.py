"""Recombination and mutation maps, as rates per base per generation over one data set."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import numpy as np

from argsample.data import Dataset, Steps
from argsample.errors import InputError
from argsample.inputs.files import FilePath
from argsample.inputs.map_files import read_map_file

if TYPE_CHECKING:
    from tskit import RateMap

HIGHEST_RATE = 1e-3


def read_recombination_map(source: FilePath | RateMap, dataset: Dataset) -> Steps:
    """From a genetic map, a table of intervals with rates, or a RateMap. Gaps take the map's mean."""
    return _read_map(source, dataset, genetic_map_allowed=True)


def read_mutation_map(source: FilePath | RateMap, dataset: Dataset) -> Steps:
    """From a table of intervals with rates, or a RateMap. Gaps take the map's mean."""
    rates = _read_map(source, dataset, genetic_map_allowed=False)
    if not rates.values.any():
        raise InputError(
            f"{_name(source)} gives a mutation rate of zero all over contig {dataset.contig}, "
            f"{dataset.start:,}-{dataset.end - 1:,}. Give positive rates: they set the time scale."
        )
    return rates


def _name(source: FilePath | RateMap) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else "The RateMap"


def _read_map(source: FilePath | RateMap, dataset: Dataset, genetic_map_allowed: bool) -> Steps:
    if isinstance(source, str | os.PathLike):
        edges, rates = read_map_file(source, dataset.contig, genetic_map_allowed)
    elif hasattr(source, "position") and hasattr(source, "rate"):
        edges, rates = np.array(source.position, dtype=float), np.array(source.rate, dtype=float)
    else:
        raise InputError(f"A {type(source).__name__} is not a rate map. Give a path or a RateMap.")
    left, right, known = edges[:-1], edges[1:], ~np.isnan(rates)
    for step in np.flatnonzero((rates < 0) | (rates > HIGHEST_RATE))[:1]:
        raise InputError(
            f"{_name(source)}: the rate from position {left[step]:,.0f} is {rates[step]:g} per base per "
            f"generation. It must lie between 0 and {HIGHEST_RATE:g}; 1 cM/Mb is 1e-8."
        )
    if not (known & (left < dataset.end) & (right > dataset.start)).any():
        raise InputError(
            f"{_name(source)} has no rate on contig {dataset.contig}, {dataset.start:,}-{dataset.end - 1:,}; "
            f"it runs from {edges[0]:,.0f} to {edges[-1]:,.0f}. Use a map of this region and assembly."
        )
    mean = np.average(rates[known], weights=(right - left)[known])
    padded = Steps(
        np.concatenate([[edges[0] - 1], edges, [edges[-1] + 1]]),
        np.concatenate([[mean], np.where(known, rates, mean), [mean]]),
    )
    return padded.over(dataset.start, dataset.end)
