"""The layouts of rate maps, told apart by their contents."""

from __future__ import annotations

import os
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from argsample.data import contig_key
from argsample.errors import InputError
from argsample.inputs.files import FilePath, version_of
from argsample.inputs.tables import NUMBER_IN_ANY_STYLE, Row, as_number, find_column, read_numeric_rows
from argsample.inputs.wording import listing

LAYOUTS = "a HapMap, Eagle, SHAPEIT or PLINK map, or rows of [contig] start end rate"
SNIFFED_ROWS = 100
NUMBERED_CONTIGS = {"x": "23"}  # as Eagle and PLINK write it


class Layout(NamedTuple):
    contig: int | None  # the column, if there is one
    numbers: dict[str, int]  # the columns to read, by what they hold: the positions, then the value
    shift: int = 0  # added to positions

    @property
    def is_genetic(self) -> bool:
        return len(self.numbers) == 2


@dataclass
class _ContigRows:
    name: str
    numbers: array[float]  # for each row, its line number and then the layout's numbers
    error: str | None = None  # about its first bad number, which matters only if the contig is asked for


def _genetic(contig: int | None, position: int, centimorgans: int) -> Layout:
    return Layout(contig, {"the position": position, "the map position in cM": centimorgans})


BEDGRAPH = Layout(0, {"the start": 1, "the end": 2, "the rate": 3}, shift=1)
SINGER = Layout(None, {"the start": 0, "the end": 1, "the rate": 2})
HAPMAP = _genetic(0, 1, 3)
PLINK = _genetic(0, 3, 2)


def read_map_file(path: FilePath, contig: str, genetic_map_allowed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Rising edges in tskit coordinates, and the rate per base between them: NaN where there is none."""
    layout, tables = _parsed(os.fspath(path), version_of(path))
    if layout.is_genetic and not genetic_map_allowed:
        raise InputError(f"{path} is not laid out as a mutation map. Give rows of [contig] start end rate.")
    keys = [None] if layout.contig is None else [contig_key(contig), NUMBERED_CONTIGS.get(contig_key(contig))]
    found = next((tables[key] for key in keys if key in tables), None)
    if found is None:
        raise InputError(
            f"{path} has no rows for contig '{contig}'; its contigs are "
            f"{listing([rows.name for rows in tables.values()])}. "
            "Use the map of this contig. An input with no contig name takes one from --region."
        )
    if found.error is not None:
        raise InputError(found.error)
    table = np.array(found.numbers).reshape(-1, 1 + len(layout.numbers))
    return _from_markers(path, table) if layout.is_genetic else _from_intervals(path, table, layout.shift)


@lru_cache(maxsize=2)  # a mutation map and a recombination map, which thousands of scaffolds may ask for
def _parsed(path: str, version: object) -> tuple[Layout, dict[str | None, _ContigRows]]:
    """`version` keeps a changed file from being taken for the cached one."""
    header, rows = read_numeric_rows(path, LAYOUTS)
    head = list(islice(rows, SNIFFED_ROWS))
    layout = _layout(header, head)
    return layout, _by_contig(chain(head, rows), layout, len(head[0].fields))


def _layout(header: list[str], rows: list[Row]) -> Layout:
    position = find_column(header, r"p?pos|bp|physical")
    centimorgans = find_column(header, r"gpos|(?!.*(rate|mb)).*cm")
    if position is not None and centimorgans is not None:
        return _genetic(find_column(header, "chr"), position, centimorgans)
    for row in rows:
        for column, cell in enumerate(row.fields):
            if NUMBER_IN_ANY_STYLE.fullmatch(cell) and not cell.replace(".", "").isdecimal():
                row.number(column, "a value")  # refuses 15,000, which would otherwise pass for a name
    width = len(rows[0].fields)
    if width not in (3, 4):
        raise rows[0].error(f"a map has 3 or 4 columns, and this row has {width}. Give {LAYOUTS}.")
    table = np.array([list(map(as_number, row.fields)) for row in rows if len(row.fields) == width], float)
    is_text = np.isnan(table).mean(axis=0) > 0.5
    start, end, last = table[:, -3:].T
    if width == 4 and (is_text[1] or (not header and np.all((last % 1 == 0) & (last > end)))):
        return PLINK
    if width == 3 and is_text[:2].any():
        return _genetic(0, 1, 2) if is_text[0] else _genetic(1, 0, 2)
    if np.mean(end > start) > 0.5:
        return BEDGRAPH if width == 4 else SINGER
    # SHAPEIT's middle column is a rate or a contig's number. Neither is needed.
    return HAPMAP if width == 4 else _genetic(None, 0, 2)


def _by_contig(rows: Iterable[Row], layout: Layout, width: int) -> dict[str | None, _ContigRows]:
    """The key is None if the map names no contigs."""
    key_of = cache(contig_key)
    *positions, (meaning, column) = layout.numbers.items()
    whole = layout != SINGER
    found: dict[str | None, _ContigRows] = {}
    for row in rows:
        if len(row.fields) != width:
            raise row.error(
                f"the row has {len(row.fields)} columns, and the first has {width}. "
                "Correct it, and check that the file is not truncated."
            )
        name = "" if layout.contig is None else row.fields[layout.contig]
        key = key_of(name) if name else None
        if key not in found:
            found[key] = _ContigRows(name, array("d"))
        own = found[key]
        try:
            places = [row.number(at, what, is_position=whole) for what, at in positions]
            own.numbers.extend([row.line, *places, row.number(column, meaning)])
        except InputError as error:
            own.error = own.error or str(error)
    return found


def _from_markers(path: FilePath, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Uses the cumulative column, because some converters shift the rate column by a row."""
    for row in np.flatnonzero((np.diff(table[:, 1:], axis=0) < 0).any(axis=1))[:1]:
        raise InputError(
            f"{path}, line {table[row + 1, 0]:.0f}: the position or the cM value falls, which makes the rate "
            "negative. Sort the map, and remove markers that are out of order."
        )
    positions, first = np.unique(table[:, 1], return_index=True)
    centimorgans = table[first, 2]
    if centimorgans[-1] == centimorgans[0]:
        raise InputError(
            f"{path} has no genetic distance between its markers. Give a map whose cM column is filled in."
        )
    return positions, 0.01 * np.diff(centimorgans) / np.diff(positions)


def _from_intervals(path: FilePath, table: np.ndarray, shift: int) -> tuple[np.ndarray, np.ndarray]:
    line, left, right, rate = table[np.argsort(table[:, 1], kind="stable")].T
    for row in np.flatnonzero((right <= left) | (left < np.append(0, right[:-1])))[:1]:
        raise InputError(
            f"{path}, line {line[row]:.0f}: the interval is empty, negative or overlaps another. "
            "Give each base one rate, in rows of [contig] start end rate."
        )
    edges = np.union1d(left, right)
    rates = np.full(len(edges) - 1, np.nan)
    rates[np.searchsorted(edges, left)] = rate
    return edges + shift, rates
