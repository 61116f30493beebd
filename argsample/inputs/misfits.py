"""Notes on data that the model suits badly."""

from __future__ import annotations

import numpy as np

from argsample.data import Steps
from argsample.inputs.calls import spread_rows
from argsample.inputs.records import Records

LEAST_SITES = 200
SATURATED = 0.5  # the share of callable bases that vary
PRIVATE_SHARE = 0.5  # of the variants: in one of four outbred diploids it is about 0.15


def note_misfits(records: Records, visibility: Steps) -> None:
    if len(records.positions) < LEAST_SITES:
        return
    if len(records.positions) > SATURATED * visibility.total:
        records.notes.append(
            "Most bases vary. The model counts too few repeat mutations then, so deep times come out young."
        )
    samples, calls = records.samples, spread_rows(records.calls, LEAST_SITES * 2)
    if len(samples.names) >= 4:
        carriers = (
            np.logical_or.reduceat(has, samples.first_haplotypes, axis=1) for has in (calls == 0, calls > 0)
        )
        private = sum(own[own.sum(axis=1) == 1].sum(axis=0) for own in carriers) / len(calls)
        if np.max(private) > PRIVATE_SHARE:
            records.notes.append(
                f"Most variants set '{samples.names[np.argmax(private)]}' apart, like an outgroup. "
                "That makes a learned recombination rate several times too low. Give the rate, or leave the "
                "sample out and use it for --ancestral."
            )
