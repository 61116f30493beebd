"""One draw's phased and imputed genotypes, with the support that the other draws give them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from argsample.analysis.alleles import UNSEEN, SiteAlleles
from argsample.analysis.haplotypes import Groups, Haplotypes, Names
from argsample.analysis.over_draws import draw_indexes
from argsample.analysis.stretches import Stretch, stretches_of
from argsample.analysis.table import one_field
from argsample.errors import InputError
from argsample.runs.posterior import Posterior
from argsample.version import __version__

_FIELDS = (
    '##INFO=<ID=AA,Number=1,Type=String,Description="Most probable ancestral allele">',
    '##INFO=<ID=AAP,Number=1,Type=Float,Description="Share of draws in which AA is ancestral">',
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype in one posterior draw">',
    '##FORMAT=<ID=GS,Number=1,Type=Float,Description="Share of draws with this genotype, phase aside">',
    '##FORMAT=<ID=HS,Number=1,Type=Float,Description="Share of draws that phase this diploid heterozygote'
    ' with the one before it in the same way">',
)
_COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")
_NOT_IN_CONTIG_NAMES = re.compile(r"""[\s\\,"'`()\[\]{}<>]""")


def vcf_lines(
    posterior: Posterior,
    *,
    draw: int = -1,
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
) -> Iterator[str]:
    """The lines of a VCF that holds one draw's calls, so that they are consistent along each haplotype.

    Arguments are checked before the first line is given.
    """
    plans = []
    for stretch in stretches_of(posterior, region):
        if _NOT_IN_CONTIG_NAMES.search(stretch.result.contig):
            raise InputError(
                f"VCF forbids the contig name {stretch.result.contig!r}. Rename it in the input."
            )
        haplotypes = Haplotypes.of(stretch.result)
        individuals = haplotypes.group("individual", haplotypes.choose(samples, population))
        plans.append((stretch, individuals, draw_indexes(stretch.result, [draw])[0]))
    names = list(dict.fromkeys(name for _, individuals, _ in plans for name in individuals))
    yield from ("##fileformat=VCFv4.2", f"##source=argsample {__version__}", *_FIELDS)
    yield from (f"##contig=<ID={stretch.result.contig}>" for stretch, _, _ in plans)
    yield "\t".join([*_COLUMNS, *map(one_field, names)])
    for stretch, individuals, index in plans:
        yield from _records(stretch, individuals, index, names)


@dataclass(eq=False)
class _Individual:
    """The calls that are written, [sites, ploidy], and how many draws agree with them."""

    calls: np.ndarray

    def __post_init__(self) -> None:
        self.genotypes = _without_phase(self.calls)
        is_diploid = self.calls.shape[1] == 2
        self.heterozygous = np.flatnonzero((self.calls[:, 0] != self.calls[:, -1]) & is_diploid)
        self.same_genotype = np.zeros(len(self.calls), dtype=np.int32)
        self.same_phase = np.zeros(len(self.heterozygous[1:]), dtype=np.int32)

    def compare(self, calls: np.ndarray) -> None:
        same = (_without_phase(calls) == self.genotypes).all(axis=0)
        self.same_genotype += same
        same = same[self.heterozygous]
        swapped = calls[self.heterozygous, 0] != self.calls[self.heterozygous, 0]
        self.same_phase += same[1:] & same[:-1] & (swapped[1:] == swapped[:-1])

    def cells(self, num_draws: int) -> np.ndarray:
        """GT:GS:HS at each site. Equal cells share one string."""
        same_phase = np.full(len(self.calls), -1)
        same_phase[self.heterozygous[1:]] = self.same_phase
        rows = np.column_stack([self.calls, self.same_genotype, same_phase])
        distinct, which = np.unique(rows, axis=0, return_inverse=True)
        texts = [
            "|".join("." if call == UNSEEN else str(call) for call in calls)
            + f":{genotype / num_draws:.3g}:{'.' if phase < 0 else f'{phase / num_draws:.3g}'}"
            for *calls, genotype, phase in distinct.tolist()
        ]
        return np.array(texts, dtype=object)[which.ravel()]


def _without_phase(calls: np.ndarray) -> np.ndarray:
    """[ploidy, sites], sorted within each site. Sorting many rows of two is slow."""
    first, last = calls[:, 0], calls[:, -1]
    if calls.shape[1] <= 2:
        return np.stack([np.minimum(first, last), np.maximum(first, last)])
    return np.sort(calls, axis=1).T


def _records(stretch: Stretch, groups: Groups, index: int, names: list[str]) -> Iterator[str]:
    result = stretch.result
    written = result.draws[index].load()
    alleles = SiteAlleles(result.alleles, stretch.sites(written))
    calls = alleles.calls(written)
    individuals = {name: _Individual(calls[:, nodes]) for name, nodes in groups.items()}
    votes = alleles.empty_tally()
    for ts in result:
        votes[np.arange(len(votes)), alleles.ancestral(ts)] += 1
        calls = alleles.calls(ts)
        for name, nodes in groups.items():
            individuals[name].compare(calls[:, nodes])

    absent = np.full(len(votes), ".", dtype=object)
    cells = [individuals[name].cells(len(result)) if name in individuals else absent for name in names]
    positions = written.sites_position[alleles.sites].astype(int)
    for position, listed, tally, *row in zip(positions, alleles.listed, votes[:, :-1], *cells, strict=True):
        info = f"AA={listed[tally.argmax()]};AAP={tally.max() / len(result):.3g}"
        fixed = [result.contig, str(position), ".", listed[0], ",".join(listed[1:]) or ".", ".", "PASS", info]
        yield "\t".join([*fixed, "GT:GS:HS", *row])
