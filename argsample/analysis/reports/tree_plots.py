"""Drawings of local trees."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import tskit
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from argsample.analysis.haplotypes import Haplotypes, Names, restrict
from argsample.analysis.over_draws import draw_indexes
from argsample.analysis.reports.style import add_legend, colour, literal, new_figure
from argsample.analysis.stretches import only_stretch
from argsample.errors import InputError
from argsample.runs.posterior import Posterior

_MOST_NAMED_TIPS = 60
_LONGEST_NAME = 28
_MIXED = "#777777"


def plot_trees(
    posterior: Posterior,
    positions: Sequence[int] | None = None,
    *,
    draw: int = -1,
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
) -> Figure:
    """One draw's trees at some positions of one contig, by default three. Colours show populations."""
    stretch = only_stretch(posterior, region)
    if positions is None:
        positions = [stretch.left + sixths * (stretch.right - stretch.left) // 6 for sixths in (1, 3, 5)]
    if not len(positions) or min(positions) < stretch.left or max(positions) >= stretch.right:
        raise InputError(f"There are no trees at {list(positions)}. Give positions within {stretch}.")
    haplotypes = Haplotypes.of(stretch.result)
    nodes = haplotypes.choose(samples, population, fewest=2)
    [index] = draw_indexes(stretch.result, [draw])
    ts = restrict(stretch.result.draws[index].load(), nodes)
    shades = {label: colour(i) for i, label in enumerate(haplotypes.group("population", nodes))}
    tip_shades = [shades[haplotypes.populations[node]] for node in nodes]
    names = [literal(_shortened(haplotypes.names[node])) for node in nodes]

    figure, panels = new_figure(
        1, len(positions), 1.8 + 0.11 * min(len(nodes), _MOST_NAMED_TIPS), sharex=True
    )
    for axes, position in zip(panels, positions, strict=True):
        tips = _draw_tree(axes, ts.at(position), tip_shades)
        named = tips if len(tips) <= _MOST_NAMED_TIPS else []
        axes.set_yticks(range(len(named)), [names[tip] for tip in named], fontsize=7)
        axes.tick_params(axis="y", length=0, labelleft=False, labelright=True)
        axes.spines["left"].set_visible(False)
        axes.locator_params(axis="x", nbins=3)
        axes.set_title(literal(f"{stretch.result.contig}:{position:,}"), fontsize="medium")
        axes.set_xlabel("generations ago")
    panels[0].set_xlim(1.03 * max(ts.at(at).time(ts.at(at).root) for at in positions), 0)
    add_legend(figure, [Line2D([], [], color=shade) for shade in shades.values()], list(shades))
    return figure


def _draw_tree(axes: Axes, tree: tskit.Tree, tip_shades: list[str]) -> list[int]:
    """Returns the tips from bottom to top. A branch has a colour if all tips below it share that one."""
    tips = [node for node in tree.nodes(order="minlex_postorder") if tree.is_leaf(node)]
    heights = {tip: float(height) for height, tip in enumerate(tips)}
    shades = dict(enumerate(tip_shades))
    branches = {}
    for node in tree.postorder():
        if children := tree.children(node):
            heights[node] = float(np.mean([heights[child] for child in children]))
            below = {shades[child] for child in children}
            shades[node] = below.pop() if len(below) == 1 else _MIXED
            for child in children:
                times = tree.time(child), tree.time(node), tree.time(node)
                branches[child] = np.column_stack([times, [heights[child], heights[child], heights[node]]])
    colours = [shades[node] for node in branches]
    axes.add_collection(LineCollection(list(branches.values()), colors=colours, linewidths=1))
    axes.set_ylim(-0.7, len(tips) - 0.3)
    return tips


def _shortened(name: str) -> str:
    """Keeps the end, which tells an individual's haplotypes apart."""
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 7]}…{name[-6:]}"
