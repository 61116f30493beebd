"""A contig, or part of one, as the user names it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from argsample.errors import InputError


@dataclass(frozen=True)
class Region:
    """1-based, both ends included. An end that is None is open."""

    contig: str
    start: int | None = None
    end: int | None = None

    def __post_init__(self) -> None:
        if not self.contig:
            raise InputError(f"The region '{self}' names no contig. Write CHR or CHR:START-END.")
        if self.start is not None and self.start < 1:
            raise InputError(f"The region '{self}' starts before base 1. Positions are 1-based.")
        if self.end is not None and self.end < (self.start or 1):
            raise InputError(f"The region '{self}' is empty: it ends before it starts. Write CHR:START-END.")

    def __str__(self) -> str:
        if self.start is None and self.end is None:
            return self.contig
        return f"{self.contig}:{'' if self.start is None else self.start}-{self.end or ''}"


def parse_region(text: str) -> Region:
    """Reads CHR, CHR:START-END or CHR:START-. Numbers may hold commas."""
    contig, colon, coordinates = text.strip().rpartition(":")
    if not colon:
        return Region(coordinates)
    if match := re.fullmatch(r"(\d+)-(\d*)", re.sub(r"[,\s]", "", coordinates)):
        return Region(contig, int(match[1]), int(match[2]) if match[2] else None)
    raise InputError(
        f"The region '{text}' cannot be read. Write CHR or CHR:START-END, such as 2:136,400,000-136,700,000."
    )
