"""Summaries of a data set from which defaults are chosen."""

from __future__ import annotations

import numpy as np

from argsample.data import Dataset
from argsample.inputs.calls import allele_counts


def heterozygosity(calls: np.ndarray) -> np.ndarray:
    """At each site, the chance that two called haplotypes differ."""
    counts = allele_counts(calls)
    called = counts.sum(axis=1)
    return (called**2 - (counts**2).sum(axis=1)) / np.maximum(called * (called - 1), 1)


def diversity(dataset: Dataset) -> float:
    """Mean pairwise differences per visible base.

    Heterozygosity among the called haplotypes is unbiased at any base where two are called, so missing
    calls change only which bases count.
    """
    visible = dataset.visibility.total
    if dataset.missingness is not None:
        # Readers leave two haplotypes called at every visible base, so shares add up to two or more.
        # Below that, the excess over one is the share of bases with a pair.
        called = (1 - dataset.missingness.share).sum(axis=1, dtype=float)
        per_window = np.diff(dataset.visibility.cumulative(dataset.missingness.edges))
        visible = float(per_window @ np.clip(called - 1, 0, 1))
    return float(heterozygosity(dataset.calls).sum() / visible) if visible > 0 else 0.0
