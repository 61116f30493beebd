"""The scores of several replicates, as tables and as a picture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from argsample.analysis.files import staged, write_lines
from argsample.analysis.table import Table
from argsample.validation.quantities import QUANTITIES
from argsample.validation.scores import RANK_BINS, Score

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Validation:
    replicates: Sequence[dict[str, Score]]
    converged: Sequence[bool] = ()  # each replicate's verdict
    seed: int | None = None

    @property
    def scores(self) -> dict[str, Score]:
        """Pooled over the replicates."""
        return {name: Score.pooled(each) for name in QUANTITIES if (each := self._each(name))}

    @property
    def table(self) -> Table:
        """Standard errors are between replicates, because neighbouring trees are not independent."""
        scores = self.scores
        columns: dict[str, Any] = {
            "quantity": list(scores),
            "values": [found.count for found in scores.values()],
        }
        for figure in ("log_crps", "log_mse", "cover50", "cover90", "bias"):
            columns[figure] = np.round([getattr(found, figure) for found in scores.values()], 3)
            if not figure.startswith("log"):
                columns[f"{figure}_se"] = np.round([self._error(name, figure) for name in scores], 3)
        return Table.of(**columns)

    @property
    def ranks(self) -> Table:
        """The share of true values that fall between each two quantiles of the draws."""
        edges = np.linspace(0, 1, RANK_BINS + 1)
        return Table.stack(
            Table.of(quantity=name, lower=edges[:-1], upper=edges[1:], share=found.ranks)
            for name, found in self.scores.items()
        )

    def plot(self) -> Figure:
        """Rank histograms, which are flat when the posterior is calibrated, and the coverage of intervals."""
        from argsample.analysis.reports.style import colour, new_figure

        figure, (*panels, summary) = new_figure(2, 4, 5)
        scores, edges = self.scores, np.linspace(0, 1, RANK_BINS + 1)
        top = max(2, 1.05 * RANK_BINS * max(found.ranks.max() for found in scores.values()))
        for index, (axes, (name, found)) in enumerate(zip(panels, scores.items(), strict=False)):
            axes.stairs(found.ranks * RANK_BINS, edges, fill=True, color=colour(index), alpha=0.7)
            axes.axhline(1, color="black", linewidth=0.8, linestyle="--")
            axes.set(xlim=(0, 1), ylim=(0, top), xlabel="rank of the truth")
            axes.set_title(f"{name.replace('_', ' ')}\nbias {found.bias:+.1%}", fontsize="medium")
            held = np.cumsum(found.ranks[RANK_BINS // 2 :] + found.ranks[RANK_BINS // 2 - 1 :: -1])
            summary.plot(edges[::2], [0, *held], color=colour(index), linewidth=1)
        for axes in panels[len(scores) :]:
            axes.set_visible(False)
        for axes in panels[::4]:
            axes.set_ylabel("density")
        summary.plot([0, 1], [0, 1], color="black", linewidth=0.8, linestyle="--")
        summary.set(xlabel="probability of the interval", ylabel="share that holds the truth")
        return figure

    def write(self, folder: Path) -> None:
        with staged(folder) as stage:
            write_lines(stage / "scores.tsv", self.table.lines())
            write_lines(stage / "ranks.tsv", self.ranks.lines())
            self.plot().savefig(stage / "ranks.png", dpi=130)

    def __str__(self) -> str:
        return self.table.aligned()

    def _each(self, name: str) -> list[Score]:
        return [scores[name] for scores in self.replicates if name in scores]

    def _error(self, name: str, figure: str) -> float:
        values = [getattr(found, figure) for found in self._each(name)]
        return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan
