"""The draws of a run, with what is needed to judge and summarise them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from argsample.data import Steps, contig_key
from argsample.errors import InputError
from argsample.runs.trace import Trace

if TYPE_CHECKING:
    import tskit


@dataclass(frozen=True, eq=False)
class Draw:
    chain: int
    round: int
    load: Callable[[], tskit.TreeSequence]


@dataclass(frozen=True, eq=False)
class ContigResult:
    """One contig's draws. They have edges on [start, end) only."""

    contig: str
    start: int
    end: int
    draws: Sequence[Draw]
    trace: Trace
    visibility: Steps  # as in Dataset
    mutation_rate: Steps  # per base per generation, before visibility
    recombination_rate: Steps  # per base per generation: as given, or the posterior mean
    alleles: Sequence[tuple[str, ...]]  # of each site, in the input's order
    tally: dict[str, int]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.draws)

    def __iter__(self) -> Iterator[tskit.TreeSequence]:
        return (draw.load() for draw in self.draws)


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """Posterior ARGs: index or iterate to get tree sequences, which are read as they are needed.

    With several contigs, choose one first: `posterior.contig("2")[0]`.
    """

    results: Sequence[ContigResult]
    settings: dict[str, Any]  # every option of `sample`, given or chosen
    folder: Path | None = None

    @property
    def contigs(self) -> list[str]:
        return [result.contig for result in self.results]

    def contig(self, name: str) -> Posterior:
        """The part of this posterior that belongs to one contig."""
        found = [r for r in self.results if contig_key(r.contig) == contig_key(name)]
        if not found:
            raise InputError(f"The run has no contig {name!r}. It has: {', '.join(self.contigs)}.")
        return Posterior(found, self.settings, self.folder)

    @property
    def result(self) -> ContigResult:
        """The only contig's result."""
        if len(self.results) > 1:
            raise InputError(f"The run has several contigs ({', '.join(self.contigs)}). Choose one.")
        return self.results[0]

    @property
    def trace(self) -> Trace:
        return self.result.trace

    def __len__(self) -> int:
        return len(self.result)

    def __iter__(self) -> Iterator[tskit.TreeSequence]:
        return iter(self.result)

    @overload
    def __getitem__(self, index: int) -> tskit.TreeSequence: ...

    @overload
    def __getitem__(self, index: slice) -> list[tskit.TreeSequence]: ...

    def __getitem__(self, index: int | slice) -> tskit.TreeSequence | list[tskit.TreeSequence]:
        if isinstance(index, slice):
            return [draw.load() for draw in self.result.draws[index]]
        return self.result.draws[index].load()

    def __repr__(self) -> str:
        contigs = ", ".join(f"{result.contig}:{result.start}-{result.end - 1}" for result in self.results)
        return f"<Posterior: {len(self.results[0])} draws of {contigs}, in {self.folder or 'memory'}>"
