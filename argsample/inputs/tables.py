"""The one reader of text tables, whether separated by tabs, semicolons, commas or spaces."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from argsample.errors import InputError
from argsample.inputs.files import FilePath, read_lines

SNIFFED_LINES = 50
NUMBER_IN_ANY_STYLE = re.compile(r"[-+]?([\d.,'\s]*\d|\d+\.)([eE][-+]?\d+)?")
SPACED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\s\d{3})+")
POINTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
COMMENT = re.compile(r"\s*#(?!N/A|(REF|DIV/0|VALUE|NUM|NULL)!|NAME\?)")  # but not a spreadsheet's error


class Row(NamedTuple):
    path: FilePath
    line: int
    text: str
    fields: list[str]  # stripped, with no empty ones at the end
    commented: bool  # the line began with '#', which `fields` leaves out
    separator: str | None  # None for white space

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {message}")

    def number(self, column: int, meaning: str, is_position: bool = False) -> float:
        if column >= len(self.fields):
            raise self.error(f"{meaning} is absent. Give it in column {column + 1}.")
        value = as_number(self.fields[column])
        if value is None:
            raise self.error(
                f"{meaning} is '{self.fields[column]}', which is not a number. Write it like 1500 or 1.5e-8."
            )
        # Spreadsheets write semicolons where the comma is the decimal mark, and 1.500 means 1500.
        suspect = "." in self.fields[column] and (is_position or self.separator == ";")
        if suspect and POINTED_THOUSANDS.fullmatch(self.fields[column]):
            raise self.error(
                f"{meaning} is '{self.fields[column]}', whose point may mark thousands. "
                "Write positions as whole numbers, and save the table with tabs and no thousands separators."
            )
        return value


def as_number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def read_rows(path: FilePath) -> Iterator[Row]:
    """Every row that is not empty."""
    lines = read_lines(path)
    head = list(islice(lines, SNIFFED_LINES))
    separator = _separator([line for line in head if line.strip() and not line.startswith("#")])
    for number, line in enumerate(chain(head, lines), start=1):
        if "\0" in line:
            raise InputError(
                f"{path}, line {number} holds a NUL byte. Save the table as plain text in UTF-8."
            )
        if '"' in line:
            line = line if separator else line.strip().replace("\t", " ")
            cells = next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
        else:
            cells = line.split(separator)
        commented = bool(cells) and COMMENT.match(cells[0]) is not None
        if commented:
            cells = cells[0].lstrip("# ").split() + cells[1:]
        fields = [cell.strip() for cell in cells]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            yield Row(path, number, line.strip(), fields, commented, separator)


def _separator(lines: list[str]) -> str | None:
    """The separator that most lines hold, or None for white space."""
    for separator in "\t;,":
        if 2 * sum(separator in line.strip() for line in lines) > len(lines):
            return separator
    return None


def read_numeric_rows(path: FilePath, layout: str) -> tuple[list[str], Iterator[Row]]:
    """The lower-cased header, if any, and the data rows: those from the first that holds two numbers."""
    rows = map(_split_at_spaces, read_rows(path))
    preamble: list[Row] = []
    for first in islice(rows, 10 * SNIFFED_LINES):
        if not first.commented and _count_numbers(first) >= 2:
            break
        preamble.append(first)
    else:
        raise InputError(f"{path} holds no rows of numbers. Give {layout}.")
    alike = [row for row in preamble if len(row.fields) == len(first.fields)]
    for row in preamble[-1:]:
        # A damaged first row must not pass for a title.
        resembles = row in alike or row.fields[0] == first.fields[0] or _count_numbers(row) == len(row.fields)
        if resembles and _count_numbers(row) and not row.commented:
            raise row.error(f"'{' '.join(row.fields)}' is neither a header nor data. Give {layout}.")
    names = [name.lower() for name in alike[-1].fields] if alike and not _count_numbers(alike[-1]) else []
    return names, chain([first], (row for row in rows if not row.commented))


def _split_at_spaces(row: Row) -> Row:
    """Typed tables mix tabs with spaces, and line their columns up with several tabs."""
    if all(row.fields) and " " not in row.text and '"' not in row.text:
        return row
    # Between commas or semicolons, a space is part of its cell.
    may_mix = row.separator in (None, "\t") or len(row.fields) == 1
    fields: list[str] = []
    for cell in filter(None, row.fields):
        # A unit in brackets stays with its heading.
        fields += (
            re.split(r"\s+(?![\s(])", cell) if may_mix and not SPACED_THOUSANDS.fullmatch(cell) else [cell]
        )
    return row._replace(fields=fields)


def find_column(header: list[str], pattern: str) -> int | None:
    """The first column whose name starts with the regular expression."""
    return next((column for column, name in enumerate(header) if re.match(pattern, name)), None)


def _count_numbers(row: Row) -> int:
    """With those in a style that is refused, so that their rows do not pass for titles."""
    return sum(NUMBER_IN_ANY_STYLE.fullmatch(field) is not None for field in row.fields)
