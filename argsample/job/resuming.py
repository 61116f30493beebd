"""Checks that a run is continued on the input and with the settings that it began with."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from argsample.errors import InputError
from argsample.job.options import FILES, IN_MEMORY, WORKERS, Options, flag
from argsample.job.plan import Contig
from argsample.runs.record import Description, damaged

MAY_CHANGE = ("draws", "time_limit", *WORKERS)
# Only the first ARG reads `initial`, so its contents leave no fingerprint.
MAY_MOVE = set(FILES) - {"initial"}


def inherit(options: Options, began: Description, folder: object) -> Options:
    """Options that are left out keep their values. Files may move: their contents are compared later."""
    given, inherited = options.recorded(), {}
    if unknown := began.options.keys() - given.keys():
        raise damaged(folder, f"it has the unknown option {min(unknown)!r}")
    for name, new in given.items():
        old, chosen = began.options.get(name), began.settings.get(name)
        in_memory = isinstance(old, str) and old.startswith(IN_MEMORY)
        if name in MAY_CHANGE or (name in MAY_MOVE and new is not None and old is not None):
            continue
        if new is None and in_memory:
            raise InputError(f"{folder} began with {flag(name)} {old}. Pass it again to resume.")
        if new not in (None, old, chosen):
            raise InputError(
                f"{flag(name)} is {new}, but {folder} began with {'the default' if old is None else old}. "
                "Only --draws, --time-limit and the workers may change on --resume. "
                "For other settings, start a new RUN."
            )
        if name in MAY_MOVE and _is_lost_file(old):
            raise InputError(f"{folder} began with {flag(name)} {old}, which is gone. Give its new path.")
        if not in_memory:
            inherited[name] = old
    if options.draws is None:
        inherited["draws"] = began.options.get("draws")
    return replace(options, **inherited)


def _is_lost_file(recorded: object) -> bool:
    return isinstance(recorded, str) and os.path.isabs(recorded) and not os.path.exists(recorded)


def fingerprints(contigs: Sequence[Contig]) -> dict[str, str]:
    """Digests of what was read, by the name under which a user knows it.

    Run folders store both, so a change to a name or to what is digested needs a new format.
    """
    parts: dict[str, list[Any]] = {}
    for contig in contigs:
        dataset, model = contig.dataset, contig.target.model
        samples, missingness = dataset.samples, dataset.missingness
        groups: dict[str, list[Any]] = {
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
            "the population sizes or the time levels": [
                model.grid.times.astype("f4"),
                model.grid.hazards.astype("f4"),
            ],
            "the recombination rates": [
                model.recombination.edges.round(),
                model.recombination.values.astype("f4"),
            ],
        }
        for name, items in groups.items():
            parts.setdefault(name, []).extend(items)
    return {name: _digest(items) for name, items in parts.items()}


def check_unchanged(now: dict[str, str], began: Description, folder: object) -> None:
    if changed := [name for name, digest in now.items() if digest != began.fingerprints.get(name)]:
        others = f" (and so do {', '.join(changed[1:])})" if changed[1:] else ""
        raise InputError(
            f"Cannot resume {folder}: {changed[0]} differ from when it began{others}. "
            "Restore that input, or start a new RUN."
        )


def _digest(items: list[Any]) -> str:
    digest = hashlib.sha256()
    for item in items:
        digest.update(
            np.ascontiguousarray(item).data if isinstance(item, np.ndarray) else json.dumps(item).encode()
        )
    return digest.hexdigest()
