"""What a contig's name says about it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol, TypeVar


class OnContig(Protocol):
    @property
    def contig(self) -> str: ...


T = TypeVar("T", bound=OnContig)


def contig_key(name: str) -> str:
    """Equal for two spellings of one contig, such as `chr2` and `2`."""
    return name.casefold().removeprefix("chr")


def is_autosome(name: str) -> bool:
    """False for the usual names of sex chromosomes and organelles."""
    others = "x y z w m mt mito mitochondrion mitochondrion_genome c cp pt pltd"
    return contig_key(name) not in others.split()


def by_history(items: Iterable[T]) -> list[list[T]]:
    """The autosomes share a population history. Each other contig has its own."""
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault("" if is_autosome(item.contig) else item.contig, []).append(item)
    return list(groups.values())
