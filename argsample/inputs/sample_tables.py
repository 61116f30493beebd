"""Tables of sample names, with their populations and ages."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from argsample.inputs.files import FilePath
from argsample.inputs.tables import Row, as_number, read_rows

HEADINGS = {
    "name": {"name", "names", "sample", "samples", "id", "iid", "individual", "sampleid", "samplename"},
    "population": {"population", "populations", "pop", "populationcode", "group", "deme"},
    "age": {"age", "ages", "time", "generations", "agegenerations", "ageingenerations", "agegen"},
}
# Words in other headings under which ages may stand, in whatever unit
MAY_BE_AGES = re.compile(
    r"\b(ages?|time|date|years?|yrs?|(cal|y)?bp|ky?a|gens?|generations)\b", re.IGNORECASE
)


@dataclass
class SampleTable:
    source: str
    names: list[str] = field(default_factory=list)
    populations: dict[str, str] = field(default_factory=dict)
    ages: dict[str, float] = field(default_factory=dict)
    heads_ages: bool = False  # whether a header names a column of ages, read or not
    notes: list[str] = field(default_factory=list)


def read_sample_table(path: FilePath, known: Collection[str], with_ages: bool) -> SampleTable:
    table = SampleTable(str(path))
    # A name may hold a space or a comma, so a line that is a whole name is not split.
    rows = [
        row._replace(fields=[row.text], commented=False) if row.text in known else row
        for row in read_rows(path)
    ]
    columns, rows = _split_header(rows, known, with_ages)
    table.heads_ages = "age" in columns
    if not columns:
        columns, rows = _guess_columns(rows, known, with_ages, table.notes)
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
    start = 0
    for index, row in enumerate(rows):
        if not row.commented and any(cell in known for cell in row.fields):
            break
        words = ["".join(filter(str.isalpha, cell.lower())) for cell in row.fields]
        found = {key: words.index(word) for key in HEADINGS for word in words[::-1] if word in HEADINGS[key]}
        fits = len(row.fields) >= len(rows[-1].fields) and (len(rows[-1].fields) > 1 or len(words) == 1)
        if fits and ("name" in found or (found and 0 not in found.values())):
            columns, start = {"name": 0} | found, index + 1
            for cell in row.fields if with_ages and "age" not in found else ():
                if MAY_BE_AGES.search(" ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", cell))):
                    raise row.error(
                        f"the column '{cell}' may hold ages. If so, head it 'age', and divide any years by "
                        "the generation time. Otherwise rename it."
                    )
    return columns, [row for row in rows[start:] if not row.commented]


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
