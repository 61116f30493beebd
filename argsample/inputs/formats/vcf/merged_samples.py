"""Noticing samples that were called alone and merged later, so that their reference calls read as missing."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from argsample.data import MISSING
from argsample.errors import InputError
from argsample.inputs.wording import listing

LEAST_CALLS = 50
MISSING_SHARE = 0.2  # of a sample's genotypes, at least
LONE_MISSING_SHARE = 0.7  # if it is one of few: an outgroup, too, has gaps and few reference calls
REFERENCE_SHARE = 0.05  # of the others that are called, at most


def count_genotypes(raw: np.ndarray) -> np.ndarray:
    """[3, samples]: the missing, the reference and the other genotypes of [records, samples, slots]."""
    highest = np.maximum.reduce(list(np.moveaxis(raw, 2, 0)))
    return np.array([kind.sum(axis=0) for kind in (highest <= MISSING, highest == 0, highest > 0)])


def check_called_jointly(source: str, names: Sequence[str], counts: np.ndarray) -> None:
    missing, reference, other = counts
    shares = missing / np.maximum(counts.sum(axis=0), 1)
    merged = (other >= LEAST_CALLS) & (reference < REFERENCE_SHARE * other) & (shares > MISSING_SHARE)
    if 2 * merged.sum() > len(merged) or (shares[merged] > LONE_MISSING_SHARE).any():
        raise InputError(
            f"{source} has many missing calls and almost no reference calls for "
            f"{listing(compress(names, merged))}, as when files of variants alone are merged. Taken as "
            "unknown, they would make ages far too old. Call the samples jointly, or merge gVCFs with "
            "`bcftools merge --gvcf`; or use its --missing-to-ref, and give --sample-masks."
        )
