"""Plots of what the draws say. Lines are medians over draws, and bands are 90% intervals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from argsample.analysis.haplotypes import Names
from argsample.analysis.reports.style import (
    add_legend,
    colour,
    draw_band,
    draw_track,
    label_log_axes,
    literal,
    new_figure,
)
from argsample.analysis.stretches import only_stretch
from argsample.analysis.summaries.coalescence_rates import population_sizes
from argsample.analysis.summaries.fit import SOURCES, diversity_fit, spectrum_fit
from argsample.analysis.summaries.tracks import track
from argsample.runs.posterior import Posterior

_WINDOWS = 300
_AXIS_LABELS = {"rth": "RTH", "clade": "share that is a clade"}


def plot_tracks(
    posterior: Posterior,
    statistics: Sequence[str] = ("tmrca", "half-tmrca", "rth"),
    *,
    population: Names = None,
    region: str | None = None,
    window: int | None = None,
    **options: Any,
) -> Figure:
    """A panel for each statistic along one contig, with a line for each population that is named.

    Takes the options of `track`.
    """
    stretch = only_stretch(posterior, region)
    window = max((stretch.right - stretch.left) // _WINDOWS, 1) if window is None else window
    labels = [population] if isinstance(population, str) else list(population or [])
    choices: Sequence[str | None] = [*labels] or [None]
    tables = [
        track(posterior, statistics, population=label, region=region, window=window, **options)
        for label in choices
    ]
    names = list(dict.fromkeys(tables[0]["statistic"]))
    figure, panels = new_figure(len(names), 1, height=0.6 + 1.8 * len(names), sharex=True)
    for axes, name in zip(panels, names, strict=True):
        series = [table.where(table["statistic"] == name) for table in tables]
        lines = [draw_track(axes, rows, colour(index)) for index, rows in enumerate(series)]
        axes.set_ylabel(_AXIS_LABELS.get(name, f"{name.replace('tmrca', 'TMRCA')}\n(generations)"))
        if name not in _AXIS_LABELS and all(rows["lower"].min() > 0 for rows in series):
            axes.set_yscale("log")
            label_log_axes(axes.yaxis)
    panels[-1].set_xlabel(literal(f"position on contig {stretch.result.contig}"))
    if labels:
        add_legend(figure, lines, labels)
    figure.align_ylabels()
    return figure


def plot_population_sizes(posterior: Posterior, **options: Any) -> Figure:
    """Diploid N(t) of each population. Takes the options of `population_sizes`."""
    table = population_sizes(posterior, **options)
    figure, (axes,) = new_figure(1, 1, height=3.8)
    curves = list(dict.fromkeys(zip(table["contigs"], table["population"], strict=True)))
    lines = []
    for index, (contigs, population) in enumerate(curves):
        rows = table.where((table["contigs"] == contigs) & (table["population"] == population))
        # A log axis has no place for 0 or infinity, so the outer epochs are drawn over a factor of two.
        inner = rows["start_time"][1:]
        edges = np.concatenate([inner[:1] / 2, inner, inner[-1:] * 2]) if len(inner) else np.array([1, 10])
        lines.append(draw_band(axes, edges, rows, colour(index)))
    unit = "generations" if options.get("generation_time") is None else "years"
    axes.set(xscale="log", yscale="log", xlabel=f"{unit} ago", ylabel="diploid size, N(t)")
    label_log_axes(axes.xaxis, axes.yaxis)
    medians = table["median"][np.isfinite(table["median"])]
    if len(medians):
        axes.set_ylim(medians.min() / 4, medians.max() * 4)
    else:  # matplotlib cannot scale empty log axes
        axes.set(xlim=(edges[0], edges[-1]), ylim=(1, 1e6))
    several = len(set(table["contigs"])) > 1
    add_legend(figure, lines, [f"{name} ({contigs})" if several else name for contigs, name in curves])
    return figure


def plot_fit(posterior: Posterior, *, region: str | None = None) -> Figure:
    """Observed against fitted diversity along one contig, and the folded frequency spectrum."""
    stretch = only_stretch(posterior, region)
    diversity = diversity_fit(posterior, region=region, window=max((stretch.right - stretch.left) // 100, 1))
    spectrum = spectrum_fit(posterior, region=region)
    figure, (along, by_count) = new_figure(2, 1, height=5.4)
    lines = []
    for source, shade in zip(SOURCES, ("black", colour(1)), strict=True):
        lines.append(draw_track(along, diversity.where(diversity["source"] == source), shade))
        rows = spectrum.where(spectrum["source"] == source)
        draw_band(by_count, np.arange(len(rows) + 1) + 0.5, rows, shade)
    along.set(
        xlabel=literal(f"position on contig {stretch.result.contig}"),
        ylabel="diversity per base",
        ylim=(0, None),
    )
    by_count.set(xlabel="minor allele count", ylabel="variants", ylim=(0, None))
    by_count.locator_params(axis="x", integer=True, min_n_ticks=1)
    by_count.margins(x=0)
    add_legend(figure, lines, SOURCES)
    figure.align_ylabels()
    return figure
