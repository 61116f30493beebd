"""The options of `sample`, their checks, and the form in which they are recorded."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from importlib.util import find_spec
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from argsample.errors import InputError
from argsample.inputs.maps import HIGHEST_RATE
from argsample.inputs.region import Region
from argsample.model.grid import MAX_LEVELS


@dataclass(frozen=True)
class Options:
    """docs/sampling.md and docs/inputs.md describe each. None asks for the default."""

    source: Any = None
    # What to read
    positions: Any = None
    region: Any = None
    samples: Any = None
    populations: Any = None
    include: Any = None
    exclude: Any = None
    sample_masks: Any = None
    ancestral: Any = None
    variant_fraction: float | None = None
    genotype_likelihoods: bool | None = None
    collapse_inbred: bool | None = None
    # The model
    mutation_rate: Any = None
    mutation_map: Any = None
    recombination_rate: Any = None
    recombination_map: Any = None
    population_size: float | None = None
    demography: Any = None
    no_local_scale: bool | None = None
    error_rate: float | None = None
    ancestral_error: float | None = None
    levels: int | None = None
    oldest_time: float | None = None
    spacing: float | None = None
    times: Any = None
    # The chains
    initial: Any = None
    draws: int | None = None
    chains: int | None = None
    seed: int | None = None
    burn_in: int | None = None
    thin: int | None = None
    time_limit: float | None = None
    threads: int | None = None
    scheduler: str | None = None
    executor: Any = None
    compress: bool | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, _plain(field.name, getattr(self, field.name)))

    def check(self) -> None:
        if self.source is None:
            raise InputError("No INPUT is given. Name a VCF, BCF, FASTA, .sites, .trees or .tsz file.")
        if self.mutation_rate is None and self.mutation_map is None:
            raise InputError("Give --mutation-rate or --mutation-map: it sets the time scale.")
        for first, second in _EXCLUSIVE:
            if getattr(self, first) is not None and getattr(self, second) is not None:
                raise InputError(f"{flag(first)} and {flag(second)} cannot both be given. Leave one out.")
        for name, (kind, low, high, meaning) in _RANGES.items():
            value = getattr(self, name)
            if value is None or (name in _MAY_BE_RATE_MAPS and hasattr(value, "rate")):
                continue
            if isinstance(value, bool) or not (isinstance(value, kind) and low <= value <= high):
                raise InputError(f"{flag(name)} is {value!r}. Give {meaning}, from {low:g} to {high:g}.")
        if self.times is not None and not _are_levels(self.times):
            raise InputError(f"--times must be 2 to {MAX_LEVELS} rising, positive numbers of generations.")
        for name in FILES:
            _check_file(name, getattr(self, name))
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise InputError(
                "`executor` has no submit(). Give a concurrent.futures.Executor or a Dask Client."
            )
        if self.compress and find_spec("tszip") is None:
            raise InputError('--compress needs tszip. Install it with: pip install ".[tszip]"')

    def recorded(self) -> dict[str, Any]:
        """As JSON. Paths are made absolute, and an object in memory is noted by its type."""
        return {field.name: _recorded(field.name, getattr(self, field.name)) for field in fields(self)}


IN_MEMORY = "in memory: "
FILES = (
    *("source", "samples", "populations", "include", "exclude", "sample_masks", "ancestral"),
    *("mutation_map", "recombination_map", "demography", "initial"),
)
WORKERS = ("threads", "scheduler", "executor")
RUN_ONLY = ("draws", "chains", "burn_in", "thin", "time_limit", "compress", *WORKERS)
_PATHS_ONLY = ("include", "exclude", "ancestral")
_MAY_BE_RATE_MAPS = ("mutation_rate", "recombination_rate")
_SWITCHES = ("genotype_likelihoods", "collapse_inbred", "no_local_scale", "compress")
_EXCLUSIVE = (
    ("mutation_rate", "mutation_map"),
    ("recombination_rate", "recombination_map"),
    ("population_size", "demography"),
    ("scheduler", "executor"),
    *(("times", name) for name in ("levels", "oldest_time", "spacing")),
)
_RATE = "a rate per base per generation, such as 1.25e-8"
_RANGES: dict[str, tuple[Any, float, float, str]] = {
    "mutation_rate": (Real, 1e-14, HIGHEST_RATE, _RATE),
    "recombination_rate": (Real, 0, HIGHEST_RATE, _RATE),
    "population_size": (Real, 1, 1e10, "a number of diploid individuals"),
    "error_rate": (Real, 0, 0.25, "the chance that a call is wrong"),
    "ancestral_error": (Real, 1e-4, 0.5, "the chance that an ancestral allele is wrong"),
    "levels": (Integral, 2, MAX_LEVELS, "a whole number"),
    "oldest_time": (Real, 1, 1e12, "a time in generations"),
    "spacing": (Real, 1e-12, 1e3, "ARGweaver's delta, per generation"),
    "draws": (Integral, 1, 1e6, "a whole number"),
    "chains": (Integral, 1, 256, "a whole number"),
    "seed": (Integral, 0, 2**64, "a whole number"),
    "burn_in": (Integral, 0, 1e7, "a whole number of rounds"),
    "thin": (Integral, 1, 1e6, "a whole number of rounds"),
    "time_limit": (Real, 1e-3, 1e9, "a time in seconds"),
    "threads": (Integral, 1, 4096, "a whole number"),
}


def flag(name: str) -> str:
    return "INPUT" if name == "source" else "--" + name.replace("_", "-")


def _plain(name: str, value: Any) -> Any:
    """One form for the many that Python allows, which JSON can hold."""
    if isinstance(value, np.generic):
        value = value.item()
    if name in _SWITCHES:
        return True if value else None
    if isinstance(value, Region):
        return str(value)
    if name == "samples" and isinstance(value, Mapping):
        return {str(sample): _plain("age", age) for sample, age in value.items()}
    if name == "populations" and hasattr(value, "items"):  # a pandas Series too
        return {str(sample): str(label) for sample, label in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        if name == "samples":
            return list(map(str, value))
        if name == "times":
            return [_plain("time", time) for time in value]
    return value


def _check_file(name: str, value: Any) -> None:
    """The readers judge the objects that may stand for a file. A number would be opened as a descriptor."""
    if isinstance(value, str | os.PathLike):
        if "\0" in os.fspath(value):
            raise InputError(f"{flag(name)} is {value!r}, which no file can be called. Check the path.")
    elif isinstance(value, Real) or (value is not None and name in _PATHS_ONLY):
        raise InputError(f"{flag(name)} is of type {type(value).__name__}. Give a file's path.")


def _are_levels(times: Any) -> bool:
    if not (isinstance(times, list) and all(isinstance(time, Real) for time in times)):
        return False
    times = [time for time in times if time != 0]
    return 2 <= len(times) <= MAX_LEVELS and all(a < b < 1e12 for a, b in pairwise([0, *times]))


def _recorded(name: str, value: Any) -> Any:
    if name in FILES and isinstance(value, str | os.PathLike):
        return "AA" if (name, os.fspath(value)) == ("ancestral", "AA") else os.path.abspath(value)
    if isinstance(value, str | int | float | None) or name in ("times", "samples", "populations"):
        return value
    return IN_MEMORY + type(value).__name__
