"""Streaming the records of a VCF or BCF file through htslib, with its failures made into messages."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from argsample.data import contig_key
from argsample.errors import InputError
from argsample.inputs.files import GZIP_MAGIC, FilePath, truncated
from argsample.inputs.records import Request

if TYPE_CHECKING:
    from cyvcf2 import VCF, Variant

BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
TAIL_BYTES = 1 << 20
LAST_POSITION = 2**31 - 1  # cyvcf2 holds POS in 32 bits


def open_vcf(path: FilePath, samples: list[str] | None = None) -> VCF:
    from cyvcf2 import cyvcf2

    cyvcf2.set_htslib_log_level(0)
    try:
        # An absolute path is never taken for a URL.
        reader = cyvcf2.VCF(os.path.abspath(path), samples=samples)
        has_samples = bool(reader.samples)
    except Exception as error:  # cyvcf2 raises bare Exceptions
        raise InputError(
            f"{path}: the header cannot be read. It must start with ##fileformat, with no byte-order mark, and "
            "end with a tab-separated #CHROM line of unique sample names. Check that it is not truncated."
        ) from error
    if not has_samples:
        raise InputError(f"{path} has no sample columns, and so no genotypes. Give a VCF with samples.")
    return reader


def check_complete(path: FilePath) -> None:
    """Catches the cuts that htslib reads without complaint."""
    with open(path, "rb") as stream:
        head = stream.read(16)
        stream.seek(max(0, os.path.getsize(path) - TAIL_BYTES))
        tail = stream.read()
    if head.startswith(GZIP_MAGIC):
        if head[12:14] == b"BC" and not tail.endswith(BGZF_END):
            raise truncated(path, "it lacks bgzip's end-of-file block")
    elif not head.startswith(b"BCF") and not tail.endswith((b"\n", b"\r")):
        before, last = (line.rpartition(b"\t")[2] for line in [b"", *tail.splitlines()][-2:])
        shorter = len(re.findall(rb"[/|:]", last)) < len(re.findall(rb"[/|:]", before))
        if shorter or last[-1:] in b"/|:,":
            raise truncated(path, "its last line has no newline and stops inside a column")


def is_indexed(path: FilePath) -> bool:
    return any(os.path.exists(f"{path}{suffix}") for suffix in (".tbi", ".csi"))


def contig_lengths(reader: VCF) -> dict[str, int | None]:
    """The contigs in the header."""
    lengths: dict[str, int | None] = {}
    for line in re.findall(r"^##contig=<(.*)>", reader.raw_header, re.MULTILINE):
        if name := re.search(r"(?:^|,)ID=([^,]+)", line):
            length = re.search(r"(?:^|,)length=(\d+)", line)
            lengths[name[1]] = int(length[1]) if length else None
    return lengths


def last_base(record: Variant) -> int:
    """Where a reference block ends. htslib ignores an END that the header does not define."""
    end = str(record.INFO.get("END"))
    return max(record.POS, int(end)) if end.isdecimal() else record.end


def stream_records(path: FilePath, reader: VCF, request: Request) -> Iterator[Variant]:
    """The records that reach into the region, or all."""
    region = request.region
    if region is None:
        yield from _checked(path, reader)
        return
    key = contig_key(region.contig)
    low, high = request.limits
    names = [name for name in contig_lengths(reader) if contig_key(name) == key]
    records = reader
    if len(names) == 1 and is_indexed(path) and ":" not in names[0]:
        records = reader(f"{names[0]}:{region.start or 1}-{min(region.end or LAST_POSITION, LAST_POSITION)}")
    contig, matches = None, False
    for record in _checked(path, records):
        if contig != record.CHROM:
            contig = record.CHROM
            matches = contig_key(contig) == key
        if matches and high > record.POS and (low <= record.POS or low <= last_base(record)):
            yield record


def _checked(path: FilePath, records: Iterator[Variant]) -> Iterator[Variant]:
    previous = None
    try:
        for record in records:
            if not record.CHROM and not record.FORMAT:
                continue  # an empty line
            if not record.FORMAT:
                raise ValueError("a record has no sample columns")
            yield record
            previous = record
    except Exception as error:  # cyvcf2 raises bare Exceptions
        place = "first record" if previous is None else f"record after {previous.CHROM}:{previous.POS}"
        raise InputError(
            f"{path}: the {place} cannot be read. The file is truncated, or the line is malformed or lacks "
            "columns. Copy or make the file again, and its index if it has one."
        ) from error
