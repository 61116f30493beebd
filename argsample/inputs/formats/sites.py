"""ARGweaver's .sites files."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from argsample.data import Samples, contig_key
from argsample.errors import InputError
from argsample.inputs.calls import check_size
from argsample.inputs.files import FilePath
from argsample.inputs.formats.bases import BASE_SETS, BASES, INVALID, haploid_calls
from argsample.inputs.records import Coverage, Records, Request
from argsample.inputs.samples import plain_samples, select_samples
from argsample.inputs.tables import Row, read_rows


def read_sites(path: FilePath, request: Request) -> Records:
    headers: dict[str, Row] = {}
    positions, letters = [], bytearray()
    low, high = request.limits
    previous, has_probabilities = 0.0, False
    for row in read_rows(path):
        if row.fields[0] in ("NAMES", "REGION", "POPS"):
            if headers.setdefault(row.fields[0], row) is not row:
                raise row.error(f"{row.fields[0]} comes a second time. Keep one region in each file.")
        elif not row.commented:
            if not {"NAMES", "REGION"} <= headers.keys():
                raise row.error("the NAMES and REGION lines must come before this one. Add them.")
            position = row.number(0, "the position")
            if position <= previous or position % 1:
                raise row.error("positions must be whole numbers that rise from 1. Sort the sites.")
            sets = _base_sets(row, len(headers["NAMES"].fields) - 1)
            previous, has_probabilities = position, len(row.fields) > 2
            if low <= position < high:
                positions.append(position)
                letters += sets
                if len(positions) % 10_000 == 0:
                    check_size(str(path), len(letters))
    if not {"NAMES", "REGION"} <= headers.keys() or len(headers["NAMES"].fields) < 2:
        raise InputError(f"{path} lacks its NAMES or its REGION line. Add both, before the sites.")
    contig, start, end = _region(headers["REGION"], request)
    available = _samples(headers["NAMES"], headers.get("POPS"))
    selection = select_samples(str(path), available, request)
    matrix = np.frombuffer(letters, dtype=np.uint8).reshape(-1, available.num_haplotypes)
    calls = haploid_calls(matrix.compress(selection.haplotypes, axis=1))
    if has_probabilities:
        selection.notes.append(f"The base probabilities in {path} are ignored; its calls are used.")
    sites = np.array(positions, dtype=float)
    return Records(
        str(path),
        contig,
        selection.samples,
        sites,
        [BASES] * len(sites),
        calls,
        Coverage.of_variants(sites, calls),
        contig_start=start,
        contig_end=end + 1,
        whole=True,
        other_samples=selection.others,
        notes=selection.notes,
    )


def _base_sets(row: Row, num_haplotypes: int) -> bytes:
    sets = "".join(row.fields[1:2]).encode().translate(BASE_SETS)
    if len(sets) != num_haplotypes or INVALID in sets:
        raise row.error(
            f"the site needs one of A, C, G, T or N for each of the {num_haplotypes} names. "
            "Correct it, and check that the file is not truncated."
        )
    return sets


def _region(row: Row, request: Request) -> tuple[str, int, int]:
    start, end = row.number(2, "the region's start"), row.number(3, "the region's end")
    contig = row.fields[1]
    if not 1 <= start <= end:
        raise row.error(
            "the region is empty or starts before 1. Write REGION, contig, start and end, 1-based."
        )
    if request.region and contig_key(request.region.contig) != contig_key(contig):
        raise row.error(f"the contig is '{contig}', not '{request.region.contig}'. Correct --region.")
    return contig, int(start), int(end)


def _samples(names_row: Row, populations_row: Row | None) -> Samples:
    """Neighbours called x_1 and x_2 are the diploid x."""
    names: list[str] = []
    ploidy: list[int] = []
    for name in names_row.fields[1:]:
        if name.endswith("_2") and names and (names[-1], ploidy[-1]) == (name[:-2] + "_1", 1):
            names[-1], ploidy[-1] = name[:-2], 2
        else:
            names.append(name)
            ploidy.append(1)
    samples = plain_samples(names, ploidy)
    if populations_row is None:
        return samples
    if len(populations_row.fields) != len(names_row.fields):
        raise populations_row.error("POPS and NAMES differ in length. Give one population for each name.")
    labels = tuple(f"pop_{populations_row.fields[column]}" for column in np.cumsum(ploidy))
    return replace(samples, populations=labels)
