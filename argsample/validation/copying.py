"""A simulation that is like a user's own run."""

from __future__ import annotations

from dataclasses import replace
from numbers import Integral

import numpy as np

from argsample.analysis.sampler_model import mean_history
from argsample.analysis.stretches import stretches_of
from argsample.data import Samples, Steps
from argsample.errors import InputError
from argsample.inputs import intervals
from argsample.runs.posterior import ContigResult, Posterior
from argsample.validation.design import (
    LAST_POSITION,
    LENGTH,
    MODELS,
    POPULATION,
    TRACT_LENGTH,
    Design,
    check_model,
    check_range,
    graph_of,
)


def design_like(
    posterior: Posterior,
    *,
    region: str | None = None,
    length: int | None = None,
    model: str = MODELS[0],
    gene_conversion_rate: float = 0.0,
    tract_length: float = TRACT_LENGTH,
) -> Design:
    """Copies the samples' ploidy and ages, the history, the mask and both rates, given or learned.

    It covers `region`, or else the first megabase from the first contig's first callable base.
    """
    check_model(model, gene_conversion_rate, tract_length)
    stretch = stretches_of(posterior, region)[0]
    result, start, end = stretch.result, stretch.first_base, stretch.right
    visible = result.visibility.over(start, end)
    if not visible.values.any():
        raise InputError(f"No base of {stretch} is callable in the run. Choose another region.")
    if region is None:
        start = int(visible.edges[np.argmax(visible.values > 0)])
        length = LENGTH if length is None else length
    if length is not None:
        check_range("length", length, Integral, 2, LAST_POSITION)
        end = min(end, start + length)
    visible = visible.over(start, end)
    # Where SNPs were discarded, those that were kept arose at a lower rate.
    kept = replace(visible, values=np.where(visible.values > 0, visible.values, 1))
    return Design(
        contig=result.contig,
        start=start,
        end=end,
        samples=_samples(result),
        graph=graph_of(mean_history(result.trace)),
        mutation_rate=_on_whole_bases(result.mutation_rate.over(start, end) * kept),
        recombination_rate=_on_whole_bases(result.recombination_rate.over(start, end)),
        model=model,
        gene_conversion_rate=gene_conversion_rate,
        tract_length=tract_length,
        uncalled=visible.edges[intervals.runs(visible.values == 0)],
    )


def _samples(result: ContigResult) -> Samples:
    ts = result.draws[0].load()
    _, first, ploidy = np.unique(ts.nodes_individual[ts.samples()], return_index=True, return_counts=True)
    names = tuple(f"s{index}" for index in range(len(ploidy)))
    return Samples(names, ploidy, (POPULATION,) * len(names), ts.nodes_time[first])


def _on_whole_bases(rates: Steps) -> Steps:
    edges = np.unique(rates.edges.round())
    return Steps(edges, rates.means(edges))
