"""Operations on call matrices, a block of sites at a time so that temporary arrays stay small."""

from __future__ import annotations

import os
from collections.abc import Iterator

import numpy as np

from argsample.data import MISSING
from argsample.errors import InputError

BLOCK_CELLS = 1 << 20
MAX_ALLELES = 127  # calls are int8
ABSENT = -2  # pads the calls of an individual of lower ploidy, in cyvcf2 and VCF Zarr


def memory_limit() -> int:
    """The bytes that the calls may take: half of this computer's memory."""
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2


def check_size(source: str, num_bytes: float) -> None:
    if num_bytes > memory_limit():
        raise InputError(
            f"{source}: the calls need at least {num_bytes / 1e9:,.1f} GB, and the limit is half of this "
            f"computer's memory, {memory_limit() / 1e9:,.1f} GB. Read less with --region or --samples."
        )


def blocks(num_rows: int, num_columns: int) -> Iterator[slice]:
    step = max(1, BLOCK_CELLS // max(1, num_columns))
    return (slice(start, start + step) for start in range(0, num_rows, step))


def spread_rows(matrix: np.ndarray, most: int) -> np.ndarray:
    """A view of at most `most` rows, evenly spread."""
    return matrix[:: max(1, -(-len(matrix) // most))]


def allele_counts(calls: np.ndarray) -> np.ndarray:
    """int [sites, alleles]: the copies of each allele."""
    counts = np.zeros((len(calls), int(calls.max(initial=0)) + 1), dtype=np.int64)
    for rows in blocks(*calls.shape):
        for allele in range(calls[rows].max(initial=0) + 1):
            counts[rows, allele] = (calls[rows] == allele).sum(axis=1, dtype=np.int32)
    return counts


def varies(calls: np.ndarray) -> np.ndarray:
    """Whether each site of int8 [sites, haplotypes] holds two called alleles."""
    # Seen as unsigned, the negative codes are larger than any allele.
    return calls.max(axis=1, initial=MISSING) > calls.view(np.uint8).min(axis=1, initial=255)


def keep_rows(matrix: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """`matrix[keep]`, written over the start of `matrix`."""
    if keep.all():
        return matrix
    kept = np.flatnonzero(keep)
    result = matrix[: len(kept)]
    for rows in blocks(len(kept), matrix[0].size):
        result[rows] = matrix[kept[rows]]
    return result


def drop_unseen_alleles(calls: np.ndarray, alleles: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """The alleles that occur, in their old order. Renumbers `calls` in place."""
    seen = allele_counts(calls) > 0
    changed = np.flatnonzero(seen.sum(axis=1) != np.fromiter(map(len, alleles), int, len(alleles)))
    # The last column is where MISSING, as an index, lands.
    renumber = np.pad(np.cumsum(seen[changed], axis=1) - 1, ((0, 0), (0, 1)), constant_values=MISSING)
    for rows in blocks(len(changed), calls.shape[1]):
        calls[changed[rows]] = np.take_along_axis(renumber[rows], calls[changed[rows]], axis=1)
    result = list(alleles)
    for site, flags in zip(changed.tolist(), seen[changed].tolist(), strict=True):
        result[site] = tuple(allele for allele, flag in zip(alleles[site], flags, strict=False) if flag)
    return result
