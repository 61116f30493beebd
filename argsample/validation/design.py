"""What to simulate, and the checks of the options that describe it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, cast

import demes
import numpy as np

from argsample.data import Dataset, Samples, Steps
from argsample.errors import InputError
from argsample.inputs import intervals, parse_region, read_mutation_map, read_recombination_map
from argsample.inputs.demography import as_graph
from argsample.inputs.files import FilePath
from argsample.inputs.wording import listing
from argsample.job.options import Options, flag

# The base case of Brandt et al. 2022, Genetics 221:iyac044, on a shorter sequence
HAPLOTYPES, POPULATION_SIZE, RATE, LENGTH = 8, 1e4, 2e-8, 1_000_000
MODELS = ("hudson", "smc-prime")
TRACT_LENGTH = 300
POPULATION = "pop"
LAST_POSITION = 2**31 - 2  # of a VCF


@dataclass(frozen=True, eq=False)
class Design:
    """In the coordinates of draws: the base with VCF position POS is [POS, POS + 1)."""

    contig: str
    start: int
    end: int
    samples: Samples  # their populations are demes of the graph
    graph: demes.Graph  # in generations
    mutation_rate: Steps
    recombination_rate: Steps
    model: str = MODELS[0]
    gene_conversion_rate: float = 0.0
    tract_length: float = TRACT_LENGTH
    uncalled: np.ndarray = field(default_factory=lambda: intervals.EMPTY)  # [intervals, 2]

    @property
    def region(self) -> str:
        return f"{self.contig}:{self.start}-{self.end - 1}"


def make_design(
    *,
    haplotypes: int = HAPLOTYPES,
    length: int | None = None,
    region: str | None = None,
    mutation_rate: Any = None,
    mutation_map: Any = None,
    recombination_rate: Any = None,
    recombination_map: Any = None,
    population_size: float | None = None,
    demography: FilePath | demes.Graph | None = None,
    sampled_demes: Sequence[str] = (),
    model: str = MODELS[0],
    gene_conversion_rate: float = 0.0,
    tract_length: float = TRACT_LENGTH,
) -> Design:
    """docs/validation.md describes the keywords."""
    if mutation_rate is None and mutation_map is None:
        mutation_rate = RATE
    Options(
        source="a simulation",
        mutation_rate=mutation_rate,
        mutation_map=mutation_map,
        recombination_rate=recombination_rate,
        recombination_map=recombination_map,
        population_size=population_size,
        demography=demography,
    ).check()
    check_range("haplotypes", haplotypes, Integral, 2, 1e6)
    contig, start, end = _span(length, region)
    check_model(model, gene_conversion_rate, tract_length)
    if demography is None:
        graph = graph_of(Steps.constant(population_size or POPULATION_SIZE))
    else:
        name = "The demography" if isinstance(demography, demes.Graph) else str(demography)
        graph = as_graph(demography, name).in_generations()
    span = _Span(contig, start, end)
    return Design(
        contig=contig,
        start=start,
        end=end,
        samples=_samples(haplotypes, graph, sampled_demes),
        graph=graph,
        mutation_rate=span.rates(mutation_map or mutation_rate, read_mutation_map),
        recombination_rate=span.rates(recombination_map or recombination_rate, read_recombination_map),
        model=model,
        gene_conversion_rate=gene_conversion_rate,
        tract_length=tract_length,
    )


def graph_of(sizes: Steps) -> demes.Graph:
    """One population, with the given diploid size against generations before the present."""
    builder = demes.Builder()
    epochs = zip(sizes.edges[:-1].tolist(), sizes.values.tolist(), strict=True)
    builder.add_deme(POPULATION, epochs=[{"end_time": t, "start_size": size} for t, size in epochs][::-1])
    return builder.resolve()


def check_range(name: str, value: Any, kind: type, low: float, high: float) -> None:
    if not (isinstance(value, kind) and low <= cast(float, value) <= high):
        meaning = "a whole number" if kind is Integral else "a number"
        raise InputError(f"{flag(name)} is {value!r}. Give {meaning} from {low:g} to {high:g}.")


def check_model(model: str, gene_conversion_rate: float, tract_length: float) -> None:
    if model not in MODELS:
        raise InputError(f"--model is {model!r}. Give {' or '.join(MODELS)}.")
    check_range("gene_conversion_rate", gene_conversion_rate, Real, 0, 1e-3)
    check_range("tract_length", tract_length, Real, 1, LAST_POSITION)


@dataclass(frozen=True)
class _Span:
    """All that the readers of maps need of a data set."""

    contig: str
    start: int
    end: int

    def rates(self, given: Any, read_map: Any) -> Steps:
        if given is None or isinstance(given, Real):
            return Steps.constant(RATE if given is None else float(given), self.start, self.end)
        return read_map(given, cast(Dataset, self))


def _span(length: int | None, region: str | None) -> tuple[str, int, int]:
    place = parse_region(region or "1")
    if length is not None and place.end is not None:
        raise InputError("--length and a --region with an end cannot both be given. Leave one out.")
    start = place.start or 1
    if length is None:
        length = LENGTH if place.end is None else place.end + 1 - start
    check_range("length", length, Integral, 2, LAST_POSITION + 1 - start)
    return place.contig, start, start + length


def _samples(haplotypes: int, graph: demes.Graph, chosen: Sequence[str]) -> Samples:
    """Diploids, shared evenly among the demes. An odd haplotype is a haploid."""
    known = [deme.name for deme in graph.demes]
    for name in set(chosen) - set(known):
        raise InputError(f"The demography has no deme {name!r}. It has: {listing(known)}.")
    youngest = min(deme.end_time for deme in graph.demes)
    names = list(chosen) or [deme.name for deme in graph.demes if deme.end_time == youngest]
    _check_common_ancestry(graph, names)
    ploidy = np.array([2] * (haplotypes // 2) + [1] * (haplotypes % 2))
    labels = tuple(names[index * len(names) // len(ploidy)] for index in range(len(ploidy)))
    ages = np.array([graph[label].end_time for label in labels], dtype=float)
    return Samples(tuple(f"s{index}" for index in range(len(ploidy))), ploidy, labels, ages)


def _check_common_ancestry(graph: demes.Graph, sampled: Sequence[str]) -> None:
    """msprime would wait for ever for lineages that cannot meet."""
    links = [(deme.name, ancestor) for deme in graph.demes for ancestor in deme.ancestors]
    links += [(pulse.dest, source) for pulse in graph.pulses for source in pulse.sources]
    links += [(flow.dest, flow.source) for flow in graph.migrations if flow.rate]
    oldest_links = [
        (flow.dest, flow.source) for flow in graph.migrations if flow.rate and flow.start_time == np.inf
    ]
    roots = sorted(name for name in _reached(set(sampled), links) if graph[name].start_time == np.inf)
    if not set.intersection(*(_reached({root}, oldest_links) for root in roots)):
        raise InputError(
            f"Lineages in the demes {listing(roots)} can never meet. "
            "Give them a common ancestor or migration, or sample from one with --deme."
        )


def _reached(names: set[str], links: list[tuple[str, str]]) -> set[str]:
    more = {older for younger, older in links if younger in names} - names
    return _reached(names | more, links) if more else names
