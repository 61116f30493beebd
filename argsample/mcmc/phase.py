"""The Gibbs step for unknown phase."""

from __future__ import annotations

import numpy as np

from argsample.kernels.leaves import leaf_odds
from argsample.kernels.switches import trade_names
from argsample.mcmc.target import kernel_seed
from argsample.model.arg import ARG
from argsample.model.model import Evidence, Model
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


def redraw_switches(model: Model, arg: ARG, rng: np.random.Generator) -> tuple[Model, ARG]:
    """Draw among states of equal density: those in which two sisters have traded all that lies to the right.

    Rethreading moves one haplotype at a time, so it cannot undo a switch error, in which two trade places.
    But it often moves one of them first, onto the other. After a trade there, one haplotype has no event, and
    the other a short detour that the next sweep removes.
    """
    sites = model.evidence.sites
    assert sites.phasing is not None
    arg, pairs = trade_names(model, arg, _tied(model.evidence), kernel_seed(rng))
    return model.with_calls(swapped(sites.calls, sites.phasing, pairs)), arg


def _tied(evidence: Evidence) -> np.ndarray:
    """For each haplotype, the site from which the data cannot tell it from the next one."""
    calls, phasing, uncalled = evidence.sites.calls, evidence.sites.phasing, evidence.uncalled
    assert phasing is not None
    first = np.flatnonzero(np.bincount(phasing.haplotypes))
    if uncalled is not None:
        first = first[(uncalled[:, first] == uncalled[:, first + 1]).all(axis=0)]
    known = np.ones((len(calls) + 1, calls.shape[1] - 1), bool)  # heterozygous and phased, after a first row
    known[1:] = calls[:, :-1] != calls[:, 1:]
    known[phasing.sites + 1, phasing.haplotypes] = False
    tied = np.full(calls.shape[1], len(known))
    tied[first] = len(calls) - known[::-1, first].argmax(axis=0)
    return tied


def swapped(calls: np.ndarray, phasing: Phasing, pairs: np.ndarray) -> np.ndarray:
    """A copy of the calls, with the chosen pairs in the other order."""
    rows, first = phasing.sites[pairs], phasing.haplotypes[pairs]
    result = calls.copy()
    result[rows, first], result[rows, first + 1] = calls[rows, first + 1], calls[rows, first]
    return result


def weakened(model: Model, strength: int) -> Model:
    """With the calls of unknown phase no stronger than that."""
    calls, phasing = model.evidence.sites.calls.copy(), model.evidence.sites.phasing
    assert phasing is not None
    pairs = phasing.sites, phasing.haplotypes + np.c_[[0, 1]]
    calls[pairs] = calls[pairs].clip(-strength, strength)
    return model.with_calls(calls)


def turned_like(model: Model, before: Model, after: Model) -> Model:
    """The model, with each phase set turned that differs between two others."""
    calls, phasing = model.evidence.sites.calls, model.evidence.sites.phasing
    assert phasing is not None
    old, new = (other.evidence.sites.calls[phasing.sites, phasing.haplotypes] for other in (before, after))
    return model.with_calls(swapped(calls, phasing, np.bincount(phasing.sets, old != new)[phasing.sets] > 0))
