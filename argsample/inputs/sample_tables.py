"""Tables of sample names, with their populations and ages."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from argsample.inputs.files import FilePath
from argsample.inputs.tables import POINTED_THOUSANDS, Row, as_number, read_rows

HEADINGS = {
    "name": {"name", "names", "sample", "samples", "id", "iid", "individual", "sampleid", "samplename"},
    "population": {"population", "populations", "pop", "populationcode", "group", "deme"},
    "age": {"age", "ages", "time", "generations", "agegenerations", "ageingenerations", "agegen"},
}
AGE_IN_YEARS = re.compile("(age|time|date)(in)?(years?|yrs?|(cal)?bp|ky?a)")
# Words in other headings under which ages may stand, in whatever unit
MAY_BE_AGES = re.compile(r"\b(ages?|time|date|years?|yrs?|ky?a|gens|generations)\b|^(cal ?|y ?)?bp$")


@dataclass
class SampleTable:
    source: str
    names: list[str] = field(default_factory=list)
    populations: dict[str, str] = field(default_factory=dict)
    ages: dict[str, float] = field(default_factory=dict)
    has_unread_ages: bool = False
    notes: list[str] = field(default_factory=list)


def read_sample_table(path: FilePath, known: Collection[str], with_ages: bool) -> SampleTable:
    table = SampleTable(str(path))
    # A name may hold a space or a comma, so a line that is a whole name is not split.
    rows = [
        row._replace(fields=[row.text], commented=False) if row.text in known else row
        for row in read_rows(path)
    ]
    columns, rows = _split_header(rows, known, with_ages)
    table.has_unread_ages = not with_ages and "age" in columns and _varies(rows, columns["age"])
    if not columns:
        columns, rows = _guess_columns(rows, known, with_ages, table.notes)
    if with_ages and "age" in columns:
        _check_no_thousands(rows, columns["age"])
    for row in rows:
        cells = {key: row.fields[column] for key, column in columns.items() if column < len(row.fields)}
        name, label = cells.get("name"), cells.get("population")
        if not name:
            raise row.error("the sample's name is empty. Give it, or delete the row.")
        table.names.append(name)
        if label and table.populations.setdefault(name, label) != label and name in known:
            raise row.error(f"'{name}' is given a second population. Keep one row for each sample.")
        if with_ages and cells.get("age"):
            age = row.number(columns["age"], "the age")
            if age < 0 or table.ages.setdefault(name, age) != age:
                raise row.error(f"'{name}' needs one age of 0 or more, in generations before the present.")
    return table


def _split_header(
    rows: list[Row], known: Collection[str], with_ages: bool
) -> tuple[dict[str, int], list[Row]]:
    """The columns that a header names, if one comes before the first sample, and the rows of data."""
    columns: dict[str, int] = {}
    start, has_columns = 0, any(len(row.fields) > 1 and row.fields[0] in known for row in rows)
    has_columns |= bool(rows) and len(rows[-1].fields) > 1
    for index, row in enumerate(rows):
        if not row.commented and any(cell in known for cell in row.fields):
            break
        words = ["".join(filter(str.isalpha, cell.lower())) for cell in row.fields]
        found = {key: words.index(word) for key in HEADINGS for word in words[::-1] if word in HEADINGS[key]}
        fits = len(row.fields) >= len(rows[-1].fields) and (has_columns or len(words) == 1)
        if fits and ("name" in found or (found and 0 not in found.values())):
            columns, start = {"name": 0} | found, index + 1
    data = [row for row in rows[start:] if not row.commented]
    if columns and "age" not in columns and with_ages:
        _check_no_other_ages(rows[start - 1], data)
    return columns, data


def _check_no_other_ages(header: Row, rows: list[Row]) -> None:
    for column, heading in enumerate(header.fields):
        words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", heading)).lower()
        if MAY_BE_AGES.search(words) and _varies(rows, column):
            raise header.error(
                f"the column '{heading}' may hold ages. If so, head it 'age', and divide any years by "
                "the generation time. Otherwise rename it."
            )
        if AGE_IN_YEARS.match(words.replace(" ", "")):  # whatever the column holds
            raise header.error(
                "the ages are in years. Divide them by the generation time, and head them 'age'."
            )


def _check_no_thousands(rows: list[Row], column: int) -> None:
    """Ages like 1.800 and 4.200, with none that shows the point to be a decimal one."""
    pointed = [row for row in rows if "." in "".join(row.fields[column : column + 1])]
    if all(POINTED_THOUSANDS.fullmatch(row.fields[column]) for row in pointed):
        for row in (row for row in pointed if row.fields[column].endswith("0")):
            raise row.error(
                f"the age is '{row.fields[column]}', whose point may mark thousands. Write a whole number."
            )


def _varies(rows: list[Row], column: int) -> bool:
    """Whether it holds different numbers. A cell without one counts as 0, as for a modern sample."""
    return len({as_number("".join(row.fields[column : column + 1])) or 0 for row in rows}) > 1


def _guess_columns(
    rows: list[Row], known: Collection[str], with_ages: bool, notes: list[str]
) -> tuple[dict[str, int], list[Row]]:
    """Without a header the columns are name, population and age, or ARGweaver's name and age."""
    if len(rows) > 1 and rows[0].fields[0] not in known and len(rows[0].fields) != len(rows[1].fields):
        notes.append(f"Line {rows[0].line} of {rows[0].path} is taken as a title.")
        rows = rows[1:]
    longer = [row.fields for row in rows if len(row.fields) > 1]
    if with_ages and longer and all(len(row) == 2 and as_number(row[1]) is not None for row in longer):
        notes.append(
            f"The second column of {rows[0].path} is taken as ages in generations. "
            "If it holds populations, add the header 'name population'."
        )
        return {"name": 0, "age": 1}, rows
    return {"name": 0, "population": 1, "age": 2}, rows
