"""FASTA files, and alignments in them. Column 1 is position 1."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from argsample.errors import InputError
from argsample.inputs.calls import blocks, check_size, varies
from argsample.inputs.files import FilePath, read_lines
from argsample.inputs.formats.bases import BASES, HETEROZYGOTES, INVALID, LETTER_CALLS
from argsample.inputs.records import UNPHASED, Coverage, Records, Request
from argsample.inputs.samples import plain_samples, select_samples
from argsample.inputs.wording import listing

VALID_LETTERS = bytes(np.flatnonzero(LETTER_CALLS[:, 0] != INVALID).tolist())
HETEROZYGOUS_LETTERS = ("".join(HETEROZYGOTES) + "".join(HETEROZYGOTES).lower()).encode()


def read_sequences(path: FilePath) -> Iterator[tuple[str, bytes]]:
    """Each sequence's name, which ends at the first space, and its letters."""
    name, letters = None, bytearray()
    for number, line in enumerate(read_lines(path), start=1):
        line = line.strip()
        if line.startswith(">") and len(line) > 1:
            if name is not None:
                yield name, bytes(letters).translate(None, b" \t")
            name, letters = line[1:].split()[0], bytearray()
        elif line and not line.startswith(";"):
            if name is None or line == ">":
                raise InputError(f"{path}, line {number}: a sequence has no name. Start it with '>name'.")
            letters += line.encode()
    if name is not None:
        yield name, bytes(letters).translate(None, b" \t")


def read_alignment(path: FilePath, request: Request) -> Records:
    names, rows, ploidy, first, length = _read_columns(path, request)
    selection = select_samples(str(path), plain_samples(names, ploidy), request)
    samples = selection.samples
    rows = [row for row, kept in zip(rows, selection.individuals, strict=True) if kept]
    present = np.arange(2) < samples.ploidy[:, None]
    positions, calls, coverage = [], [], []
    for columns in blocks(len(rows[0]), 2 * len(rows)):
        block = np.ascontiguousarray(
            LETTER_CALLS[np.column_stack([row[columns] for row in rows])][:, present]
        )
        places = first + np.arange(*columns.indices(len(rows[0])), dtype=float)
        coverage.append(Coverage.of_variants(places, block).joined())
        variable = varies(block)
        positions.append(places[variable])
        calls.append(block[variable])
    sites = np.concatenate(positions)
    diploids = [name for name, copies in zip(samples.names, samples.ploidy, strict=True) if copies == 2]
    if diploids:
        selection.notes.append(
            f"{listing(diploids)} have IUPAC heterozygotes and are read as unphased diploids. "
            "A sequence with none is one haplotype."
        )
    if len(sites) == length > 20:
        selection.notes.append(
            "Every column varies. If the invariant ones were removed, distances and ages are wrong."
        )
    return Records(
        str(path),
        request.contig_name,
        samples,
        sites,
        [BASES] * len(sites),
        np.concatenate(calls),
        Coverage.concatenate(coverage, exhaustive=True),
        contig_end=length + 1,
        whole=True,
        phase=np.full((len(sites), len(rows)), UNPHASED, dtype=np.int32) if diploids else None,
        notes=selection.notes,
    )


def _read_columns(
    path: FilePath, request: Request
) -> tuple[list[str], list[np.ndarray], list[int], int, int]:
    """Names, letters within the region, ploidies, the first position kept, and the alignment's length."""
    names: list[str] = []
    rows, ploidy, length = [], [], 0
    first = int(max(request.limits[0], 1))
    for name, letters in read_sequences(path):
        if names and len(letters) != length:
            raise InputError(
                f"{path}: sequence '{name}' has {len(letters):,} columns, but '{names[0]}' has {length:,}. "
                "Align the sequences to one length, and check that the file is not truncated."
            )
        if wrong := letters.translate(None, VALID_LETTERS):
            raise InputError(
                f"{path}: column {letters.index(wrong[:1]) + 1:,} of sequence '{name}' is not a DNA letter. "
                "Use A, C, G, T, IUPAC codes, and N or - for unknown bases."
            )
        length = len(letters)
        names.append(name)
        ploidy.append(1 if len(letters.translate(None, HETEROZYGOUS_LETTERS)) == length else 2)
        rows.append(np.frombuffer(letters[first - 1 : int(min(request.limits[1] - 1, length))], np.uint8))
        check_size(str(path), len(rows) * len(rows[0]))
    if first > length:
        raise InputError(
            f"{path} has {length:,} columns, and none from position {first:,} on. "
            "Check the file and the region."
        )
    return names, rows, ploidy, first, length
