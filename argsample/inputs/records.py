"""What every format's reader is asked for, and what it hands to the shared finishing step."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from argsample.data import Samples
from argsample.errors import InputError
from argsample.inputs.calls import blocks, keep_rows
from argsample.inputs.files import FilePath
from argsample.inputs.region import Region

UNPHASED = -1  # in Records.phase: a call that is phased with no other
INVARIANT = "not varying among the samples"  # a reason in the tally


class UnusableContig(InputError):
    """One contig has nothing to sample from. The input's other contigs may."""


@dataclass(frozen=True)
class Request:
    region: Region | None
    samples: FilePath | Iterable[str] | None
    populations: FilePath | Mapping[str, str] | None
    own_ancestral: bool  # take ancestral alleles from the input itself
    genotype_likelihoods: bool

    @property
    def contig_name(self) -> str:
        """The name of the contig in formats that give none."""
        return self.region.contig if self.region else "1"

    @property
    def limits(self) -> tuple[float, float]:
        """The half-open range of positions that is wanted."""
        region = self.region or Region(self.contig_name)
        return region.start or -math.inf, (region.end or math.inf) + 1

    def within(self, positions: np.ndarray) -> slice:
        return slice(*np.searchsorted(positions, self.limits))


@dataclass
class Coverage:
    """The stretches that the input has records for, and which haplotypes have no call in each."""

    left: np.ndarray  # float64 [stretches], sorted
    right: np.ndarray
    uncalled: np.ndarray  # uint8 [stretches, haplotypes / 8], from np.packbits
    exhaustive: bool  # invariant bases have records too, so that a base with none was not called

    @classmethod
    def of_variants(cls, positions: np.ndarray, calls: np.ndarray) -> Coverage:
        uncalled = np.empty((len(calls), -(-calls.shape[1] // 8)), dtype=np.uint8)
        for rows in blocks(*calls.shape):
            uncalled[rows] = np.packbits(calls[rows] < 0, axis=1)
        return cls(positions.copy(), np.floor(positions) + 1, uncalled, exhaustive=False)

    def columns(self, num_haplotypes: int) -> Iterator[np.ndarray]:
        """For each haplotype, whether it is uncalled in each stretch."""
        for haplotype in range(num_haplotypes):
            yield self.uncalled[:, haplotype // 8] & (128 >> haplotype % 8) > 0

    def joined(self, joinable: np.ndarray | bool = True) -> Coverage:
        """With each joinable stretch added to the one before, if they touch and lack the same calls."""
        alike = (self.left[1:] == self.right[:-1]) & (self.uncalled[1:] == self.uncalled[:-1]).all(axis=1)
        apart = ~(alike & joinable)
        first, last = np.append(True, apart), np.append(apart, True)
        return Coverage(self.left[first], self.right[last], self.uncalled[first], self.exhaustive)

    @classmethod
    def concatenate(cls, parts: list[Coverage], exhaustive: bool) -> Coverage:
        left, right, uncalled = zip(*((part.left, part.right, part.uncalled) for part in parts), strict=True)
        return cls(np.concatenate(left), np.concatenate(right), np.concatenate(uncalled), exhaustive)


@dataclass
class Records:
    """One contig as it was read, for the chosen samples and region. Finishing changes it in place."""

    source: str  # names the input in messages
    contig: str
    samples: Samples
    positions: np.ndarray  # float64 [sites], strictly increasing
    alleles: list[tuple[str, ...]]  # may list alleles that no call has
    calls: np.ndarray  # int8 [sites, haplotypes]; a site need not vary
    coverage: Coverage
    contig_start: int = 1
    contig_end: int | None = None  # exclusive
    whole: bool = False  # the input states that it describes all of [contig_start, contig_end)
    phase: np.ndarray | None = None  # int32 [sites, individuals]: 0, UNPHASED or a phase set's number
    likelihoods: np.ndarray | None = None  # float32 [sites, individuals, 3], for the two alleles seen
    ancestral: np.ndarray | None = None  # str [sites]: the ancestral allele, where it is known
    discarded: np.ndarray = field(default_factory=lambda: np.empty(0))  # positions of SNPs left out
    invariant: np.ndarray = field(default_factory=lambda: np.empty(0))  # of SNPs dropped for not varying
    tally: Counter[str] = field(default_factory=Counter)  # records skipped so far, by reason
    other_samples: Collection[str] = ()  # of the input, which were not chosen
    listed_contigs: Collection[str] = ()  # in the input's header, whether read or not
    notes: list[str] = field(default_factory=list)

    @property
    def place(self) -> str:
        return f"{self.source}, contig {self.contig}"

    def keep_sites(self, keep: np.ndarray, reason: str) -> None:
        """Drops the other sites, and tallies them under `reason`."""
        self.tally[reason] += int(np.count_nonzero(~keep))
        self.alleles = [alleles for alleles, kept in zip(self.alleles, keep.tolist(), strict=True) if kept]
        for name in ("positions", "calls", "phase", "likelihoods", "ancestral"):
            if (array := getattr(self, name)) is not None:
                setattr(self, name, keep_rows(array, keep))
