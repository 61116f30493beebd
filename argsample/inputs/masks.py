"""BED masks, for all samples or for one."""

from __future__ import annotations

import os
from array import array
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from argsample.data import Samples, contig_key
from argsample.errors import InputError
from argsample.inputs import intervals
from argsample.inputs.files import FilePath
from argsample.inputs.records import Records
from argsample.inputs.tables import read_numeric_rows, read_rows
from argsample.inputs.wording import listing

Bed = dict[str, np.ndarray]  # intervals in tskit coordinates, by contig key


@dataclass(frozen=True)
class Masks:
    include: Bed | None
    exclude: Bed
    by_sample: dict[str, Bed]

    def uncallable(self, contig: str) -> np.ndarray:
        excluded = _on(self.exclude, contig)
        if self.include is None:
            return excluded
        return intervals.union(excluded, intervals.complement(_on(self.include, contig)))

    def of_haplotypes(self, contig: str, samples: Samples) -> list[np.ndarray]:
        own = [_on(self.by_sample.get(name, {}), contig) for name in samples.names]
        return [own[individual] for individual in samples.owner]


def _on(bed: Bed, contig: str) -> np.ndarray:
    return bed.get(contig_key(contig), intervals.EMPTY)


def read_masks(
    include: FilePath | None,
    exclude: FilePath | None,
    sample_masks: FilePath | Mapping[str, FilePath] | None,
    contigs: Sequence[Records],
) -> Masks:
    names, others = dict.fromkeys(contigs[0].samples.names), set(contigs[0].other_samples)
    paths = {} if sample_masks is None else _mask_paths(sample_masks, names)
    unused = [name for name in paths if name not in names and name not in others]
    unmasked = [name for name in names if name not in paths]
    if unused and unmasked:
        raise InputError(
            f"--sample-masks names {listing(unused)}, which the input lacks, while {listing(unmasked)} "
            "have no mask. Correct the names, or delete those rows."
        )
    return Masks(
        None if include is None else _read_bed(include, contigs),
        {} if exclude is None else _read_bed(exclude, contigs),
        {name: _read_bed(path, contigs) for name, path in paths.items() if name in names},
    )


def _mask_paths(given: FilePath | Mapping[str, FilePath], names: Collection[str]) -> dict[str, FilePath]:
    paths: dict[str, FilePath] = {}
    if isinstance(given, Mapping):
        source = "The mapping of sample masks"
        paths.update(given)
    else:
        source = str(given)
        for row in (row for row in read_rows(given) if not row.commented):
            name = row.fields[0]
            if name in names and (len(row.fields) != 2 or name in paths):
                raise row.error(f"'{name}' needs one row with two columns: the name and a BED file's path.")
            beside = Path(given).parent / row.fields[-1]
            path = beside if os.path.exists(beside) else row.fields[-1]
            if name in names or (name and Path(path).suffix):  # anything else is a title or a header
                paths[name] = path
    if not any(name in names for name in paths):
        raise InputError(
            f"{source} names none of the samples ({listing(names)}). Give rows of sample name and BED path."
        )
    return paths


def _read_bed(path: FilePath, contigs: Sequence[Records]) -> Bed:
    names = [records.contig for records in contigs]
    keys = set(map(contig_key, names))
    key_of = cache(contig_key)
    ends: dict[str, array[float]] = defaultdict(lambda: array("d"))
    seen: dict[str, None] = {}
    for row in read_numeric_rows(path, "BED rows of contig, start and end")[1]:
        if row.fields[0] in ("track", "browser"):
            continue
        seen[row.fields[0]] = None
        left, right = row.number(1, "the start", is_position=True), row.number(2, "the end", is_position=True)
        if not 0 <= left <= right or left % 1 or right % 1:
            raise row.error(
                f"{row.fields[1]} to {row.fields[2]} is no interval. Give whole numbers, 0 <= start <= end."
            )
        if (key := key_of(row.fields[0])) in keys and left < right:
            # BED's base 0 is position 1. A row from the very start also takes tskit's position 0.
            ends[key].extend((left + 1 if left else 0, right + 1))
    # A mask of the whole genome may have nothing on a chosen contig. That of one other contig is a mistake.
    if not ends and len(set(map(contig_key, contigs[0].listed_contigs)) & set(map(contig_key, seen))) < 2:
        raise InputError(
            f"{path} has no interval on contig {listing(names)}; its contigs are {listing(seen)}. "
            "Use a mask of the same assembly. An input with no contig name takes one from --region."
        )
    return {key: intervals.union(np.array(values)) for key, values in ends.items()}
