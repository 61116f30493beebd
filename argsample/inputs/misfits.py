"""Notes on data that the model suits badly."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from argsample.data import Dataset
from argsample.inputs.calls import spread_rows

LEAST_SITES = 200
SATURATED = 0.5  # the share of callable bases that vary
PRIVATE_SHARE = 0.5  # of the variants: in one of four outbred diploids it is about 0.15


def misfits(dataset: Dataset) -> Iterator[str]:
    if len(dataset.positions) < LEAST_SITES:
        return
    if len(dataset.positions) > SATURATED * dataset.visibility.total:
        yield "Most bases vary. The model counts too few repeat mutations then, so deep times come out young."
    samples, calls = dataset.samples, spread_rows(dataset.calls, LEAST_SITES * 2)
    if len(samples.names) >= 4:
        carriers = (
            np.logical_or.reduceat(has, samples.first_haplotypes, axis=1) for has in (calls == 0, calls > 0)
        )
        private = sum(own[own.sum(axis=1) == 1].sum(axis=0) for own in carriers) / len(calls)
        if np.max(private) > PRIVATE_SHARE:
            yield (
                f"Most variants set '{samples.names[np.argmax(private)]}' apart, like an outgroup. "
                "That makes a learned recombination rate several times too low. Give the rate, or leave the "
                "sample out and use it for --ancestral."
            )
