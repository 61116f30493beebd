"""What a VCF record's REF and ALT amount to."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from argsample.data import MISSING

SNP = "SNP"
REFERENCE = "reference base or block"
SNP_LETTERS = frozenset("ACGT0123456789")  # simulators write alleles 0 and 1
PLACEHOLDERS = frozenset({"<NON_REF>", "<*>", "<X>", "."})  # for any allele that was not seen
MOST_SUBSTITUTIONS = 8  # in one allele. More suggest an inversion or a shifted repeat


class Layout(NamedTuple):
    kind: str  # SNP, REFERENCE, or the reason for which the record is skipped
    bases: tuple[str, ...]  # of a SNP, with the reference's first
    # For each of the record's alleles, its index in `bases`. An allele that hides the base is MISSING.
    recode: tuple[int, ...]
    is_plain: bool  # `recode` changes nothing
    offset: int = 0  # of a SNP, from POS


@lru_cache(maxsize=4096)
def classify(reference: str, *alternatives: str) -> tuple[Layout, ...]:
    """One layout, or one for each SNP: FreeBayes joins close SNPs, and a deletion pads those beside it."""
    reference, *alleles = (allele.upper() for allele in (reference, *alternatives))
    changes = {allele: _substitutions(reference, allele) for allele in alleles}
    if offsets := sorted({offset for own in changes.values() for offset in own}):
        aligned = [each if each == reference or changes[each] else None for each in (reference, *alleles)]
        return tuple(_snp(aligned, offset) for offset in offsets)
    real = [allele for allele in alleles if allele not in PLACEHOLDERS and allele != reference]
    if not real:
        kind = REFERENCE
    elif all(allele == "*" for allele in real):
        kind = "spanning deletion"
    elif not all(allele.isalnum() or allele == "*" for allele in real):
        kind = "structural variant"
    elif any(len(allele) != len(reference) for allele in real):
        kind = "indel"
    else:
        kind = "not a SNP"
    return (skipped(kind, len(alleles)),)


def skipped(kind: str, alternatives: int) -> Layout:
    """A record that gives no site, though it shows which samples are called."""
    return Layout(kind, (), (0,) * (1 + alternatives), not alternatives)


def _substitutions(reference: str, allele: str) -> list[int]:
    """The offsets at which they differ. None, unless the allele is the reference with a few SNPs."""
    if len(allele) != len(reference):
        return []
    offsets = [offset for offset, base in enumerate(allele) if base != reference[offset]]
    are_bases = all({reference[offset], allele[offset]} <= SNP_LETTERS for offset in offsets)
    return offsets if are_bases and len(offsets) <= MOST_SUBSTITUTIONS else []


def _snp(aligned: list[str | None], offset: int) -> Layout:
    bases = tuple(dict.fromkeys(allele[offset] for allele in aligned if allele))
    recode = tuple(bases.index(allele[offset]) if allele else MISSING for allele in aligned)
    return Layout(SNP, bases, recode, recode == tuple(range(len(recode))), offset)
