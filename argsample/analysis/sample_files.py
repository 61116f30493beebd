"""Files that name a run's samples, in the layouts that `sample` reads."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from argsample.analysis.haplotypes import Haplotypes
from argsample.analysis.stretches import stretches_of
from argsample.data import Samples
from argsample.inputs.records import Request
from argsample.inputs.samples import plain_samples, select_samples
from argsample.runs.posterior import Posterior


def read_names(posterior: Posterior, path: Path) -> list[str]:
    """The individuals and haplotypes that a file lists. One that the run lacks is an error."""
    return list(_select(posterior, samples=path).names)


def read_groups(posterior: Posterior, path: Path) -> dict[str, list[str]]:
    """Each group's members, from rows of name and group. Rows for other samples are ignored."""
    labelled = _select(posterior, populations=path)
    groups: dict[str, list[str]] = {}
    for name, label in zip(labelled.names, labelled.populations, strict=True):
        if label:
            groups.setdefault(label, []).append(name)
    return groups


def _select(posterior: Posterior, samples: Path | None = None, populations: Path | None = None) -> Samples:
    contigs = [Haplotypes.of(stretch.result) for stretch in stretches_of(posterior, None)]
    names = list(dict.fromkeys(name for each in contigs for name in each.individuals + each.names))
    unlabelled = dataclasses.replace(plain_samples(names), populations=("",) * len(names))
    request = Request(None, samples, populations, own_ancestral=False, genotype_likelihoods=False)
    return select_samples("the run", unlabelled, request).samples
