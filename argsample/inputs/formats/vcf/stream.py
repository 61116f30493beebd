"""Streaming the records of a VCF or BCF file through htslib, with its failures made into messages."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from argsample.data import contig_key
from argsample.errors import InputError
from argsample.inputs.files import GZIP_MAGIC, FilePath, open_bytes, truncated
from argsample.inputs.records import Request

if TYPE_CHECKING:
    from cyvcf2 import VCF, Variant

BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
TAIL_BYTES = 1 << 20
LAST_POSITION = 2**31 - 1  # cyvcf2 holds POS in 32 bits


def open_vcf(path: FilePath) -> VCF:
    from cyvcf2 import cyvcf2

    cyvcf2.set_htslib_log_level(0)
    try:
        # An absolute path is never taken for a URL.
        reader = cyvcf2.VCF(os.path.abspath(path))
        has_samples = bool(reader.samples)
    except Exception as error:  # cyvcf2 raises bare Exceptions
        raise InputError(
            f"{path}: the header cannot be read. It must start with ##fileformat, with no byte-order mark, "
            "have LF or CRLF line ends, and end with a tab-separated #CHROM line of unique sample names. "
            "Check that the file is not truncated."
        ) from error
    if not has_samples:
        raise InputError(f"{path} has no sample columns, and so no genotypes. Give a VCF with samples.")
    declared = contig_lengths(reader)
    if not (declared and is_indexed(path)):
        # cyvcf2 ignores a parse error in the first record of an undeclared contig, and then crashes.
        # htslib declares the contigs of an index itself.
        for name in dict.fromkeys(line[: line.find(b"\t")] for line in _data_lines(path)):
            if re.fullmatch(rb"[\w.:|*+#-]+", name) and name.decode() not in declared:
                reader.add_to_header(f"##contig=<ID={name.decode()}>")
    return reader


def keep_samples(path: FilePath, reader: VCF, names: tuple[str, ...]) -> None:
    """htslib takes a comma-separated list of the samples to keep, or to drop after a '^'."""
    wanted = set(names)
    dropped = [name for name in reader.samples if name not in wanted]
    if any("," in name for name in names) or names[0].startswith("^") or names == ("-",):
        request = ["^" + ",".join(dropped)]
    else:
        request = list(names)
    # cyvcf2 warns whenever the numbers of names given and kept differ.
    with warnings.catch_warnings(action="ignore"):
        reader.set_samples(request)
    if tuple(reader.samples) != names:
        raise InputError(
            f"{path}: samples cannot be chosen when names with commas are both kept and left out. "
            "Rename them with bcftools reheader."
        )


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
    end = record.INFO.get("END")
    return max(record.POS, int(end)) if end is not None and str(end).isdecimal() else record.end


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
        query = reader(f"{names[0]}:{region.start or 1}-{min(region.end or LAST_POSITION, LAST_POSITION)}")
        records = _quietly(query)
    contig, matches = None, False
    for record in _checked(path, records):
        if contig != record.CHROM:
            contig = record.CHROM
            matches = contig_key(contig) == key
        if matches and high > record.POS and (low <= record.POS or low <= last_base(record)):
            yield record


def _quietly(query: Iterator[Variant]) -> Iterator[Variant]:
    """cyvcf2 warns on the first read of a contig that the index lacks."""
    with warnings.catch_warnings(action="ignore"):
        first = list(islice(query, 1))
    yield from chain(first, query)


def _checked(path: FilePath, records: Iterator[Variant]) -> Iterator[Variant]:
    previous, count = None, 0
    try:
        for record in records:
            if not record.FORMAT:
                raise ValueError("a record has no sample columns")
            yield record
            previous, count = record, count + 1
    except Exception as error:  # cyvcf2 raises bare Exceptions
        if 0 < count == sum(1 for _ in _data_lines(path)):
            return  # htslib fails on empty lines at the end
        place = "first record" if previous is None else f"record after {previous.CHROM}:{previous.POS}"
        raise InputError(
            f"{path}: the {place} cannot be read. The file is truncated, or the line is empty, lacks "
            "columns or has stray spaces. Copy or make the file again, and any index."
        ) from error


def _data_lines(path: FilePath) -> Iterator[bytes]:
    """The records of a text VCF. A BCF has none."""
    with open_bytes(path) as stream:
        if not stream.readline().startswith(b"BCF"):
            yield from (line for line in stream if not line.isspace() and not line.startswith(b"#"))
