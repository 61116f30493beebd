"""VCF and BCF files, read in batches so that only the calls at variant sites stay in memory."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from argsample.data import MISSING, contig_key
from argsample.errors import InputError
from argsample.inputs.calls import check_size
from argsample.inputs.files import FilePath
from argsample.inputs.formats import vcf_file
from argsample.inputs.formats.vcf_batch import Batch, read_batch
from argsample.inputs.records import Coverage, Records, Request
from argsample.inputs.samples import Selection, plain_samples, select_samples
from argsample.inputs.wording import listing

if TYPE_CHECKING:
    from cyvcf2 import VCF, Variant

BATCH_GENOTYPES = 1 << 18
BATCH_RECORDS = 2048
ALL_SITES_RUN = 5  # the least mean length of the runs of recorded bases in an all-sites file


def read_vcf(path: FilePath, request: Request) -> list[Records]:
    vcf_file.check_complete(path)
    reader = vcf_file.open_vcf(path)
    selection = select_samples(str(path), plain_samples(reader.samples, 2), request)
    if not selection.individuals.all():
        reader = vcf_file.open_vcf(path, list(selection.samples.names))
    lengths = vcf_file.contig_lengths(reader)
    contigs: dict[str, Records] = {}
    size = _Size(path, reader, request)
    for contig, records in groupby(vcf_file.stream_records(path, reader, request), attrgetter("CHROM")):
        if contig_key(contig) in contigs:
            raise InputError(f"{path}: the records of contig {contig} are not together. Run bcftools sort.")
        batches = []
        phase_sets: dict[str, int] = {}
        for some in _batches(path, records, len(selection.samples.names)):
            batches.append(read_batch(str(path), some, len(selection.samples.names), request, phase_sets))
            size.add(batches[-1], len(some))
        contigs[contig_key(contig)] = _assemble(str(path), contig, lengths.get(contig), batches, selection)
    return list(contigs.values()) or [_without_records(path, lengths, selection, request)]


class _Size:
    """Refuses input that cannot fit: at once if an index gives the number of records, else on reaching it."""

    def __init__(self, path: FilePath, reader: VCF, request: Request) -> None:
        self.source, self.bytes, self.records, self.expected_records = str(path), 0, 0, 0
        if request.region is None and vcf_file.is_indexed(path):
            try:
                self.expected_records = reader.num_records
            except ValueError as error:
                raise InputError(
                    f"The index of {path} cannot be read. Make it again, or delete it."
                ) from error

    def add(self, batch: Batch, num_records: int) -> None:
        arrays = (batch.calls, batch.phase, batch.likelihoods, batch.coverage.uncalled)
        self.bytes += sum(array.nbytes for array in arrays if array is not None)
        self.records += num_records
        # Halved, because the first records may be richer in variants than the rest.
        check_size(self.source, self.bytes * max(1, self.expected_records / self.records / 2))


def _batches(path: FilePath, records: Iterator[Variant], num_samples: int) -> Iterator[list[Variant]]:
    """Lists of sorted records that do not part those at one position."""
    size = min(BATCH_RECORDS, max(16, BATCH_GENOTYPES // num_samples))
    batch: list[Variant] = []
    previous = 0
    for record in records:
        position = record.POS
        if position < previous:
            raise InputError(
                f"{path}: record {record.CHROM}:{position} comes after position {previous}. Positions must "
                f"rise, and stay below {vcf_file.LAST_POSITION:,}. Run bcftools sort."
            )
        if len(batch) >= size and position > previous:
            yield batch
            batch = []
        batch.append(record)
        previous = position
    yield batch


def _assemble(
    source: str, contig: str, length: int | None, batches: list[Batch], selection: Selection
) -> Records:
    """Empties `batches` as it goes, so that the calls are never held twice."""
    notes = list(selection.notes)
    ploidy = _ploidy(batches, selection.samples.names, notes)
    coverage = _coverage(batches, ploidy, notes)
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
        tally=sum((batch.tally for batch in batches), Counter()),
        notes=notes,
    )
    if not any(batch.num_snps or batch.reference_bases for batch in batches):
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
    most, fewest, written = np.moveaxis([batch.ploidy for batch in batches], 1, 0)
    most, fewest = most.max(axis=0), fewest.min(axis=0)
    if changing := [names[index] for index in np.flatnonzero(fewest < most)]:
        notes.append(
            f"The ploidy of {listing(changing)} changes along the contig. "
            "Where it is lower, the other haplotypes are missing."
        )
    if uncalled := [names[index] for index in np.flatnonzero(most == 0)]:
        notes.append(f"No call at all is made for {listing(uncalled)}.")
    return np.where(most > 0, most, np.maximum(written.max(axis=0), 1)).astype(np.int64)


def _by_haplotype(slots: np.ndarray, ploidy: np.ndarray, fill: int) -> np.ndarray:
    """[rows, samples, slots] as [rows, haplotypes]."""
    if (lacking := ploidy.max() - slots.shape[2]) > 0:
        slots = np.pad(slots, ((0, 0), (0, 0), (0, lacking)), constant_values=fill)
    present = (np.arange(slots.shape[2]) < ploidy[:, None]).ravel()
    flat = slots.reshape(len(slots), len(present))
    return flat if present.all() else flat[:, present]


def _coverage(batches: list[Batch], ploidy: np.ndarray, notes: list[str]) -> Coverage:
    for batch in batches:
        shape = batch.calls.shape[1:]
        slots = np.unpackbits(batch.coverage.uncalled, axis=1, count=shape[0] * shape[1]).reshape(-1, *shape)
        batch.coverage.uncalled = np.packbits(_by_haplotype(slots, ploidy, 1), axis=1)
    coverage = Coverage.concatenate([batch.coverage for batch in batches], exhaustive=False)
    reference_bases = sum(batch.reference_bases for batch in batches)
    runs = 1 + np.count_nonzero(coverage.left[1:] > coverage.right[:-1])
    if reference_bases > max(ALL_SITES_RUN * runs, sum(batch.num_snps for batch in batches)):
        coverage.exhaustive = True
        notes.append("The file has records for invariant bases, so a base with no record is uncallable.")
    return coverage


def _without_records(
    path: FilePath, lengths: dict[str, int | None], selection: Selection, request: Request
) -> Records:
    """A file with no records at all is a contig without variants. An empty part of a file is a mistake."""
    region = request.region
    every = vcf_file.stream_records(path, vcf_file.open_vcf(path), replace(request, region=None))
    for first in islice(every, 1):
        raise InputError(
            f"{path} has no records in the region {region}. Its first record is at {first.CHROM}:{first.POS}, "
            f"and its header lists the contigs {listing(lengths)}. Choose a region that holds records."
        )
    names = [name for name in lengths if region is None or contig_key(name) == contig_key(region.contig)]
    if len(names) != 1 and (region is None or lengths):
        raise InputError(
            f"{path} has no records, and its header lists the contigs {listing(lengths)}. "
            "If one has no variants, name it with --region CHR:START-END."
        )
    contig = names[0] if names else request.contig_name
    length = lengths.get(contig)
    positions, calls = np.empty(0), np.empty((0, selection.samples.num_haplotypes), dtype=np.int8)
    return Records(
        str(path),
        contig,
        selection.samples,
        positions,
        [],
        calls,
        Coverage.of_variants(positions, calls),
        contig_end=length + 1 if length else None,
        whole=True,
        notes=[*selection.notes, "The file has no records. Its samples are taken as identical diploids."],
    )
