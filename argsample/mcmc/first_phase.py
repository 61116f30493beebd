"""The phase that a chain starts from, under the copying model of Li and Stephens (2003).

All samples are phased together, in one pass from left to right. At each site the homozygotes have the first
say. From a random start, Gibbs sampling sticks where several people copy one another's switch error.
"""

from __future__ import annotations

import numpy as np

from argsample.mcmc.phase import redraw_phase, swapped, turned_like, weakened
from argsample.model.arg import ARG
from argsample.model.model import Model
from argsample.model.sites import CERTAIN, LIKELIHOODS

MISCOPY = 0.002
ITERATIONS = 6  # at each site, in which the heterozygotes' guesses inform one another
# [call + CERTAIN]: the chance of allele 1 in a copy of a haplotype with that call
ALLELE_CHANCES = (MISCOPY + (1 - 2 * MISCOPY) * LIKELIHOODS[:, 1] / LIKELIHOODS.sum(axis=1)).astype(
    np.float32
)
FITTING_STRENGTHS = np.repeat([1, 3, 6, 10, 15, 20, 30, 40, 60], 5).tolist()


def first_phase(model: Model, rng: np.random.Generator) -> np.ndarray:
    """Calls in which each phase set is turned to suit the sites to its left."""
    sites, haplotypes = model.evidence.sites, model.num_haplotypes
    phasing = sites.phasing
    assert phasing is not None
    turned = rng.random(phasing.sets.max() + 1) < 0.5
    if haplotypes < 3:
        return swapped(sites.calls, phasing, turned[phasing.sets])
    # Only the individuals with unknown phase copy: [first or second haplotype, individual, template]
    firsts, individuals = np.unique(phasing.haplotypes, return_inverse=True)
    copiers = firsts + np.c_[[0, 1]]
    prior = np.ones((*copiers.shape, haplotypes), np.float32)
    prior[:, np.arange(len(firsts)), copiers] = 0
    prior /= prior.sum(axis=2, keepdims=True)
    distances = np.diff(model.recombination.cumulative(sites.positions), prepend=0)
    jumps = -np.expm1(-2 * model.pair_time * distances / (haplotypes - 2))
    bounds = phasing.sites.searchsorted(np.arange(len(jumps) + 1)).tolist()
    copying, seen = prior.copy(), np.zeros(len(turned), bool)
    for site, jump in enumerate(np.maximum(jumps, 1e-9).tolist()):
        copying += jump * (prior - copying)
        pairs = slice(bounds[site], bounds[site + 1])
        first, sets = phasing.haplotypes[pairs], phasing.sets[pairs]
        alleles = ALLELE_CHANCES[sites.calls[site].astype(np.intp) + CERTAIN]
        _turn(alleles, first[turned[sets]])
        shared = min(np.count_nonzero(alleles > 0.5), np.count_nonzero(alleles < 0.5)) > 1
        if shared:  # a singleton says nothing of who copies whom
            free = ~seen[sets]
            turns = _should_turn(copying[:, individuals[pairs][free]], alleles, first[free])
            _turn(alleles, first[free][turns])
            turned[sets[free]] ^= turns
            seen[sets] = True
            own = alleles[copiers, None]
            copying *= 1 - own + (2 * own - 1) * alleles
            copying /= copying.sum(axis=2, keepdims=True)
    return swapped(sites.calls, phasing, turned[phasing.sets])


def fitted_phase(model: Model, arg: ARG, rng: np.random.Generator) -> Model:
    """With a phase that suits a given ARG. Calls start weak, or the inner nodes would follow their order."""
    for strength in FITTING_STRENGTHS:
        weak = weakened(model, strength)
        model = turned_like(model, weak, weak.with_calls(redraw_phase(weak, arg, rng)))
    return model


def _turn(alleles: np.ndarray, first: np.ndarray) -> None:
    alleles[first], alleles[first + 1] = alleles[first + 1], alleles[first]


def _should_turn(copying: np.ndarray, alleles: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Mean-field updates of the chance that each pair is the right way round, from nearly even."""
    own = np.array([first, first + 1])  # [2, pairs]
    calls, guesses = alleles[own], alleles.copy()
    kept = np.full(len(first), 0.501)
    for _ in range(ITERATIONS):
        guesses[own] = kept * calls + (1 - kept) * calls[::-1]
        expected = copying @ guesses
        keeping, turning = (1 - expected + (2 * expected - 1) * each for each in (calls, calls[::-1]))
        kept = 1 / (1 + turning[0] * turning[1] / (keeping[0] * keeping[1]))
    return kept < 0.5
