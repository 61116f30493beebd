"""Reads the input and settles the model: everything that happens before the first ARG."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from argsample.data import Dataset, Steps, by_history
from argsample.inputs import read_datasets, read_demography
from argsample.inputs.wording import counted
from argsample.job import rates
from argsample.job.evidence import make_evidence
from argsample.job.grids import choose_grid
from argsample.job.options import Options
from argsample.job.sizes import size_from_diversity
from argsample.mcmc.history import HistoryPrior
from argsample.mcmc.target import Target
from argsample.model.grid import Grid
from argsample.model.model import Model

ANCESTRAL_ERROR = 0.02
PROBES = 100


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
    contigs = {c.dataset: c for group in by_history(datasets) for c in _plan_group(options, group)}
    return [contigs[dataset] for dataset in datasets]


def _plan_group(options: Options, datasets: list[Dataset]) -> list[Contig]:
    """Contigs that have one history."""
    mutation_rates = [rates.given_mutation(options, dataset) for dataset in datasets]
    ages = max((d.samples.ages[d.samples.owner] for d in datasets), key=len)
    learned = options.demography is None and options.population_size is None
    if ages.any() and not learned:
        size_from_diversity(datasets, mutation_rates, ages)  # for its check of the ages
    if options.demography is not None:
        sizes, history_note = read_demography(options.demography), "given"
    elif options.population_size is not None:
        sizes = Steps.constant(options.population_size)
        history_note = f"given, {options.population_size:,.0f}"
    else:
        sizes = Steps.constant(size_from_diversity(datasets, mutation_rates, ages))
        history_note = f"learned, starting from {sizes.values[0]:,.0f} (diversity)"
    recombinations = list(map(partial(rates.given_recombination, options), datasets, mutation_rates))
    grid = choose_grid(options, sizes, ages, rates.typical_ratio(recombinations, mutation_rates))
    history = None
    if learned:
        history = HistoryPrior(grid, int(grid.times.searchsorted(ages.max(), "right")) if ages.any() else 0)
    notes: tuple[str, ...] = (
        f"Population size: {history_note}.",
        f"Time grid: {grid.top} levels, from {grid.times[1]:,.1f} to {grid.times[-1]:,.0f} generations.",
    )
    if (grid.sizes.at(ages) > 2 * sizes.at(ages)).any() and ages.any():
        notes += (
            "The samples span more coalescence times than the grid can follow. Some will meet too late.",
        )
    contigs = [
        _plan_contig(options, *own, grid, history, notes)
        for own in zip(datasets, mutation_rates, recombinations, strict=True)
    ]
    patchy = not options.no_local_scale and rates.is_patchy([c.target.model.evidence for c in contigs])
    return list(map(_with_patches, contigs)) if patchy else contigs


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
    prior, pair_time = None, grid.pair_time(evidence.ages.min())
    if given is None:
        prior = rates.rate_prior(dataset, mutation_rate.mean, pair_time)
        recombination, rate_note = prior.start()[0], f"learned, in {counted(len(prior.regions), 'window')}"
    else:
        recombination = given * rates.gap_factors(dataset, given, pair_time)
        rate_note = f"given, {given.mean:.3g} on average"
    scale = None
    if not options.no_local_scale and not evidence.ages.any():
        scale = rates.scale_windows(recombination, evidence.mutation, pair_time)
    scale_note = "none" if scale is None else f"learned, in {len(scale.values):,} windows"
    target = Target(Model(grid, recombination, evidence, scale), _probes(dataset), history, prior)
    notes = (*dataset.notes, *notes, f"Recombination rate: {rate_note}.", f"Local time scale: {scale_note}.")
    return Contig(dataset, mutation_rate, base_alleles, target, notes)


def _with_patches(contig: Contig) -> Contig:
    model = contig.target.model
    patches = rates.patch_windows(model.evidence)
    note = (
        "Variants are more clustered than genealogy can explain, so the mutation rate is learned in "
        f"{counted(len(patches.values), 'window')}, about the given one. If you have a mask, give it."
    )
    target = replace(contig.target, model=replace(model, patches=patches))
    return replace(contig, target=target, notes=(*contig.notes, note))


def _probes(dataset: Dataset) -> np.ndarray:
    """Evenly spaced over the callable bases."""
    edges = dataset.visibility.edges
    cumulative = Steps(edges, (dataset.visibility.values > 0).astype(float)).cumulative(edges)
    return np.interp((np.arange(PROBES) + 0.5) / PROBES * cumulative[-1], cumulative, edges)
