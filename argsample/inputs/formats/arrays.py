"""Genotype arrays. Calls are allele numbers and are phased; negative, NaN or masked ones are missing."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from argsample.data import MISSING
from argsample.errors import InputError
from argsample.inputs.calls import ABSENT, MAX_ALLELES, blocks, check_size, spread_rows
from argsample.inputs.records import Coverage, Records, Request
from argsample.inputs.samples import plain_samples, select_samples

SOURCE = "The genotype array"


def read_array(source: ArrayLike, positions: ArrayLike | None, request: Request) -> Records:
    genotypes, places = _as_arrays(source, positions)
    present = np.ones(genotypes.shape[1:], dtype=bool)
    if len(genotypes):
        present[:, 1:] = genotypes[:, :, 1:].max(axis=0) != ABSENT
    names = [f"sample_{index}" for index in range(len(present))]
    selection = select_samples(SOURCE, plain_samples(names, present.sum(axis=1)), request)
    inside = request.within(places)
    if len(places) and not len(places[inside]):
        raise InputError(f"{SOURCE} has no site in the region {request.region}. Choose another region.")
    genotypes, places = genotypes[inside], places[inside]
    check_size(SOURCE, len(places) * selection.samples.num_haplotypes)
    calls = np.empty((len(places), selection.samples.num_haplotypes), dtype=np.int8)
    for rows in blocks(len(calls), present.size):
        block = genotypes[rows][:, present & selection.individuals[:, None]]
        block = np.where(block >= 0, block, np.int8(MISSING))
        if block.max() >= MAX_ALLELES or (block.dtype.kind == "f" and (block % 1).any()):
            raise InputError(
                f"{SOURCE} must hold whole allele numbers below {MAX_ALLELES}, or -1 for missing."
            )
        calls[rows] = block
    numbers = tuple(map(str, range(max(2, calls.max(initial=0) + 1))))
    return Records(
        SOURCE,
        request.contig_name,
        selection.samples,
        places,
        [numbers] * len(places),
        calls,
        Coverage.of_variants(places, calls),
        contig_start=0 if len(places) and places[0] < 1 else 1,
        other_samples=selection.others,
        notes=selection.notes,
    )


def _are_dosages(calls: np.ndarray) -> bool:
    """A third allele is rare, unless there is a fourth too."""
    all_three = np.logical_and.reduce([(calls == allele).any(axis=1) for allele in range(3)])
    return bool(len(calls) > 20 and not (calls > 2).any() and all_three.mean() > 0.15)


def _as_arrays(source: ArrayLike, positions: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """The genotypes as [sites, individuals, ploidy], and a copy of the positions."""
    remedy = (
        "Give a path, a tree sequence, or numbers as [sites, haplotypes] or [sites, individuals, ploidy]."
    )
    try:
        genotypes, places = np.asarray(source), np.array(positions, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{SOURCE} or its positions are not regular arrays. {remedy}") from error
    if genotypes.ndim not in (2, 3) or genotypes.dtype.kind not in "biuf" or 0 in genotypes.shape[1:]:
        raise InputError(f"The input has shape {genotypes.shape} and type {genotypes.dtype}. {remedy}")
    if hasattr(source, "mask") and np.ma.isMaskedArray(source):  # numpy.ma is slow to import
        genotypes = np.where(np.ma.getmaskarray(source), np.int8(MISSING), genotypes)
    if genotypes.ndim == 2 and _are_dosages(spread_rows(genotypes, 2000)):
        raise InputError(
            f"{SOURCE} seems to count alleles (0, 1 or 2) in diploids, and is read as haplotypes. "
            "Give phased calls as [sites, individuals, ploidy], or unphased ones as a VCF."
        )
    if places.shape != genotypes.shape[:1]:
        raise InputError(f"{SOURCE} has {len(genotypes):,} sites (rows). Give `positions`, one for each.")
    wrong = ~np.isfinite(places) | (places < 0) | ~(np.diff(places, prepend=-1) > 0)
    if wrong.any():
        raise InputError(
            f"positions[{wrong.argmax()}] is {places[wrong.argmax()]}. "
            "Positions must be 0 or more and strictly increasing."
        )
    return np.atleast_3d(genotypes), places
