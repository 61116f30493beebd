"""Turns a data set into the two-allele sites that the likelihood reads."""

from __future__ import annotations

import numpy as np

from argsample.data import MISSING, Dataset, Missingness, Steps
from argsample.errors import InputError
from argsample.inputs.calls import allele_counts, blocks
from argsample.model.model import Evidence
from argsample.model.sites import CERTAIN, Phasing, Sites

MOST_ALLELES = 31  # the kernels keep a bit for each minor allele
ALL_WRONG = 80  # phred: far less likely than a mutation, even on a short branch


def make_evidence(
    dataset: Dataset, mutation_rate: Steps, error_rate: float, ancestral_error: float
) -> tuple[Evidence, np.ndarray]:
    """Also returns each variant's base allele: its first, or its commonest if it has more than two."""
    minors = np.fromiter(map(len, dataset.alleles), np.intp, len(dataset.alleles)) - 1
    for variant in np.flatnonzero(minors >= MOST_ALLELES)[:1]:
        raise InputError(
            f"The site at {dataset.contig}:{dataset.positions[variant]:,.0f} has over {MOST_ALLELES} "
            "alleles. Leave it out with --exclude."
        )
    base = np.zeros(len(minors), np.int8)
    if (minors > 1).any():
        base[minors > 1] = allele_counts(dataset.calls[minors > 1]).argmax(axis=1)
    variants = np.repeat(np.arange(len(minors), dtype=np.int32), minors)
    minor = np.arange(len(variants)) - (np.cumsum(minors) - minors)[variants]
    minor += minor >= base[variants]

    calls = np.empty((len(variants), dataset.num_haplotypes), np.int8)
    for rows in blocks(*calls.shape):
        given = dataset.calls[variants[rows]]
        carriers, others = given == minor[rows, None], given == base[variants[rows], None]
        calls[rows] = (carriers.view(np.int8) - others.view(np.int8)) * CERTAIN
    labels = None if dataset.phase_sets is None else dataset.phase_sets[variants]
    if dataset.genotype_likelihoods is not None:
        labels = _weaken_by_likelihoods(dataset, variants, calls, labels, minors[variants] == 1)
    if error_rate:
        _weaken_by_errors(calls, error_rate)

    odds = np.ones(len(variants))
    if dataset.ancestral is not None:
        ancestral, trust = dataset.ancestral[variants], (1 - ancestral_error) / ancestral_error
        odds[ancestral != MISSING] = 1 / trust
        odds[ancestral == minor] = trust
    visible = dataset.visibility * mutation_rate
    positions = np.floor(dataset.positions[variants])
    # A variant shows that its base can mutate, whatever the map says. The change is to one base of three.
    rates = np.maximum(visible.at(positions), 1e-3 * mutation_rate.mean) / 3
    sites = Sites(positions, calls, rates, odds, variants, _phasing(dataset, calls, labels))
    missingness = dataset.missingness
    if missingness is not None:
        share = np.array(missingness.share, np.float32, order="C")
        if sites.phasing is not None:
            first = _lacking_alike(dataset, sites.phasing)
            share[:, first] = share[:, first + 1] = (share[:, first] + share[:, first + 1]) / 2
        missingness = Missingness(missingness.edges, share)
    ages = dataset.samples.ages[dataset.samples.owner].astype(float)
    return Evidence(sites, visible, ages, missingness), base


def _lacking_alike(dataset: Dataset, phasing: Phasing) -> np.ndarray:
    """The first haplotypes of the individuals in whom either of the two may be the one that lacks a call.

    A lone allele of known order rules that out, as does the haploid call of a male on X.
    """
    first = np.unique(phasing.haplotypes)
    lone = (dataset.calls[:, first] == MISSING) != (dataset.calls[:, first + 1] == MISSING)
    if dataset.phase_sets is not None:
        lone &= dataset.phase_sets[:, dataset.samples.owner[first]] == 0
    return first[~lone.any(axis=0)]


def _phasing(dataset: Dataset, calls: np.ndarray, labels: np.ndarray | None) -> Phasing | None:
    if labels is None:
        return None
    sites, individuals = np.nonzero((labels > 0) & (dataset.samples.ploidy == 2))
    first = dataset.samples.first_haplotypes[individuals]
    differ = calls[sites, first] != calls[sites, first + 1]
    if not differ.any():
        return None
    keys = labels[sites, individuals].astype(np.int64) * labels.shape[1] + individuals
    sets = np.unique(keys[differ], return_inverse=True)[1]
    return Phasing(sites[differ], first[differ], sets)


def _weaken_by_likelihoods(
    dataset: Dataset,
    variants: np.ndarray,
    calls: np.ndarray,
    labels: np.ndarray | None,
    biallelic: np.ndarray,
) -> np.ndarray:
    """Rewrite calls in place, and return the new phase labels.

    A diploid's three likelihoods are those of two independent haploid calls in unknown order, whose odds
    have the sum 2 L1 / L0 and the product L2 / L0.
    """
    assert dataset.genotype_likelihoods is not None
    likelihoods = dataset.genotype_likelihoods[variants]
    labels = np.zeros(likelihoods.shape[:2], np.int32) if labels is None else labels
    ploidy = dataset.samples.ploidy
    sites, individuals = np.nonzero(~np.isnan(likelihoods[:, :, 0]) & biallelic[:, None] & (ploidy <= 2))
    first, diploid = dataset.samples.first_haplotypes[individuals], ploidy[individuals] == 2
    none, one, two = np.fmax(likelihoods[sites, individuals].T.astype(float), 1e-12)
    calls[sites[~diploid], first[~diploid]] = _strength(one / none)[~diploid]
    sites, individuals, first, none, one, two = (
        x[diploid] for x in (sites, individuals, first, none, one, two)
    )
    larger = (np.maximum(one, np.sqrt(none * two)) + np.sqrt(np.maximum(one**2 - none * two, 0))) / none
    left, right = calls[sites, first], calls[sites, first + 1]
    calls[sites, first + (left < right)] = _strength(larger)
    calls[sites, first + (left >= right)] = _strength(two / none / larger)
    unordered = left == right
    labels[sites[unordered], individuals[unordered]] = labels.max() + 1 + sites[unordered]
    return labels


def _weaken_by_errors(calls: np.ndarray, error_rate: float) -> None:
    """In place. The rate is that at true variants, so a rare allele's calls cannot all be wrong.

    Without that, an error would explain every singleton better than a mutation does.
    """
    usual = _strength(np.array((1 - error_rate) / error_rate))
    for rows in blocks(*calls.shape):
        ones, zeros = (
            np.maximum(usual, ALL_WRONG // np.maximum(side.sum(axis=1, keepdims=True), 1))
            for side in (calls[rows] > 0, calls[rows] < 0)
        )
        calls[rows] = calls[rows].clip(-zeros, ones)


def _strength(odds: np.ndarray) -> np.ndarray:
    return np.round(10 * np.log10(odds)).clip(1 - CERTAIN, CERTAIN - 1)
