"""The frame of every track: a quantity computed in each window of each draw, then reduced over draws."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from argsample.analysis.over_draws import batches, check_interval, describe, gather
from argsample.analysis.stretches import bed_columns, stretches_of, window_width
from argsample.analysis.table import Table
from argsample.runs.posterior import ContigResult, Posterior


@dataclass(frozen=True, eq=False)
class Quantity:
    compute: Callable[..., np.ndarray]  # (ts, edges=window edges) -> [windows, series]
    labels: dict[str, list[str]]  # column -> what it says of each series
    # column -> its value in each window, given the window edges; the same in every draw
    context: dict[str, Callable[[np.ndarray], np.ndarray]] = field(default_factory=dict)

    @property
    def num_series(self) -> int:
        return max(map(len, self.labels.values()), default=1)


def windowed_table(
    posterior: Posterior,
    quantity_of: Callable[[ContigResult], Quantity],
    region: str | None,
    window: int | None,
    interval: float,
) -> Table:
    """A row for each window and series."""
    check_interval(interval)
    stretches = stretches_of(posterior, region)
    width = window_width(stretches, window)
    # All contigs are planned first, so that a wrong name fails before any work.
    plans = [(each.result, quantity_of(each.result), each.window_edges(width)) for each in stretches]
    num_rows = sum(quantity.num_series * (len(edges) - 1) for _, quantity, edges in plans)
    return Table.stack((part for plan in plans for part in _parts(*plan, interval)), num_rows)


def _parts(
    result: ContigResult, quantity: Quantity, all_edges: np.ndarray, interval: float
) -> Iterator[Table]:
    for windows in batches(len(all_edges) - 1, len(result) * quantity.num_series):
        edges = all_edges[windows.start : windows.stop + 1]
        yield Table.of(
            **bed_columns(result, edges[:-1, None], edges[1:, None]),
            **quantity.labels,
            **describe(gather(result, partial(quantity.compute, edges=edges)), interval),
            **{name: values(edges)[:, None] for name, values in quantity.context.items()},
        )
