"""What the draws predict, beside what was observed."""

from __future__ import annotations

from functools import partial

import numpy as np
import tskit

from argsample.analysis.over_draws import DEFAULT_INTERVAL, describe, gather
from argsample.analysis.stretches import Stretch, stretches_of
from argsample.analysis.summaries.windowed import Quantity, windowed_table
from argsample.analysis.table import Table
from argsample.data import Steps
from argsample.runs.posterior import ContigResult, Posterior

SOURCES = ["observed", "fitted"]


def diversity_fit(
    posterior: Posterior,
    *,
    region: str | None = None,
    window: int | None = None,
    interval: float = DEFAULT_INTERVAL,
) -> Table:
    """Differences per base between two haplotypes: `observed`, with missing calls imputed, and `fitted`,
    which is branch diversity times the rate of the mutations that could be seen."""

    def quantity_of(result: ContigResult) -> Quantity:
        return Quantity(partial(_diversity, rate=_visible_rate(result)), {"source": SOURCES})

    return windowed_table(posterior, quantity_of, region, window, interval)


def spectrum_fit(
    posterior: Posterior, *, region: str | None = None, interval: float = DEFAULT_INTERVAL
) -> Table:
    """The number of variants at each minor allele count, `observed` and `fitted` as in `diversity_fit`."""
    parts = []
    for stretch in stretches_of(posterior, region):
        spectra = gather(stretch.result, partial(_folded_spectra, stretch=stretch))
        counts = 1 + np.arange(spectra.shape[1])[:, None]
        summary = describe(spectra, interval)
        parts.append(Table.of(contig=stretch.result.contig, minor_count=counts, source=SOURCES, **summary))
    return Table.stack(parts)


def _visible_rate(result: ContigResult) -> Steps:
    return result.visibility * result.mutation_rate


def _covering_windows(ts: tskit.TreeSequence, edges: np.ndarray) -> tuple[np.ndarray, slice]:
    """The edges extended to the whole sequence, as tskit demands, and where the given windows now lie."""
    first = int(edges[0] > 0)
    return np.union1d(edges, [0, ts.sequence_length]), slice(first, first + len(edges) - 1)


def _diversity(ts: tskit.TreeSequence, edges: np.ndarray, rate: Steps) -> np.ndarray:
    pieces = np.union1d(edges, rate.over(edges[0], edges[-1]).edges)
    windows, inside = _covering_windows(ts, pieces)
    observed = ts.diversity(windows=windows)[inside]
    fitted = ts.diversity(windows=windows, mode="branch")[inside] * rate.at(pieces[:-1])
    return np.column_stack([Steps(pieces, values).means(edges) for values in (observed, fitted)])


def _folded_spectra(ts: tskit.TreeSequence, stretch: Stretch) -> np.ndarray:
    """[minor counts from 1, SOURCES]"""
    rate = _visible_rate(stretch.result).over(stretch.left, stretch.right)
    windows, inside = _covering_windows(ts, rate.edges)
    spectrum = partial(ts.allele_frequency_spectrum, windows=windows, polarised=True, span_normalise=False)
    unfolded = spectrum(mode="site")[inside].sum(axis=0), rate.values @ spectrum(mode="branch")[inside]
    counts = np.arange(ts.num_samples + 1)
    return np.column_stack([np.bincount(np.minimum(counts, counts[::-1]), each)[1:] for each in unfolded])
