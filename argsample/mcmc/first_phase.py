"""The phase that a chain starts from."""

from __future__ import annotations

import numpy as np

from argsample.kernels.copying import rephase
from argsample.mcmc.phase import swapped
from argsample.mcmc.target import kernel_seed
from argsample.model.model import Model
from argsample.model.sites import CERTAIN, LIKELIHOODS, Sites

SCANNED_HAPLOTYPES = 3000  # over all scans: a large sample costs more, and needs fewer
FEWEST_SCANS, MOST_SCANS = 10, 60
MISCOPY = 0.005


def first_phase(model: Model, rng: np.random.Generator) -> np.ndarray:
    """Calls in which each phase set is turned at random, and then as the copying model suggests."""
    sites, haplotypes = model.evidence.sites, model.num_haplotypes
    phasing = sites.phasing
    assert phasing is not None
    swaps = (rng.random(phasing.sets.max() + 1) < 0.5)[phasing.sets]
    calls = swapped(sites.calls, phasing, swaps)
    if haplotypes < 4:
        return calls
    by_call = MISCOPY + (1 - 2 * MISCOPY) * LIKELIHOODS[:, 1] / LIKELIHOODS.sum(axis=1)
    alleles = by_call.astype(np.float32)[
        np.pad(calls, ((0, 0), (0, -haplotypes % 8))).view(np.uint8) + CERTAIN
    ]
    distances = np.diff(model.recombination.cumulative(sites.positions), prepend=0)
    jumps = -np.expm1(-2 * model.grid.pair_time * distances / (haplotypes - 2))
    jumps = np.maximum(jumps, 1e-9).astype(np.float32)
    order = np.argsort(phasing.haplotypes, kind="stable")
    individuals = []
    for pairs in np.split(order, np.flatnonzero(np.diff(phasing.haplotypes[order])) + 1):
        first = phasing.haplotypes[pairs[0]]
        anchored = int(np.count_nonzero(calls[:, first] != calls[:, first + 1])) > len(pairs)
        own = (
            int(first),
            phasing.sites[pairs].astype(np.int32),
            phasing.sets[pairs].astype(np.int32),
            anchored,
        )
        individuals.append((pairs, own))
    for _ in range(np.clip(SCANNED_HAPLOTYPES // haplotypes, FEWEST_SCANS, MOST_SCANS)):
        for pairs, own in individuals:
            swaps[pairs] ^= rephase(alleles, jumps, haplotypes, *own, kernel_seed(rng))
    return by_majority(sites, swaps)  # a scan parts a set where another set interrupts it


def by_majority(sites: Sites, swaps: np.ndarray) -> np.ndarray:
    """The calls, with each phase set swapped if most of its pairs ask for it."""
    phasing = sites.phasing
    assert phasing is not None
    return swapped(sites.calls, phasing, np.bincount(phasing.sets, swaps - 0.5)[phasing.sets] > 0)
