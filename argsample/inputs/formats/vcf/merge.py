"""Joining the biallelic records into which a multi-allelic SNP was split."""

from __future__ import annotations

import numpy as np

from argsample.data import MISSING
from argsample.inputs.calls import ABSENT
from argsample.inputs.records import UNPHASED


def merge_into(
    calls: np.ndarray,
    phase: np.ndarray | None,
    leader: int,
    row: int,
    bases: tuple[str, ...],
    row_bases: tuple[str, ...],
) -> tuple[str, ...]:
    """Adds one part of a split multi-allelic record to the first. In each part, 0 means 'not this allele'."""
    bases = tuple(dict.fromkeys(bases + row_bases))
    recode = np.array([0, *(bases.index(base) for base in row_bases[1:]), ABSENT, MISSING], dtype=np.int8)
    old, new = calls[leader], recode[calls[row]]
    if phase is not None:
        old_label, new_label = phase[leader], phase[row]
        agree = (old_label == new_label) | (old_label == 0) | (new_label == 0)
        label = np.where(agree, np.where(old_label == 0, new_label, old_label), UNPHASED)
        if old.shape[1] > 1:
            # Unphased 0/1 and 0/1 are the genotype 1/2, unless both parts are for one allele.
            swapped = new.copy()
            swapped[:, :2] = new[:, 1::-1]
            better = (label == UNPHASED) & (_agreement(old, swapped) > _agreement(old, new))
            new[better] = swapped[better]
        phase[leader] = label
    merged = np.where((old > 0) | (new > 0), np.maximum(old, new), np.minimum(old, new))
    calls[leader] = np.where((old > 0) & (new > 0) & (old != new), MISSING, merged)
    return bases


def _agreement(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """For each sample, the slots with the same alternative allele, less those with different ones."""
    return (((old > 0) & (new > 0)) * np.where(old == new, 1, -1)).sum(axis=1)
