"""The Gibbs step for unknown phase."""

from __future__ import annotations

import numpy as np

from argsample.kernels.leaves import leaf_odds
from argsample.mcmc.target import kernel_seed
from argsample.model.arg import ARG
from argsample.model.model import Model
from argsample.model.sites import CERTAIN, LIKELIHOODS, Phasing


def redraw_phase(model: Model, arg: ARG, rng: np.random.Generator) -> np.ndarray:
    """New calls. Given the alleles of the inner nodes, each phase set swaps or stays on its own."""
    sites = model.evidence.sites
    phasing = sites.phasing
    assert phasing is not None
    odds = leaf_odds(model, arg, kernel_seed(rng))
    first, second = (phasing.sites, phasing.haplotypes), (phasing.sites, phasing.haplotypes + 1)

    def fit(call: tuple[np.ndarray, np.ndarray], leaf: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        likelihoods = LIKELIHOODS[sites.calls[call].astype(np.intp) + CERTAIN]
        return likelihoods[:, 0] + likelihoods[:, 1] * odds[leaf]

    gain = np.log(fit(second, first) * fit(first, second) / (fit(first, first) * fit(second, second)))
    gains = np.bincount(phasing.sets, gain)
    pairs = (gains > rng.logistic(size=len(gains)))[phasing.sets]
    return swapped(sites.calls, phasing, pairs if phasing.free is None else pairs & phasing.free)


def swapped(calls: np.ndarray, phasing: Phasing, pairs: np.ndarray) -> np.ndarray:
    """A copy of the calls, with the chosen pairs in the other order."""
    rows, first = phasing.sites[pairs], phasing.haplotypes[pairs]
    result = calls.copy()
    result[rows, first], result[rows, first + 1] = calls[rows, first + 1], calls[rows, first]
    return result
