"""One contig's calls, in tskit coordinates: the base with VCF position POS is [POS, POS + 1)."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from argsample.data.steps import Steps

MISSING = -1


@dataclass(frozen=True, eq=False)
class Samples:
    """Individuals in the input's order. Each owns `ploidy` neighbouring haplotypes."""

    names: tuple[str, ...]
    ploidy: np.ndarray  # int [individuals]
    populations: tuple[str, ...]  # a label for each individual
    ages: np.ndarray  # float64 [individuals], generations before the present

    @property
    def num_haplotypes(self) -> int:
        return int(self.ploidy.sum())

    @property
    def owner(self) -> np.ndarray:
        """The individual of each haplotype."""
        return np.repeat(np.arange(len(self.names)), self.ploidy)

    @property
    def first_haplotypes(self) -> np.ndarray:
        """The first haplotype of each individual."""
        return np.cumsum(self.ploidy) - self.ploidy


@dataclass(frozen=True, eq=False)
class Missingness:
    """The share of the callable bases in each window at which each haplotype has no call."""

    edges: np.ndarray  # float64 [windows + 1], from the data set's start to its end
    share: np.ndarray  # float32 [windows, haplotypes], 0 to 1


@dataclass(frozen=True, eq=False)
class Dataset:
    """Variant sites on [start, end), and where their absence is evidence."""

    contig: str
    start: int
    end: int
    sequence_length: float  # of the tree sequences to write; at least `end`
    samples: Samples
    positions: np.ndarray  # float64 [sites], strictly increasing, inside [start, end)
    alleles: list[tuple[str, ...]]  # two or more for each site, each one seen in its calls
    calls: np.ndarray  # int8 [sites, haplotypes]: an index into the site's alleles, or MISSING
    # The chance that a variant at a base would be among the sites: 0 where the base is not callable,
    # and otherwise the local share of SNPs that were kept. Spans [start, end).
    visibility: Steps
    missingness: Missingness | None = None  # None when every haplotype is called wherever any is
    # int32 [sites, individuals], or None when all phase is known. 0 marks a call whose order is known or
    # does not matter. A diploid's heterozygous calls that share a positive label are phased with one
    # another and with nothing else, so an unphased call has a label of its own.
    phase_sets: np.ndarray | None = None
    # float32 [sites, individuals, 3]: likelihood of 0, 1 and 2 copies of allele 1, largest 1 (haploids use
    # the first two). NaN where the call stands as it is. None unless asked for.
    genotype_likelihoods: np.ndarray | None = None
    ancestral: np.ndarray | None = None  # int8 [sites]: an index into the site's alleles, or MISSING
    tally: dict[str, int] = field(default_factory=dict)  # input records: "used", and the skipped by reason
    notes: tuple[str, ...] = ()  # sentences for the user on what was noticed and decided

    @property
    def num_haplotypes(self) -> int:
        return self.samples.num_haplotypes
