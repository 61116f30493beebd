"""Turning a batch of neighbouring VCF records into arrays."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from argsample.data import MISSING
from argsample.errors import InputError
from argsample.inputs.calls import ABSENT, varies
from argsample.inputs.formats.vcf import fields
from argsample.inputs.formats.vcf.alleles import REFERENCE, SNP, Layout, classify, skipped
from argsample.inputs.formats.vcf.merge import merge_into
from argsample.inputs.formats.vcf.merged_samples import count_genotypes
from argsample.inputs.formats.vcf.stream import last_base
from argsample.inputs.records import INVARIANT, Coverage, Request

if TYPE_CHECKING:
    from cyvcf2 import Variant

LEAST_QUALITY = 3  # phred: below it, the caller holds a base to be more likely invariant than not


@dataclass
class Batch:
    """Each sample has as many slots as the widest call here, since ploidy is known only at the end."""

    positions: np.ndarray
    alleles: list[tuple[str, ...]]
    calls: np.ndarray  # int8 [sites, samples, slots]
    phase: np.ndarray | None
    likelihoods: np.ndarray | None
    ancestral: list[str]
    coverage: Coverage  # over samples x slots
    discarded: np.ndarray
    invariant: np.ndarray
    ploidy: np.ndarray  # [3, samples]: the most and the fewest alleles in a call, and the most slots written
    genotypes: np.ndarray  # at SNPs, from count_genotypes
    num_snps: int
    reference_bases: int
    tally: Counter[str]


def read_batch(
    source: str,
    records: list[Variant],
    num_samples: int,
    request: Request,
    phase_sets: dict[str, int],
    is_freebayes: bool,
) -> Batch:
    """The records are sorted, and no other reaches their positions.

    FreeBayes writes reference blocks without GT, and also the variants that it does not believe.
    """
    records, layouts, positions, is_part = _one_for_each_snp(records, is_freebayes)
    passed = np.array([record.FILTER is None for record in records])
    is_snp = np.array([layout.kind == SNP for layout in layouts])
    is_reference = np.array([layout.kind == REFERENCE for layout in layouts])
    keys = [record.FORMAT for record in records]
    raw, phased = fields.genotypes(records, keys, num_samples)
    ploidy = _ploidy(raw)
    depths = fields.depths(records, keys, num_samples)
    _uncall_without_reads(raw, phased, is_reference, depths == 0)
    if is_freebayes:
        blocks = np.flatnonzero(is_reference & np.array(["GT" not in own for own in keys]))
        raw[blocks] = np.where(depths[blocks, :, None] > 0, 0, raw[blocks])
    calls = _recode(source, records, layouts, raw)
    flat = calls.reshape(len(calls), -1)
    phase = None
    if not phased.all() or any("PS" in own for own in keys):
        phase = fields.phase_labels(records, keys, calls, phased, is_part, phase_sets)

    tally = Counter(layout.kind for layout in layouts if layout.kind != SNP)
    tally["failed FILTER"] = int(np.sum(is_snp & ~passed))
    discarded = positions[is_snp & ~passed & varies(flat)]
    alleles = [layout.bases for layout in layouts]
    rows = np.flatnonzero(is_snp & passed)
    is_first = np.diff(positions[rows], prepend=-1) > 0
    leaders = rows[is_first][np.cumsum(is_first) - 1]
    for leader, row in zip(leaders[~is_first], rows[~is_first], strict=True):
        alleles[leader] = merge_into(calls, phase, leader, row, alleles[leader], alleles[row])
    tally["merged with a SNP at the same position"] = int(np.sum(~is_first))
    is_variable = varies(flat)[rows]
    sites, invariant = rows[is_first & is_variable], rows[is_first & ~is_variable]
    tally[INVARIANT] = len(invariant)

    likelihoods = None
    if request.genotype_likelihoods:
        single = ~np.isin(sites, leaders[~is_first])
        likelihoods = _likelihoods(records, layouts, raw, flat, sites, single)
    ancestral = (
        [_ancestral(records[row], layouts[row].offset) for row in sites] if request.own_ancestral else []
    )
    ends = 1.0 + np.array([_last_base(*pair) for pair in zip(records, layouts, strict=True)])
    coverage = _coverage(positions, ends, calls, is_reference, passed, rows[is_first])
    return Batch(
        positions[sites],
        [alleles[site] for site in sites.tolist()],
        calls[sites],
        phase[sites] if phase is not None and phase[sites].any() else None,
        likelihoods,
        ancestral,
        coverage,
        discarded,
        positions[invariant],
        ploidy,
        count_genotypes(raw[rows]),
        int(is_snp.sum()),
        int((ends - positions)[is_reference].sum()),
        tally,
    )


def _one_for_each_snp(
    records: list[Variant], is_freebayes: bool
) -> tuple[list[Variant], list[Layout], np.ndarray, np.ndarray]:
    """Records, layouts and positions, in order. Last, which rows share their record with others."""
    parts = [classify(record.REF, *record.ALT) for record in records]
    for row, record in enumerate(records if is_freebayes else ()):
        if parts[row][0].kind == SNP and record.QUAL is not None and record.QUAL < LEAST_QUALITY:
            parts[row] = (skipped(f"with QUAL under {LEAST_QUALITY}", len(record.ALT)),)
    counts = list(map(len, parts))
    layouts, origins = list(chain.from_iterable(parts)), np.repeat(np.arange(len(records)), counts)
    positions = np.array([record.POS for record in records], dtype=float)[origins]
    positions += [layout.offset for layout in layouts]
    order = positions.argsort(kind="stable")
    return (
        [records[origin] for origin in origins[order].tolist()],
        [layouts[row] for row in order.tolist()],
        positions[order],
        np.array(counts)[origins[order]] > 1,
    )


def _ploidy(raw: np.ndarray) -> np.ndarray:
    if raw.min() >= 0:
        return np.full((3, raw.shape[1]), raw.shape[2])
    slots = np.moveaxis(raw, 2, 0)
    written = sum((slot != ABSENT).astype(np.int16) for slot in slots)
    called = np.logical_or.reduce([slot >= 0 for slot in slots])
    most, fewest = np.where(called, written, 0).max(axis=0), np.where(called, written, 999).min(axis=0)
    return np.array([most, fewest, np.max(written, axis=0)])


def _uncall_without_reads(
    raw: np.ndarray, phased: np.ndarray, is_reference: np.ndarray, no_reads: np.ndarray
) -> None:
    """GATK writes 0/0 for a sample with no reads. A phased call at a variant may be imputed, and stands."""
    rows, samples = np.nonzero(no_reads)
    calls = raw[rows, samples]
    is_imputed = phased[rows, samples] & ((calls != ABSENT).sum(axis=1) > 1) & ~is_reference[rows]
    is_void = (calls <= 0).all(axis=1) & ~is_imputed
    raw[rows, samples] = np.where(is_void[:, None] & (calls == 0), MISSING, calls)


def _last_base(record: Variant, layout: Layout) -> int:
    return last_base(record) if layout.kind == REFERENCE else record.POS + len(record.REF) - 1


def _recode(source: str, records: list[Variant], layouts: list[Layout], raw: np.ndarray) -> np.ndarray:
    """Calls as indices into each record's bases."""
    highest = raw.reshape(len(raw), -1).max(axis=1)
    for row in np.flatnonzero(highest >= [len(layout.recode) for layout in layouts])[:1]:
        raise InputError(
            f"{source}, record {records[row].CHROM}:{records[row].POS}: a genotype has allele "
            f"{highest[row]}, but ALT lists {len(records[row].ALT)}. Correct or remove the record."
        )
    calls = raw.astype(np.int8)
    for row, (layout, has_alternative) in enumerate(zip(layouts, (highest > 0).tolist(), strict=True)):
        if has_alternative and not layout.is_plain:
            # The two negative codes index from the end, and so stay as they are.
            calls[row] = np.array([*layout.recode, ABSENT, MISSING], dtype=np.int8)[raw[row]]
    return calls


def _likelihoods(
    records: list[Variant],
    layouts: list[Layout],
    raw: np.ndarray,
    flat: np.ndarray,
    sites: np.ndarray,
    single: np.ndarray,
) -> np.ndarray | None:
    """For the sites that come from a single record and show two bases, each of one allele."""
    result = np.full((len(sites), raw.shape[1], 3), np.nan, dtype=np.float32)
    for index in np.flatnonzero(single):
        row = sites[index]
        recode, bases = layouts[row].recode, [base for base in np.unique(flat[row]).tolist() if base >= 0]
        if len(bases) == 2 == sum(map(recode.count, bases)):
            seen = [recode.index(base) for base in bases]
            values = fields.likelihoods(records[row], seen[0], seen[1], (raw[row] != ABSENT).sum(axis=1))
            result[index] = np.nan if values is None else values
    return None if np.isnan(result).all() else result


def _ancestral(record: Variant, offset: int) -> str:
    """1000 Genomes writes 'a|||': lower case for low confidence, and more fields for indels."""
    allele = str(record.INFO.get("AA") or "").partition("|")[0].upper()
    return allele[offset] if len(allele) == len(record.REF) else ""


def _coverage(
    positions: np.ndarray,
    ends: np.ndarray,
    calls: np.ndarray,
    is_reference: np.ndarray,
    passed: np.ndarray,
    snp_rows: np.ndarray,
) -> Coverage:
    uncalled = calls < 0
    # A failed reference record is an uncallable base. So is a failed variant that follows one: counting it
    # among the discarded SNPs as well would lower the visibility twice.
    failed_reference = is_reference & ~passed
    uncalled[failed_reference | (~passed & np.append(False, failed_reference[:-1]))] = True
    # One record speaks for each position: the SNP if there is one.
    first = np.flatnonzero(np.diff(positions, prepend=-1) > 0)
    rows = first.copy()
    rows[np.searchsorted(positions[first], positions[snp_rows])] = snp_rows
    left = positions[first]
    reach = np.maximum.accumulate(np.maximum.reduceat(ends, first))
    right = np.minimum(reach, np.append(left[1:], np.inf))
    packed = np.packbits(uncalled.reshape(len(uncalled), -1), axis=1)[rows]
    return Coverage(left, right, packed, False).joined(is_reference[rows][1:] & is_reference[rows][:-1])
