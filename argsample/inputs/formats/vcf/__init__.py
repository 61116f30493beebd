"""VCF and BCF files, read in batches so that only the calls at variant sites stay in memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from argsample.data import contig_key
from argsample.errors import InputError
from argsample.inputs.calls import check_size
from argsample.inputs.files import FilePath, truncated
from argsample.inputs.formats.vcf import stream
from argsample.inputs.formats.vcf.assemble import assemble
from argsample.inputs.formats.vcf.batch import Batch, read_batch
from argsample.inputs.formats.vcf.fields import UnreadableField
from argsample.inputs.formats.vcf.merged_samples import check_called_jointly
from argsample.inputs.records import Coverage, Records, Request
from argsample.inputs.samples import Selection, plain_samples, select_samples
from argsample.inputs.wording import listing

if TYPE_CHECKING:
    from cyvcf2 import VCF, Variant

BATCH_GENOTYPES = 1 << 18
BATCH_RECORDS = 2048


def read_vcf(path: FilePath, request: Request) -> list[Records]:
    stream.check_complete(path)
    try:
        return _read_contigs(path, request)
    except UnreadableField as error:
        raise InputError(f"{path}: {error}. Correct its ##FORMAT line.") from error
    except UnicodeDecodeError as error:
        raise truncated(path, f"the field {error.object[:40]!r} is not UTF-8 text") from error


def _read_contigs(path: FilePath, request: Request) -> list[Records]:
    reader = stream.open_vcf(path)
    selection = select_samples(str(path), plain_samples(reader.samples, 2), request)
    if not selection.individuals.all():
        stream.keep_samples(path, reader, selection.samples.names)
    lengths, num_samples = stream.contig_lengths(reader), len(selection.samples.names)
    is_freebayes = "\n##source=freebayes" in reader.raw_header.lower()
    contigs: dict[str, Records] = {}
    size, genotypes = _Size(path, reader, request), np.zeros((4, num_samples), int)
    for contig, records in groupby(stream.stream_records(path, reader, request), attrgetter("CHROM")):
        if contig_key(contig) in contigs:
            raise InputError(f"{path}: the records of contig {contig} are not together. Run bcftools sort.")
        batches = []
        phase_sets: dict[str, int] = {}
        for some in _batches(path, records, num_samples):
            batches.append(read_batch(str(path), some, num_samples, request, phase_sets, is_freebayes))
            size.add(batches[-1], len(some))
            genotypes += batches[-1].genotypes
        contigs[contig_key(contig)] = assemble(str(path), contig, lengths, batches, selection)
    if len(selection.individuals) > 1:
        check_called_jointly(str(path), selection.samples.names, genotypes)
    return list(contigs.values()) or [_without_records(path, lengths, selection, request)]


class _Size:
    """Refuses input that cannot fit: at once if an index gives the number of records, else on reaching it."""

    def __init__(self, path: FilePath, reader: VCF, request: Request) -> None:
        self.source, self.bytes, self.records, self.expected_records = str(path), 0, 0, 0
        if request.region is None and stream.is_indexed(path):
            try:
                self.expected_records = reader.num_records
            except ValueError as error:
                raise InputError(
                    f"The index of {path} cannot be read. Make it again, or delete it."
                ) from error

    def add(self, batch: Batch, num_records: int) -> None:
        arrays = (batch.calls, batch.phase, batch.likelihoods, batch.coverage.uncalled)
        self.bytes += sum(array.nbytes for array in arrays if array is not None)
        self.bytes += 2 * batch.coverage.left.nbytes
        self.records += num_records
        # Halved, because the first records may be richer in variants than the rest.
        check_size(self.source, self.bytes * max(1, self.expected_records / self.records / 2))


def _batches(path: FilePath, records: Iterator[Variant], num_samples: int) -> Iterator[list[Variant]]:
    """Lists of sorted records that do not part those that overlap."""
    size = min(BATCH_RECORDS, max(16, BATCH_GENOTYPES // num_samples))
    batch: list[Variant] = []
    previous = reached = 0
    for record in records:
        position = record.POS
        if position < previous:
            raise InputError(
                f"{path}: record {record.CHROM}:{position} comes after position {previous}. Positions must "
                f"rise, and stay below {stream.LAST_POSITION:,}. Run bcftools sort."
            )
        if len(batch) >= size and position >= reached:
            yield batch
            batch = []
        batch.append(record)
        previous, reached = position, max(reached, position + len(record.REF))
    yield batch


def _without_records(
    path: FilePath, lengths: dict[str, int | None], selection: Selection, request: Request
) -> Records:
    """A file with no records at all is a contig without variants. An empty part of a file is a mistake."""
    region = request.region
    every = stream.stream_records(path, stream.open_vcf(path), replace(request, region=None))
    for first in islice(every, 1):
        raise InputError(
            f"{path} has no records in the region {region}. Its first is at {first.CHROM}:{first.POS}, "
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
        other_samples=selection.others,
        notes=[*selection.notes, "The file has no records. Its samples are taken as identical diploids."],
    )
