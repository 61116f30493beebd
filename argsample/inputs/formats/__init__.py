"""One reader for each genotype format, chosen by the input's contents."""

from __future__ import annotations

import codecs
import os
import re
from typing import Any

from numpy.typing import ArrayLike

from argsample.errors import InputError
from argsample.inputs.files import FilePath, open_bytes
from argsample.inputs.formats.alignment import read_alignment
from argsample.inputs.formats.arrays import read_array
from argsample.inputs.formats.sites import read_sites
from argsample.inputs.formats.trees import load_tree_sequence, read_tree_sequence
from argsample.inputs.formats.vcf import read_vcf
from argsample.inputs.records import Records, Request


def read_records(source: Any, positions: ArrayLike | None, request: Request) -> list[Records]:
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and not hasattr(source, "tables"):
        return [read_array(source, positions, request)]
    if positions is not None:
        raise InputError("`positions` goes with a genotype array only. This input has its own; leave it out.")
    if is_path:
        return _read_file(source, request)
    return [read_tree_sequence(source, "The tree sequence", request)]


def _read_file(path: FilePath, request: Request) -> list[Records]:
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path} is a folder or a pipe. Give a regular file.")
    with open_bytes(path) as stream:
        head = stream.read(4096).removeprefix(codecs.BOM_UTF8).lstrip()
    if head.startswith((b"##", b"#CHROM", b"BCF")) and not re.search(rb"^#?NAMES\s", head, re.MULTILINE):
        return read_vcf(path, request)
    if head.startswith((b"\x89KAS", b"PK")):
        trees = load_tree_sequence(path, compressed=head.startswith(b"PK"))
        return [read_tree_sequence(trees, str(path), request)]
    if head.startswith((b">", b";")):
        return [read_alignment(path, request)]
    if re.search(rb"^#?(NAMES|REGION)\s", head, re.MULTILINE):
        return [read_sites(path, request)]
    cause = "is in no format that is known" if head else "is empty"
    raise InputError(f"{path} {cause}. Give VCF, BCF, aligned FASTA or .sites (as UTF-8), .trees or .tsz.")
