"""Noticing samples that were called alone and merged later, so that their reference calls read as missing."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from argsample.data import MISSING
from argsample.errors import InputError
from argsample.inputs.wording import listing

LEAST_CALLS = 30
MISSING_SHARE = 0.2  # of a sample's genotypes, at least
REFERENCE_SHARE = 0.1  # over its heterozygous ones, at most. Among two outbred diploids it is about 0.5


def count_genotypes(raw: np.ndarray) -> np.ndarray:
    """[4, samples]: the missing, reference, heterozygous and all genotypes of [records, samples, slots]."""
    slots = list(np.moveaxis(raw, 2, 0))
    highest, has_reference = np.maximum.reduce(slots), np.logical_or.reduce([slot == 0 for slot in slots])
    kinds = highest <= MISSING, highest == 0, has_reference & (highest > 0)
    return np.array([*(kind.sum(axis=0) for kind in kinds), np.full(raw.shape[1], len(raw))])


def check_called_jointly(source: str, names: Sequence[str], counts: np.ndarray) -> None:
    missing, reference, heterozygous, total = counts
    telling = heterozygous if reference.any() else total - missing  # the latter serves haploids too
    merged = (telling >= LEAST_CALLS) & (reference < REFERENCE_SHARE * telling)
    if (merged := merged & (missing > MISSING_SHARE * total)).any():
        raise InputError(
            f"{source} has many missing calls and almost no reference calls for "
            f"{listing(compress(names, merged))}, as when files of variants alone are merged. Taken as "
            "unknown, they would make ages far too old. Call the samples jointly, or merge gVCFs with "
            "`bcftools merge --gvcf`; or use its --missing-to-ref, and give --sample-masks."
        )
