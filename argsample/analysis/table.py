"""The table that every summary returns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_ESCAPES = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})
_ROWS_FORMATTED_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Named columns of equal length. `table["mean"]` is an array; `pandas.DataFrame(table.columns)` works."""

    columns: dict[str, np.ndarray]

    @classmethod
    def of(cls, **columns: ArrayLike) -> Table:
        """Columns broadcast against one another and flattened, the last axis varying fastest."""
        arrays = np.broadcast_arrays(*map(_as_column, columns.values()))
        return cls({name: array.flatten() for name, array in zip(columns, arrays, strict=True)})

    @classmethod
    def stack(cls, tables: Iterable[Table], num_rows: int | None = None) -> Table:
        """One below another. Given the rows in all, it holds one part at a time, which halves the memory."""
        if num_rows is None:
            tables = list(tables)
            num_rows = sum(map(len, tables))
        columns: dict[str, np.ndarray] = {}
        filled = 0
        for table in tables:
            columns = columns or {
                name: np.empty(num_rows, part.dtype) for name, part in table.columns.items()
            }
            for name, column in columns.items():
                column[filled : filled + len(table)] = table[name]
            filled += len(table)
        return cls(columns)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def where(self, rows: np.ndarray | slice) -> Table:
        return Table({name: column[rows] for name, column in self.columns.items()})

    def cells(self) -> Iterator[tuple[str, ...]]:
        """Each row as text: numbers to six digits, NaN as NA."""
        for first in range(0, len(self), _ROWS_FORMATTED_AT_ONCE):
            part = self.where(slice(first, first + _ROWS_FORMATTED_AT_ONCE))
            yield from zip(*map(_as_text, part.columns.values()), strict=True)

    def lines(self) -> Iterator[str]:
        """Tab-separated. The header starts with #, which makes a track a valid BED file."""
        yield "#" + "\t".join(self.columns)
        yield from map("\t".join, self.cells())

    def aligned(self) -> str:
        """Padded with spaces, for a person to read."""
        rows = [tuple(self.columns), *self.cells()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def __repr__(self) -> str:
        return f"{self.where(slice(10)).aligned()}\n[{len(self)} rows]"


def one_field(text: str) -> str:
    """Text that cannot split a row or a column."""
    return text.translate(_ESCAPES)


def _as_column(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values)
    return array.astype(object) if array.dtype.kind in "UT" else array  # rows then share their strings


def _as_text(column: np.ndarray) -> list[str]:
    values = column.tolist()
    if column.dtype.kind == "f":
        return [f"{value:.6g}" if value == value else "NA" for value in values]
    if column.dtype.kind == "b":
        return ["yes" if value else "no" for value in values]
    texts = {value: one_field(str(value)) for value in set(values)}
    return [texts[value] for value in values]
