"""Ancestral alleles from a FASTA file of whole contigs."""

from __future__ import annotations

import numpy as np

from argsample.data import contig_key
from argsample.errors import InputError
from argsample.inputs.files import FilePath
from argsample.inputs.formats.fasta import read_sequences
from argsample.inputs.records import Records
from argsample.inputs.wording import listing


def add_ancestral_bases(path: FilePath, contigs: list[Records]) -> None:
    waiting = {contig_key(records.contig): records for records in contigs}
    names = []
    for name, sequence in read_sequences(path):
        names.append(name)
        if records := waiting.pop(contig_key(_contig(name)), None):
            records.ancestral = _bases(path, sequence, records)
        if not waiting:
            return
    if len(names) == len(contigs) == 1 and contigs[0].whole and contigs[0].contig_end == len(sequence) + 1:
        # An outgroup aligned with an alignment is named for its species.
        contigs[0].ancestral = _bases(path, sequence, contigs[0])
    elif len(waiting) == len(contigs):
        raise InputError(
            f"{path} has no sequence for contig {listing(records.contig for records in contigs)}; "
            f"it has {listing(names)}. Name each sequence after its contig."
        )
    else:
        for records in waiting.values():
            records.notes.append(f"{path} has no sequence for this contig, which stays unpolarised.")


def _contig(name: str) -> str:
    """Ensembl writes ANCESTOR_for_chromosome:GRCh37:2:1:243199373:1."""
    parts = name.split(":")
    return parts[2] if len(parts) == 6 else name


def _bases(path: FilePath, sequence: bytes, records: Records) -> np.ndarray:
    index = records.positions.astype(np.int64) - 1
    if len(index) and index[-1] >= len(sequence):
        raise InputError(
            f"{path}: contig {records.contig} has {len(sequence):,} bases, but {records.source} has a "
            f"variant at {index[-1] + 1:,}. Give the whole contig, from the same assembly."
        )
    bases = np.frombuffer(b"N" + sequence, dtype="S1")[index + 1]
    return np.strings.upper(bases.astype("U1"))
