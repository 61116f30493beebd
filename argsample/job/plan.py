"""Reads the input and settles the model: everything that happens before the first ARG."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from argsample.data import Dataset, Steps, is_autosome
from argsample.data.steps import merged_edges
from argsample.inputs import (
    diversity,
    read_datasets,
    read_demography,
    read_mutation_map,
    read_recombination_map,
)
from argsample.job.evidence import make_evidence
from argsample.job.grids import choose_grid
from argsample.job.options import Options
from argsample.mcmc.history import HistoryPrior
from argsample.mcmc.hotspots import RatePrior
from argsample.mcmc.target import Target
from argsample.model.grid import Grid
from argsample.model.model import Model

ANCESTRAL_ERROR = 0.02
PROBES = 100
WINDOW_DIFFERENCES = 2.0  # a learned rate is constant over the length in which a pair differs this often
SCALE_WINDOW = 4.0  # 4N times the lesser rate times the length of a window of the local time scale
FEWEST_SCALE_WINDOWS = 10
# The most recombination, as 4Nr times length, in one uncallable gap. Its two sides are independent by then.
GAP_RECOMBINATION = 500.0
NO_RECOMBINATION = 1e-9  # of the mutation rate: a rate of zero, in a form that the kernels can divide by


@dataclass(frozen=True, eq=False)
class Contig:
    dataset: Dataset
    mutation_rate: Steps
    base_alleles: np.ndarray
    target: Target
    notes: tuple[str, ...]  # on what was noticed and chosen


def plan_contigs(options: Options) -> list[Contig]:
    datasets = read_datasets(
        options.source,
        positions=options.positions,
        region=options.region,
        samples=options.samples,
        populations=options.populations,
        include=options.include,
        exclude=options.exclude,
        sample_masks=options.sample_masks,
        ancestral=options.ancestral,
        variant_fraction=options.variant_fraction,
        genotype_likelihoods=bool(options.genotype_likelihoods),
        collapse_inbred=bool(options.collapse_inbred),
    )
    groups: dict[str, list[Dataset]] = {}
    for dataset in datasets:
        groups.setdefault("" if is_autosome(dataset.contig) else dataset.contig, []).append(dataset)
    contigs = {c.dataset: c for group in groups.values() for c in _plan_group(options, group)}
    return [contigs[dataset] for dataset in datasets]


def _plan_group(options: Options, datasets: list[Dataset]) -> list[Contig]:
    """Contigs that have one history."""
    mutation_rates = [
        _given_rate(options.mutation_rate, options.mutation_map, d, read_mutation_map) for d in datasets
    ]
    ages = max((d.samples.ages[d.samples.owner] for d in datasets), key=len)
    if options.demography is not None:
        sizes, history_note = read_demography(options.demography), "given"
    elif options.population_size is not None:
        sizes = Steps.constant(options.population_size)
        history_note = f"given, {options.population_size:,.0f}"
    else:
        differences = sum(diversity(d) * d.visibility.total for d in datasets)
        exposure = sum((d.visibility * rate).total for d, rate in zip(datasets, mutation_rates, strict=True))
        sizes = Steps.constant(max(differences, 0.5) / (4 * exposure))
        history_note = f"learned, starting from {sizes.values[0]:,.0f} (diversity)"
    recombinations = list(map(partial(_given_recombination, options), datasets, mutation_rates))
    grid = choose_grid(options, sizes, ages, _typical_ratio(recombinations, mutation_rates))
    history = None
    if options.demography is None and options.population_size is None:
        history = HistoryPrior(grid, int(grid.times.searchsorted(ages.max(), "right")) if ages.any() else 0)
    notes = (
        f"Population size: {history_note}.",
        f"Time grid: {grid.top} levels, from {grid.times[1]:,.1f} to {grid.times[-1]:,.0f} generations.",
    )
    return [
        _plan_contig(options, *own, grid, history, notes)
        for own in zip(datasets, mutation_rates, recombinations, strict=True)
    ]


def _plan_contig(
    options: Options,
    dataset: Dataset,
    mutation_rate: Steps,
    given: Steps | None,
    grid: Grid,
    history: HistoryPrior | None,
    notes: tuple[str, ...],
) -> Contig:
    evidence, base_alleles = make_evidence(
        dataset, mutation_rate, options.error_rate or 0.0, options.ancestral_error or ANCESTRAL_ERROR
    )
    prior = None
    if given is None:
        guess = Steps.constant(mutation_rate.mean, dataset.start, dataset.end)
        window = WINDOW_DIFFERENCES / (2 * grid.pair_time * mutation_rate.mean)
        prior = RatePrior(_windows(_gap_factors(dataset, guess, grid), window), mutation_rate.mean)
        recombination, rate_note = prior.start()[0], f"learned, in windows of {max(window, 1):,.0f} bases"
    else:
        recombination = given * _gap_factors(dataset, given, grid)
        rate_note = f"given, {given.mean:.3g} on average"
    scale = None
    if not options.no_local_scale and not evidence.ages.any():
        scale = _scale_windows(recombination, evidence.mutation, grid)
    scale_note = "none" if scale is None else f"learned, in {len(scale.values):,} windows"
    callable_bases = Steps(dataset.visibility.edges, (dataset.visibility.values > 0).astype(float))
    cumulative = callable_bases.cumulative(callable_bases.edges)
    probes = np.interp((np.arange(PROBES) + 0.5) / PROBES * cumulative[-1], cumulative, callable_bases.edges)
    target = Target(Model(grid, recombination, evidence, scale), probes, history, prior)
    notes = (*dataset.notes, *notes, f"Recombination rate: {rate_note}.", f"Local time scale: {scale_note}.")
    return Contig(dataset, mutation_rate, base_alleles, target, notes)


def _given_rate(rate: Any, rate_map: Any, dataset: Dataset, read_map: Any) -> Steps:
    if isinstance(rate, Real):
        return Steps.constant(float(rate), dataset.start, dataset.end)
    return read_map(rate if rate_map is None else rate_map, dataset)


def _given_recombination(options: Options, dataset: Dataset, mutation_rate: Steps) -> Steps | None:
    """Where a map says zero, a small rate lets the trees mix; a rate of zero everywhere is meant."""
    if options.recombination_rate is None and options.recombination_map is None:
        return None
    given = _given_rate(
        options.recombination_rate, options.recombination_map, dataset, read_recombination_map
    )
    floor = max(min(given.mean, mutation_rate.mean) / 100, NO_RECOMBINATION * mutation_rate.mean)
    return Steps(given.edges, np.maximum(given.values, floor))


def _typical_ratio(recombinations: list[Steps | None], mutation_rates: list[Steps]) -> float | None:
    """The geometric mean of the recombination rate over the mutation rate."""
    logs = [
        Steps(given.edges, np.log(given.values / mutation.mean))
        for given, mutation in zip(recombinations, mutation_rates, strict=True)
        if given is not None
    ]
    return (
        float(np.exp(sum(log.total for log in logs) / sum(np.ptp(log.edges) for log in logs)))
        if logs
        else None
    )


def _gap_factors(dataset: Dataset, recombination: Steps, grid: Grid) -> Steps:
    """1, but for gaps so long that the trees inside them would cost more than the data."""
    edges = dataset.visibility.edges
    amounts = 2 * grid.pair_time * np.diff(recombination.cumulative(edges)) * (dataset.visibility.values == 0)
    factors = GAP_RECOMBINATION / np.maximum(amounts, GAP_RECOMBINATION)
    changes = np.append(True, np.diff(factors) != 0)
    return Steps(np.append(edges[:-1][changes], edges[-1]), factors[changes])


def _scale_windows(recombination: Steps, mutation: Steps, grid: Grid) -> Steps | None:
    """Each has room for several mutations and several recombinations. None if there would be too few."""
    edges = merged_edges(recombination.edges, mutation.edges)
    amounts = [
        2 * grid.pair_time * rate.cumulative(edges) / SCALE_WINDOW for rate in (recombination, mutation)
    ]
    # Where either is scarce, a window is long.
    cumulative = np.append(0.0, np.cumsum(np.minimum(*map(np.diff, amounts))))
    inner = np.round(np.interp(np.arange(1, int(cumulative[-1])), cumulative, edges))
    edges = merged_edges(edges[[0, -1]], inner)
    return Steps(edges, np.ones(len(edges) - 1)) if len(edges) > FEWEST_SCALE_WINDOWS else None


def _windows(factors: Steps, length: float) -> Steps:
    """Each long gap stays one window."""
    edges = [
        np.linspace(
            start, end, max(round((end - start) / max(length, 1)), 1) if factor == 1 else 1, endpoint=False
        )
        for start, end, factor in zip(factors.edges[:-1], factors.edges[1:], factors.values, strict=True)
    ]
    starts = np.concatenate(edges)
    return Steps(np.append(starts, factors.edges[-1]), factors.at(starts))
