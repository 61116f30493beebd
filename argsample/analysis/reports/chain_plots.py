"""Plots of one contig's chains."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from argsample.analysis.chain_statistics import FEWEST_ROUNDS, autocorrelation
from argsample.analysis.convergence import assess, global_traces, judged_names, probe_traces
from argsample.analysis.reports.style import SHADE, add_legend, colour, new_figure
from argsample.runs.posterior import Posterior

_MOST_POINTS = 1000  # of one chain in one panel


def plot_traces(posterior: Posterior) -> Figure:
    """The global traces, and the pair times of a typical probe and of the worst, with burn-in shaded."""
    trace = posterior.trace
    series = {name.replace("_", " "): values for name, values in trace.series.items()}
    by_mixing = np.argsort(np.nan_to_num(assess(trace).probes.ess))
    for kind, probe in (("typical", by_mixing[len(by_mixing) // 2]), ("worst", by_mixing[0])):
        title = f"log pair time at {trace.probe_positions[probe]:,.0f} ({kind})"
        series[title] = trace.pair_times[..., probe]
    figure, panels = new_figure(-(-len(series) // 2), 2, height=6, sharex=True)
    rounds = np.arange(0, trace.num_rounds, -(-trace.num_rounds // _MOST_POINTS))
    for axes, (name, values) in zip(panels, series.items(), strict=False):
        axes.axvspan(0, trace.burn_in, color=SHADE, linewidth=0)
        lines = [axes.plot(rounds, row[rounds], color=colour(i), lw=0.7)[0] for i, row in enumerate(values)]
        axes.set_title(name, loc="left", fontsize="medium")
        axes.margins(x=0)
        kept = values[:, trace.burn_in :]
        if kept.size and 0 < (spread := np.ptp(kept)) < np.inf:  # a far-off start would flatten the rest
            axes.set_ylim(max(values.min(), kept.min() - spread), min(values.max(), kept.max() + spread))
    for axes in panels[-2:]:
        axes.set_xlabel("round")
    labels = [f"chain {chain}" for chain in range(len(lines))]
    add_legend(figure, [*lines, Patch(color=SHADE)], [*labels, "burn-in"])
    return figure


def plot_autocorrelation(posterior: Posterior) -> Figure:
    """After burn-in: the global traces, and the probes' pair times as a median and a 10-90% band."""
    trace = posterior.trace
    figure, (left, right) = new_figure(1, 2, height=3.2)
    left.set(xlabel="lag (rounds)", ylabel="autocorrelation", title="global traces")
    right.set(xlabel="lag (rounds)", title="pair times at the probes")
    rounds = trace.num_rounds - trace.burn_in
    if rounds < FEWEST_ROUNDS:
        left.text(0.5, 0.5, "too few rounds", ha="center")
        return figure
    lags = np.arange(int(min(rounds / 2, max(20, 3 * assess(trace).autocorrelation_time))))
    names = judged_names(trace)
    overall = autocorrelation(global_traces(trace, names))[:, lags]
    lines = [left.plot(lags, row, color=colour(i))[0] for i, row in enumerate(overall)]
    local = np.nan_to_num(autocorrelation(probe_traces(trace, trace.pair_times))[:, lags], nan=1)  # 1: stuck
    lower, median, upper = np.quantile(local, [0.1, 0.5, 0.9], axis=0)
    right.fill_between(lags, lower, upper, color=SHADE, linewidth=0)
    lines += right.plot(lags, median, color="black")
    for axes in (left, right):
        axes.axhline(0, color="grey", linewidth=0.6)
        axes.set(xlim=(0, lags[-1]), ylim=(-0.3, 1.02))
    add_legend(figure, lines, [*(name.replace("_", " ") for name in names), "median probe"])
    return figure
