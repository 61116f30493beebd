"""What a VCF record's REF and ALT amount to."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from argsample.data import MISSING

SNP = "SNP"
REFERENCE = "reference base or block"
SNP_LETTERS = frozenset("ACGT0123456789")  # simulators write alleles 0 and 1
PLACEHOLDERS = frozenset({"<NON_REF>", "<*>", "<X>", "."})  # for any allele that was not seen


class Layout(NamedTuple):
    kind: str  # SNP, REFERENCE, or the reason for which the record is skipped
    bases: tuple[str, ...]  # of a SNP, with the reference's first
    # For each of the record's alleles, its index in `bases`. An allele that hides the base is MISSING.
    recode: tuple[int, ...]
    is_plain: bool  # `recode` changes nothing


@lru_cache(maxsize=4096)
def classify(reference: str, *alternatives: str) -> Layout:
    reference, *alleles = (allele.upper() for allele in (reference, *alternatives))
    # A SNP that shares a record with a deletion is padded to the deletion's length.
    alone = {
        allele: allele[0]
        for allele in (reference, *alleles)
        if allele[:1] in SNP_LETTERS and allele[1:] == reference[1:]
    }
    bases = tuple(dict.fromkeys(alone.values()))
    real = [allele for allele in alleles if allele not in PLACEHOLDERS and allele != reference]
    if len(bases) > 1:
        recode = tuple(
            bases.index(alone[each]) if each in alone else MISSING for each in (reference, *alleles)
        )
        return Layout(SNP, bases, recode, recode == tuple(range(len(recode))))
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
    return Layout(kind, (), (0,) * (1 + len(alleles)), not alleles)
