"""Checks that a run is continued on the input and with the settings that it began with."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from argsample.errors import InputError
from argsample.job.options import FILES, IN_MEMORY, Options, flag
from argsample.job.plan import Contig
from argsample.runs.record import Description

MAY_CHANGE = ("draws", "time_limit", "threads", "scheduler", "executor")


def inherit(options: Options, began: Description, folder: object) -> Options:
    """Options that are left out keep their values. Files may move: their contents are compared later."""
    given, inherited = options.recorded(), {}
    for name, old in began.options.items():
        new = given[name]
        in_memory = isinstance(old, str) and old.startswith(IN_MEMORY)
        if name in MAY_CHANGE:
            continue
        if new is None and in_memory and name != "initial":
            raise InputError(f"{folder} began with {flag(name)} {old}. Pass it again to resume.")
        if new is None and not in_memory:
            inherited[name] = old
        elif new is not None and name not in FILES and new != began.settings[name] and new != old:
            raise InputError(
                f"{flag(name)} is {new}, but {folder} began with {_shown(began.settings[name])}. Only --draws, "
                "--time-limit and the workers may change on --resume; for other settings start a new RUN."
            )
        elif name not in FILES and not in_memory:
            inherited[name] = old
    return replace(options, **inherited, draws=options.draws or began.options["draws"])


def fingerprints(contigs: Sequence[Contig]) -> dict[str, str]:
    """Digests of what was read, by the name under which a user knows it."""
    parts: dict[str, list[Any]] = {}
    for contig in contigs:
        dataset, model = contig.dataset, contig.target.model
        samples, missingness = dataset.samples, dataset.missingness
        for name, items in {
            "the samples, their ages or their populations": [
                samples.names,
                samples.populations,
                samples.ages,
            ],
            "the contigs or the region": [dataset.contig, dataset.start, dataset.end],
            "the genotypes": [
                *(dataset.positions, dataset.alleles, dataset.calls),
                *(dataset.phase_sets, dataset.genotype_likelihoods),
            ],
            "the callable bases": [
                dataset.visibility.edges,
                dataset.visibility.values,
                missingness and missingness.share,
            ],
            "the ancestral alleles": [dataset.ancestral],
            "the mutation rates": [contig.mutation_rate.edges, contig.mutation_rate.values],
            # Single precision, so that another machine's last digits do not count as a change.
            "the population history": [model.grid.times.astype("f4"), model.grid.hazards.astype("f4")],
            "the recombination rates": [
                model.recombination.edges.round(),
                model.recombination.values.astype("f4"),
            ],
        }.items():
            parts.setdefault(name, []).extend(items)
    return {name: _digest(items) for name, items in parts.items()}


def check_unchanged(now: dict[str, str], began: Description, folder: object) -> None:
    for name, digest in now.items():
        if digest != began.fingerprints.get(name):
            raise InputError(
                f"Cannot resume {folder}: {name} differ from when it began. Restore that input, or start a new RUN."
            )


def _digest(items: list[Any]) -> str:
    digest = hashlib.sha256()
    for item in items:
        digest.update(
            np.ascontiguousarray(item).data if isinstance(item, np.ndarray) else json.dumps(item).encode()
        )
    return digest.hexdigest()


def _shown(value: object) -> str:
    return "the default" if value is None else str(value)
