"""The options of `sample`, their checks, and the form in which they are recorded."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from argsample.errors import InputError
from argsample.inputs.maps import HIGHEST_RATE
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
            if value is None or (name.endswith("ion_rate") and hasattr(value, "rate")):
                continue
            if not (isinstance(value, kind) and low <= value <= high):
                raise InputError(f"{flag(name)} is {value!r}. Give {meaning}, from {low:g} to {high:g}.")
        if self.times is not None:
            times = [time for time in self.times if time != 0]
            rising = all(0 <= a < b < 1e12 for a, b in pairwise([0, *times]))
            if not (rising and 2 <= len(times) <= MAX_LEVELS):
                raise InputError(
                    f"--times must be 2 to {MAX_LEVELS} rising, positive numbers of generations."
                )

    def recorded(self) -> dict[str, Any]:
        """As JSON. Paths are made absolute, and an object in memory is noted by its type."""
        return {field.name: _recorded(field.name, getattr(self, field.name)) for field in fields(self)}


IN_MEMORY = "in memory: "
FILES = (
    *("source", "samples", "populations", "include", "exclude", "sample_masks", "ancestral"),
    *("mutation_map", "recombination_map", "demography", "initial"),
)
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


def _recorded(name: str, value: Any) -> Any:
    if name in FILES and isinstance(value, str | os.PathLike):
        return value if (name, value) == ("ancestral", "AA") else os.path.abspath(value)
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if name == "times":
        return np.asarray(value, float).tolist()
    if name == "samples" and isinstance(value, list | tuple):
        return list(map(str, value))
    if name == "populations" and isinstance(value, Mapping):
        return {str(sample): str(label) for sample, label in value.items()}
    return IN_MEMORY + type(value).__name__
