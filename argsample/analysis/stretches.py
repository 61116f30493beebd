"""The parts of the genome that an analysis covers, and their windows.

Everything here is in tskit coordinates, where the base with VCF position POS is [POS, POS + 1).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import tskit

from argsample.data import Steps
from argsample.errors import InputError
from argsample.inputs import parse_region
from argsample.runs.posterior import ContigResult, Posterior

WIDEST_DEFAULT_WINDOW = 10_000


@dataclass(frozen=True, eq=False)
class Stretch:
    """[left, right) of one contig's draws."""

    result: ContigResult
    left: int
    right: int

    @property
    def first_base(self) -> int:
        """Position 0, which only tree-sequence input has, cannot be written in BED or 1-based formats."""
        return max(self.left, 1)

    def window_edges(self, width: int) -> np.ndarray:
        """Inner edges fall on multiples of the width in BED, so that tracks of different runs line up."""
        first_inner = ((self.first_base - 1) // width + 1) * width + 1
        inner = np.arange(first_inner, self.right, width)
        return np.concatenate([[self.first_base], inner, [self.right]]).astype(float)

    def sites(self, ts: tskit.TreeSequence) -> np.ndarray:
        """The ids of the sites inside."""
        return np.arange(*np.searchsorted(ts.sites_position, [self.left, self.right]))

    def trees(self, ts: tskit.TreeSequence) -> Iterator[tuple[int, int, tskit.Tree]]:
        """Each tree with the part [left, right) of the stretch that it covers. One Tree object is reused."""
        tree = tskit.Tree(ts)
        left = self.first_base
        while left < self.right:
            tree.seek(left)
            right = min(int(tree.interval.right), self.right)
            yield left, right, tree
            left = right

    def __str__(self) -> str:
        return f"{self.result.contig}:{self.left}-{self.right - 1}"


def stretches_of(posterior: Posterior, region: str | None) -> list[Stretch]:
    """Every contig whole, or the part of one that a region (1-based, ends included) overlaps."""
    if not isinstance(posterior, Posterior):
        raise InputError(
            f"A {type(posterior).__name__} is no posterior. Give what `sample` or `load` returns."
        )
    if not all(len(result) for result in posterior.results):
        raise InputError("The run has no draws yet. Continue it with `argsample sample --resume`.")
    if region is None:
        return [Stretch(result, result.start, result.end) for result in posterior.results]
    asked = None if region in posterior.contigs else parse_region(region)  # a name may hold a colon
    [whole] = stretches_of(posterior.contig(region if asked is None else asked.contig), None)
    if asked is None:
        return [whole]
    left = whole.left if asked.start is None else max(asked.start, whole.left)
    right = whole.right if asked.end is None else min(asked.end + 1, whole.right)
    if left >= right:
        raise InputError(f"The region {region} lies outside the run, which covers {whole}.")
    return [Stretch(whole.result, left, right)]


def only_stretch(posterior: Posterior, region: str | None) -> Stretch:
    """For what cannot span contigs."""
    first, *others = stretches_of(posterior, region)
    if others:
        raise InputError(
            f"The run has several contigs ({', '.join(posterior.contigs)}). Give one as the region."
        )
    return first


def window_width(stretches: Sequence[Stretch], window: int | None) -> int:
    """By default the largest power of ten, up to 10 kb, that gives the longest stretch 50 windows."""
    if window is None:
        longest = max(stretch.right - stretch.left for stretch in stretches)
        return min(10 ** int(np.log10(max(longest / 50, 1))), WIDEST_DEFAULT_WINDOW)
    if not (window >= 1 and float(window).is_integer()):
        raise InputError(f"The window is {window}. Give a whole number of bases, at least 1.")
    return int(window)


def callable_bases(result: ContigResult) -> Steps:
    """1 on them, and 0 elsewhere."""
    return Steps(result.visibility.edges, (result.visibility.values > 0).astype(float))


def bed_columns(result: ContigResult, lefts: np.ndarray, rights: np.ndarray) -> dict[str, np.ndarray]:
    """The columns that open every track: BED coordinates and the share of the bases that were callable."""
    is_callable = callable_bases(result)
    return {
        "contig": np.array(result.contig),
        "start": np.maximum(lefts.astype(int) - 1, 0),
        "end": rights.astype(int) - 1,
        "callable": (is_callable.cumulative(rights) - is_callable.cumulative(lefts)) / (rights - lefts),
    }
