"""Alignments in FASTA files. Column 1 is position 1."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from argsample.errors import InputError
from argsample.inputs.calls import blocks, check_size
from argsample.inputs.files import FilePath
from argsample.inputs.formats.bases import BASE_SETS, BASES, HETEROZYGOUS_SETS, INVALID, diploid_calls
from argsample.inputs.formats.fasta import read_sequences
from argsample.inputs.records import UNPHASED, Coverage, Records, Request
from argsample.inputs.samples import plain_samples, select_samples
from argsample.inputs.wording import listing

MOST_COLUMNS_THAT_MAY_ALL_VARY = 20


class _Sequence(NamedTuple):
    name: str
    ploidy: int
    sets: np.ndarray  # uint8 [columns in the region]: the BASE_SETS of its letters


def read_alignment(path: FilePath, request: Request) -> Records:
    first = int(max(request.limits[0], 1))
    sequences, length = _read_region(path, first, request.limits[1])
    available = plain_samples([each.name for each in sequences], [each.ploidy for each in sequences])
    selection = select_samples(str(path), available, request)
    samples = selection.samples
    sequences = [each for each, kept in zip(sequences, selection.individuals, strict=True) if kept]
    columns = _varying_columns(sequences)
    calls = np.empty((len(columns), samples.num_haplotypes), dtype=np.int8)
    for (_, ploidy, sets), haplotype in zip(sequences, samples.first_haplotypes, strict=True):
        calls[:, haplotype : haplotype + ploidy] = diploid_calls(sets[columns])[:, :ploidy]
    if diploids := [each.name for each in sequences if each.ploidy == 2]:
        selection.notes.append(
            f"{listing(diploids)} have IUPAC heterozygotes and are read as unphased diploids. "
            "A sequence with none is one haplotype."
        )
    if len(columns) == length > MOST_COLUMNS_THAT_MAY_ALL_VARY:
        raise InputError(
            f"Every column of {path} varies, as if the invariant ones were removed. Distances and ages would "
            "be wrong. Give the whole alignment, or a VCF of its SNPs (`snp-sites -v`)."
        )
    return Records(
        str(path),
        request.contig_name,
        samples,
        columns + float(first),
        [BASES] * len(columns),
        calls,
        _coverage(sequences, samples.owner, first),
        contig_end=length + 1,
        whole=True,
        phase=np.full((len(columns), len(sequences)), UNPHASED, dtype=np.int32) if diploids else None,
        other_samples=selection.others,
        notes=selection.notes,
    )


def _read_region(path: FilePath, first: int, stop: float) -> tuple[list[_Sequence], int]:
    """The sequences at the positions [first, stop), and the alignment's length."""
    sequences: list[_Sequence] = []
    length = 0
    for name, letters in read_sequences(path):
        if sequences and len(letters) != length:
            raise InputError(
                f"{path}: sequence '{name}' has {len(letters):,} columns, but '{sequences[0].name}' has "
                f"{length:,}. Align the sequences to one length, and check that the file is not truncated."
            )
        length, sets = len(letters), letters.translate(BASE_SETS)
        if INVALID in sets:
            raise InputError(
                f"{path}: column {sets.index(INVALID) + 1:,} of sequence '{name}' is not a DNA letter. "
                "Use A, C, G, T, IUPAC codes, and N or - for unknown bases."
            )
        ploidy = 2 if any(pair in sets for pair in HETEROZYGOUS_SETS) else 1
        inside = np.frombuffer(sets[first - 1 : int(min(stop - 1, length))], np.uint8)
        sequences.append(_Sequence(name, ploidy, inside))
        check_size(str(path), len(sequences) * len(inside))
    if first > length:
        raise InputError(
            f"{path} has {length:,} columns, and none from position {first:,} on. "
            "Check the file and the region."
        )
    return sequences, length


def _varying_columns(sequences: list[_Sequence]) -> np.ndarray:
    seen = np.zeros_like(sequences[0].sets)
    for sequence in sequences:
        seen |= sequence.sets
    return np.flatnonzero(np.bitwise_count(seen) > 1)


def _coverage(sequences: list[_Sequence], owner: np.ndarray, first: int) -> Coverage:
    """A stretch starts wherever a sequence goes from known bases to unknown ones, or back."""
    changes = np.zeros(len(sequences[0].sets), dtype=bool)
    changes[0] = True
    for sequence in sequences:
        if sequence.sets.min() == 0:
            changes[1:] |= np.diff(sequence.sets == 0)
    starts = np.flatnonzero(changes)
    uncalled = np.empty((len(starts), -(-len(owner) // 8)), dtype=np.uint8)
    for rows in blocks(len(starts), len(owner)):
        unknown = np.column_stack([sequence.sets[starts[rows]] == 0 for sequence in sequences])
        uncalled[rows] = np.packbits(unknown[:, owner], axis=1)
    edges = np.append(starts, len(changes)) + float(first)
    return Coverage(edges[:-1], edges[1:], uncalled, exhaustive=True)
