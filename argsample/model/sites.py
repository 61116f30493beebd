"""Variant sites as the likelihood sees them: two alleles each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Sites:
    positions: np.ndarray  # float64 [sites], whole numbers in order
    calls: np.ndarray  # int8 [sites, haplotypes]: 0, 1 or MISSING
    rates: np.ndarray  # float64 [sites]: of the change to the other allele, per generation
    root_odds: np.ndarray  # float64 [sites]: prior odds that the root has allele 1
    error_rate: float = 0.0  # the chance that a call shows the wrong allele
    variants: np.ndarray = None

    @property
    def num_variants(self) -> int:
        return int(self.variants[-1]) + 1 if len(self.variants) else 0
