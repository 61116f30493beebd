"""Joining one contig's batches, once each sample's ploidy is known."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from argsample.data import MISSING
from argsample.inputs.formats.vcf.all_sites import settle_all_sites
from argsample.inputs.formats.vcf.batch import Batch
from argsample.inputs.records import Coverage, Records
from argsample.inputs.samples import Selection
from argsample.inputs.wording import listing


def assemble(
    source: str, contig: str, lengths: dict[str, int | None], batches: list[Batch], selection: Selection
) -> Records:
    """Empties `batches` as it goes, so that the calls are never held twice."""
    notes, length = list(selection.notes), lengths.get(contig)
    ploidy = _ploidy(batches, selection.samples.names, notes)
    coverage = _coverage(batches, ploidy)
    if length is not None and coverage.left[-1] > length:
        notes.append(f"Records lie beyond the header's contig length of {length:,}, which is ignored.")
        length = None
    positions = np.concatenate([batch.positions for batch in batches])
    ancestral = [base for batch in batches for base in batch.ancestral]
    records = Records(
        source,
        contig,
        replace(selection.samples, ploidy=ploidy),
        positions,
        [alleles for batch in batches for alleles in batch.alleles],
        np.empty((len(positions), ploidy.sum()), dtype=np.int8),
        coverage,
        contig_end=None if length is None else length + 1,
        ancestral=np.array(ancestral) if any(ancestral) else None,
        discarded=np.concatenate([batch.discarded for batch in batches]),
        invariant=np.concatenate([batch.invariant for batch in batches]),
        tally=sum((batch.tally for batch in batches), Counter()),
        other_samples=selection.others,
        listed_contigs=lengths,
        notes=notes,
    )
    reference_bases, snps = sum(b.reference_bases for b in batches), sum(b.num_snps for b in batches)
    settle_all_sites(records, reference_bases, snps)
    if not (reference_bases or snps):
        # A file of indels says nothing about where SNPs are absent.
        coverage.uncalled[:] = 255
    if any(batch.phase is not None for batch in batches):
        records.phase = np.zeros((len(positions), len(ploidy)), dtype=np.int32)
    if any(batch.likelihoods is not None for batch in batches):
        records.likelihoods = np.empty((len(positions), len(ploidy), 3), dtype=np.float32)
    stop = len(positions)
    while batches:
        batch = batches.pop()
        rows = slice(stop - len(batch.positions), stop)
        stop = rows.start
        records.calls[rows] = np.maximum(_by_haplotype(batch.calls, ploidy, MISSING), MISSING)
        if records.phase is not None and batch.phase is not None:
            records.phase[rows] = batch.phase
        if records.likelihoods is not None:
            records.likelihoods[rows] = np.nan if batch.likelihoods is None else batch.likelihoods
    return records


def _ploidy(batches: list[Batch], names: tuple[str, ...], notes: list[str]) -> np.ndarray:
    """The most alleles in any call. Missing calls count only for a sample that has no other."""
    most, fewest, written = np.stack([batch.ploidy for batch in batches], axis=1)
    most, fewest = most.max(axis=0), fewest.min(axis=0)
    if changing := [names[index] for index in np.flatnonzero(fewest < most)]:
        notes.append(
            f"The ploidy of {listing(changing)} changes along the contig. "
            "Where it is lower, the other haplotypes are missing."
        )
    if uncalled := [names[index] for index in np.flatnonzero(most == 0)]:
        notes.append(
            f"No call at all is made for {listing(uncalled)}, whose lineages are therefore guesses. "
            "To leave them out, give --samples with --region."
        )
    return np.where(most > 0, most, np.maximum(written.max(axis=0), 1)).astype(np.int64)


def _by_haplotype(slots: np.ndarray, ploidy: np.ndarray, fill: int) -> np.ndarray:
    """[rows, samples, slots] as [rows, haplotypes]."""
    if (lacking := ploidy.max() - slots.shape[2]) > 0:
        slots = np.pad(slots, ((0, 0), (0, 0), (0, lacking)), constant_values=fill)
    present = (np.arange(slots.shape[2]) < ploidy[:, None]).ravel()
    flat = slots.reshape(len(slots), len(present))
    return flat if present.all() else flat[:, present]


def _coverage(batches: list[Batch], ploidy: np.ndarray) -> Coverage:
    for batch in batches:
        shape = batch.calls.shape[1:]
        slots = np.unpackbits(batch.coverage.uncalled, axis=1, count=shape[0] * shape[1]).reshape(-1, *shape)
        batch.coverage.uncalled = np.packbits(_by_haplotype(slots, ploidy, 1), axis=1)
    return Coverage.concatenate([batch.coverage for batch in batches], exhaustive=False)
