"""Choosing samples, and giving them populations and ages."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from argsample.data import Samples
from argsample.errors import InputError
from argsample.inputs.files import FilePath
from argsample.inputs.records import Request
from argsample.inputs.sample_tables import SampleTable, read_sample_table
from argsample.inputs.wording import listing

DEFAULT_POPULATION = "pop_0"


@dataclass(frozen=True)
class Selection:
    samples: Samples
    individuals: np.ndarray  # bool, over the input's individuals
    haplotypes: np.ndarray  # bool, over the input's haplotypes
    others: list[str]  # the names that were not chosen
    notes: list[str]


def plain_samples(names: Sequence[str], ploidy: ArrayLike = 1) -> Samples:
    """Present-day individuals of one population."""
    ploidies = np.zeros(len(names), dtype=np.int64) + np.asarray(ploidy, dtype=np.int64)
    return Samples(tuple(names), ploidies, (DEFAULT_POPULATION,) * len(names), np.zeros(len(names)))


def select_samples(source: str, available: Samples, request: Request) -> Selection:
    """The wanted individuals, in the input's order."""
    known = Counter(available.names)
    if repeated := [name for name, count in known.items() if count > 1]:
        raise InputError(f"{source} repeats the sample name {listing(repeated)}. Make the names unique.")
    table = _wanted(request.samples, known)
    if unknown := [name for name in table.names if name not in known]:
        raise InputError(
            f"{table.source} names {listing(unknown)}, which {source} lacks. "
            f"Use the input's sample names: {listing(known)}."
        )
    wanted = set(table.names)
    keep = np.array([name in wanted for name in available.names], dtype=bool)
    names = [name for name in available.names if name in wanted]
    labels = table.populations
    if request.populations is not None:
        labels = labels | _labels(request.populations, names, known, bool(table.ages))
    unlabelled = [name for name in names if name not in labels]
    if labels and unlabelled:
        table.notes.append(f"No population is given for {listing(unlabelled)}; they keep the input's label.")
    populations = dict(zip(available.names, available.populations, strict=True)) | labels
    ages = dict(zip(available.names, available.ages, strict=True)) | table.ages
    samples = Samples(
        tuple(names),
        available.ploidy[keep],
        tuple(populations[name] for name in names),
        np.array([ages[name] for name in names], dtype=float),
    )
    return Selection(
        samples, keep, keep[available.owner], [name for name in known if name not in wanted], table.notes
    )


def _wanted(samples: FilePath | Iterable[str] | None, known: Collection[str]) -> SampleTable:
    if samples is None:
        return SampleTable("The input", list(known))
    if isinstance(samples, str | os.PathLike):
        table = read_sample_table(samples, known, with_ages=True)
    elif isinstance(samples, Mapping):
        if not all(isinstance(age, Real) and 0 <= float(age) < np.inf for age in samples.values()):
            raise InputError("A mapping for `samples` gives each name an age of 0 or more, in generations.")
        table = SampleTable("The mapping of ages", list(samples), ages=dict(samples))
    else:
        table = SampleTable("The sample list", [str(name) for name in samples])
    if not table.names:
        raise InputError(f"{table.source} names no sample. List one name a line, such as {listing(known)}.")
    return table


def _labels(
    given: FilePath | Mapping[str, str], names: list[str], known: Collection[str], have_ages: bool
) -> dict[str, str]:
    if isinstance(given, Mapping):
        source, labels = "The population mapping", {str(name): str(label) for name, label in given.items()}
    elif not isinstance(given, str | os.PathLike):
        raise InputError(f"`populations` is of type {type(given).__name__}. Give a path, or labels by name.")
    else:
        table = read_sample_table(given, known, with_ages=False)
        source, labels = table.source, table.populations
        if table.has_unread_ages and not have_ages:
            raise InputError(
                f"{source} has a column of ages, which --populations does not read. If they are those of "
                "ancient samples, give the file as --samples. Otherwise rename the column."
            )
    if not any(name in labels for name in names):
        raise InputError(
            f"{source} gives a population to none of the samples ({listing(names)}). "
            "Give rows of sample name and population."
        )
    return labels
