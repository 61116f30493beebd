"""The history of one population's size."""

from __future__ import annotations

import math
import os
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from argsample.data import Steps
from argsample.errors import InputError
from argsample.inputs.files import FilePath, read_lines
from argsample.inputs.tables import find_column, read_numeric_rows
from argsample.inputs.wording import listing

if TYPE_CHECKING:
    import demes
    import msprime

LAYOUT = "rows of time (generations) and diploid size, or a demes file ending in .yaml"
GROWTH_STEP = 0.02  # the change of log size over each step into which growth is cut


def read_demography(source: FilePath | demes.Graph | msprime.Demography) -> Steps:
    """Diploid size against generations before the present. The last size continues for ever."""
    if isinstance(source, str | os.PathLike) and not str(source).lower().endswith((".yaml", ".yml", ".json")):
        sizes = _from_table(source)
    else:
        name = str(source) if isinstance(source, str | os.PathLike) else "The demography"
        sizes = _from_graph(as_graph(source, name), name)
    times = list(sizes)
    return Steps(np.array([*times, 2 * times[-1] + 1], dtype=float), np.array([*sizes.values()], dtype=float))


def _from_table(path: FilePath) -> dict[float, float]:
    """Each size holds from its time back to the next row's."""
    sizes: dict[float, float] = {}
    previous = 0.0
    header, rows = read_numeric_rows(path, LAYOUT)
    time_column, size_column = find_column(header, "time|gen"), find_column(header, r".*size|ne?\b")
    if time_column is None or size_column is None:
        time_column, size_column, population_column = 0, 1, 2
    else:
        population_column = find_column(header, "(pop|population|deme)$") or len(header)
    if find_column(header[time_column : time_column + 1], r".*(year|\byrs?\b|\bkya?\b)") is not None:
        raise InputError(
            f"{path} gives its times in years. Divide them by the generation time: give {LAYOUT}."
        )
    for row in rows:
        time, size = row.number(time_column, "the time"), row.number(size_column, "the size")
        if row.fields[population_column : population_column + 1] not in ([], ["0"]):
            raise row.error(f"the row is for a population other than 0. Give one population's {LAYOUT}.")
        if time < previous or (time > 0 and not sizes):
            raise row.error("times must start at 0 and rise. Each size holds from its time backwards.")
        if not 1e-6 <= size <= 1e12:
            raise row.error(f"the size is {size:g}. Give a positive number of diploids, 1e-6 to 1e12.")
        sizes[time], previous = size, time
    return sizes


def as_graph(source: FilePath | demes.Graph | msprime.Demography, name: str) -> demes.Graph:
    import demes

    if isinstance(source, demes.Graph):
        return source
    if not (isinstance(source, str | os.PathLike) or hasattr(source, "to_demes")):
        raise InputError(
            f"{name} is of type {type(source).__name__}. Give a path, or a model of demes or msprime."
        )
    text = "".join(read_lines(source)) if isinstance(source, str | os.PathLike) else None
    try:
        return source.to_demes() if text is None else demes.loads(text)  # type: ignore[union-attr]
    except Exception as error:  # demes and its YAML parser raise many kinds
        raise InputError(
            f"{name} is not a valid demes model: {' '.join(str(error).split())}. Correct it, or give a "
            "table of time and size. In a valid model the oldest epoch has a constant size, and nothing is "
            "instantaneous."
        ) from error


def _from_graph(graph: demes.Graph, name: str) -> dict[float, float]:
    line = sorted(graph.in_generations().demes, key=lambda deme: deme.end_time)
    if any(younger.start_time != older.end_time for younger, older in pairwise(line)):
        raise InputError(
            f"{name} has demes that live at the same time ({listing(deme.name for deme in line)}), and the "
            "prior is of one population. Leave out --demography, so that the history of the whole sample is "
            "learned, or give one deme and its ancestors."
        )
    sizes: dict[float, float] = {}
    for deme in line:
        for epoch in reversed(deme.epochs):
            if epoch.start_size == epoch.end_size:
                sizes[epoch.end_time] = epoch.end_size
                continue
            count = math.ceil(abs(math.log(epoch.start_size / epoch.end_size)) / GROWTH_STEP)
            cuts = np.geomspace(epoch.end_size, epoch.start_size, count + 1)
            scale = cuts if epoch.size_function == "linear" else np.log(cuts)
            times = epoch.end_time + epoch.time_span * (scale - scale[0]) / (scale[-1] - scale[0])
            sizes.update((young, deme.size_at((young + old) / 2)) for young, old in pairwise(times))
    # A deme that ends before the present has only ancient samples; its last size fills the time since.
    return {0.0 if index == 0 else time: size for index, (time, size) in enumerate(sizes.items())}
