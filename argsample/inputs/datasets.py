"""Reading any genotype input into one data set for each contig."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from argsample.data import Dataset, by_history
from argsample.errors import InputError
from argsample.inputs.ancestral import add_ancestral_bases
from argsample.inputs.doubling import settle_doubled_haplotypes
from argsample.inputs.files import FilePath
from argsample.inputs.finish import finish
from argsample.inputs.formats import read_records
from argsample.inputs.loci import check_not_fragments
from argsample.inputs.masks import read_masks
from argsample.inputs.ploidy import collapse
from argsample.inputs.records import Request, UnusableContig
from argsample.inputs.region import Region, parse_region
from argsample.inputs.wording import listing

if TYPE_CHECKING:
    import tskit


def read_datasets(
    source: FilePath | tskit.TreeSequence | ArrayLike,
    *,
    region: str | Region | None = None,
    samples: FilePath | Iterable[str] | None = None,
    populations: FilePath | Mapping[str, str] | None = None,
    include: FilePath | None = None,
    exclude: FilePath | None = None,
    sample_masks: FilePath | Mapping[str, FilePath] | None = None,
    ancestral: FilePath | None = None,
    positions: ArrayLike | None = None,
    variant_fraction: float | None = None,
    genotype_likelihoods: bool = False,
    collapse_inbred: bool = False,
) -> list[Dataset]:
    """One data set for each contig, in the input's order. docs/inputs.md describes the formats and options.

    `source` is the path of a VCF, BCF, aligned FASTA, .sites, .trees or .tsz file, a tree sequence, or an
    array of phased calls, [sites, haplotypes] or [sites, individuals, ploidy], with its `positions`.
    """
    if variant_fraction is not None and not 0 < variant_fraction <= 1:
        raise InputError(
            f"--variant-fraction is {variant_fraction}. Give the share of variants kept: above 0, at most 1."
        )
    if region is not None and not isinstance(region, Region):
        region = parse_region(str(region))
    own_ancestral = ancestral is not None and os.fspath(ancestral) == "AA"
    request = Request(region, samples, populations, own_ancestral, genotype_likelihoods)
    contigs = read_records(source, positions, request)
    if genotype_likelihoods and all(records.likelihoods is None for records in contigs):
        raise InputError(
            f"{contigs[0].source} has no PL or GL values at its SNPs. Leave out --genotype-likelihoods."
        )
    if own_ancestral and all(records.ancestral is None for records in contigs):
        raise InputError(
            f"{contigs[0].source} states no ancestral alleles (INFO/AA). "
            "Give --ancestral a FASTA file, or leave it out."
        )
    if ancestral is not None and not own_ancestral:
        add_ancestral_bases(ancestral, contigs)
    check_not_fragments(contigs)
    masks = read_masks(include, exclude, sample_masks, contigs)
    if collapse_inbred:
        for records in contigs:
            collapse(records, np.ones(len(records.samples.names), bool), "all individuals")
    else:
        for group in by_history(contigs):
            settle_doubled_haplotypes(group)
    datasets: list[Dataset] = []
    unusable: dict[str, UnusableContig] = {}
    for records in contigs:
        try:
            datasets.append(finish(records, region, masks, variant_fraction))
        except UnusableContig as error:
            unusable[records.contig] = error
    if unusable:
        reason = next(iter(unusable.values()))
        if not datasets:
            raise reason
        note = f"Contigs with nothing to sample from are left out: {listing(unusable)}. {reason}"
        datasets[0] = replace(datasets[0], notes=(*datasets[0].notes, note))
    return datasets
