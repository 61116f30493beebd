"""What the plots share. They are Figures of their own, so pyplot's state is never touched."""

from __future__ import annotations

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, StrMethodFormatter

from argsample.analysis.table import Table

# Okabe and Ito's colours, which colour-blind readers can tell apart
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
SHADE = "#e3e3e3"
WIDTH = 10  # inches
_OFF_THE_TOP = 1e15  # stands for infinity: an unbounded interval must not look like a missing one


class Plot(Figure):
    """A Figure that a notebook shows even when no pyplot backend is loaded."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


class _PlainLogLabels(LogFormatter):
    """10,000 where matplotlib would typeset a power, which takes it longer than drawing the plot."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:,.10g}" if super().__call__(x, pos) else ""


def new_figure(rows: int, columns: int, height: float, sharex: bool = False) -> tuple[Figure, list[Axes]]:
    figure = Plot(figsize=(WIDTH, height), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, sharex=sharex).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def label_log_axes(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_formatter(_PlainLogLabels())
        axis.set_minor_formatter(_PlainLogLabels())


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def literal(text: str) -> str:
    """matplotlib would read the text between two dollar signs as mathematics."""
    return text.replace("$", r"\$")


def add_legend(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """Above the panels, where it hides nothing."""
    blanks = [" "] * len(labels)  # some versions of matplotlib drop a label that starts with an underscore
    legend = figure.legend(
        handles, blanks, loc="outside upper right", ncols=min(len(labels), 5), frameon=False
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(literal(label))


def draw_band(axes: Axes, edges: np.ndarray, rows: Table, shade: str) -> Artist:
    """The median as steps between the edges, over its interval."""
    values = np.array([rows["median"], rows["lower"], rows["upper"]])
    median, lower, upper = np.repeat(np.minimum(values, _OFF_THE_TOP), 2, axis=1)
    corners = np.repeat(edges, 2)[1:-1]
    axes.fill_between(corners, lower, upper, color=shade, alpha=0.22, linewidth=0)
    return axes.plot(corners, median, color=shade, linewidth=1.2)[0]


def draw_track(axes: Axes, rows: Table, shade: str) -> Artist:
    """One series of a windowed table. Grey marks windows that are mostly not callable."""
    hidden = rows.where(rows["callable"] < 0.5)
    spans = list(zip(hidden["start"], hidden["end"] - hidden["start"], strict=True))
    axes.broken_barh(spans, (0, 1), transform=axes.get_xaxis_transform(), facecolor=SHADE, zorder=0)
    edges = np.append(rows["start"], rows["end"][-1])
    axes.set_xlim(edges[0], edges[-1])
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return draw_band(axes, edges, rows, shade)
