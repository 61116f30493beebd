"""The calls of a simulation, and the files in which a sampler gets them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import tskit

from argsample.analysis.files import write_lines
from argsample.data import MISSING
from argsample.validation.design import Design

VCF, TRUTH, SAMPLES, MASK = "data.vcf", "truth.trees", "samples.tsv", "uncalled.bed"


@dataclass(frozen=True, eq=False)
class Observations:
    positions: np.ndarray
    alleles: list[tuple[str, ...]]  # of each site, the ancestral one first
    calls: np.ndarray  # [sites, haplotypes]: an index into the site's alleles, or MISSING
    phased: bool = True

    @classmethod
    def of(cls, ts: tskit.TreeSequence) -> Observations:
        calls = np.empty((ts.num_sites, ts.num_samples), dtype=np.int8)
        alleles = []
        for row, variant in zip(calls, ts.variants(copy=False), strict=True):
            row[:] = variant.genotypes
            alleles.append(variant.alleles)
        return cls(ts.sites_position.astype(int), alleles, calls)

    @property
    def varies(self) -> np.ndarray:
        """Whether each site shows two alleles among its calls."""
        return ((self.calls != MISSING) & (self.calls < self.calls.max(axis=1, keepdims=True))).any(axis=1)


def write_inputs(folder: Path, design: Design, observed: Observations) -> dict[str, Any]:
    """Returns the keywords with which `sample` reads the files. Sites that look invariant are left out."""
    samples = design.samples
    write_lines(folder / VCF, _vcf_lines(design, observed))
    keywords: dict[str, Any] = {"source": folder / VCF, "region": design.region}
    if samples.ages.any() or len(set(samples.populations)) > 1:
        rows = zip(samples.names, samples.populations, map(str, samples.ages.tolist()), strict=True)
        write_lines(folder / SAMPLES, ["name\tpopulation\tage", *map("\t".join, rows)])
        keywords["samples"] = folder / SAMPLES
    if len(design.uncalled):
        write_lines(folder / MASK, bed_lines(design.contig, design.uncalled))
        keywords["exclude"] = folder / MASK
    return keywords


def bed_lines(contig: str, spans: np.ndarray) -> Iterator[str]:
    return (f"{contig}\t{left - 1:.0f}\t{right - 1:.0f}" for left, right in spans)


def _vcf_lines(design: Design, observed: Observations) -> Iterator[str]:
    yield "##fileformat=VCFv4.2"
    yield f"##contig=<ID={design.contig},length={design.end - 1}>"
    yield '##INFO=<ID=AA,Number=1,Type=String,Description="Ancestral allele">'
    yield '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">'
    yield "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *design.samples.names])
    joint = "|" if observed.phased else "/"
    template = np.frombuffer("\t".join(joint.join("." * p) for p in design.samples.ploidy).encode(), np.uint8)
    calls = observed.calls
    if not observed.phased:  # the order of a call must not give its phase away
        bounds = pairwise([0, *np.cumsum(design.samples.ploidy)])
        calls = np.hstack([np.sort(calls[:, first:last]) for first, last in bounds])
    for site in np.flatnonzero(observed.varies):
        text = template.copy()
        text[::2] = np.where(calls[site] == MISSING, ord("."), calls[site] + ord("0"))
        ancestral, *derived = observed.alleles[site]
        fixed = f"{design.contig}\t{observed.positions[site]}\t.\t{ancestral}\t{','.join(derived)}\t.\tPASS"
        yield f"{fixed}\tAA={ancestral}\tGT\t{text.tobytes().decode()}"
