"""The shape of local trees along the genome."""

from __future__ import annotations

from collections.abc import Sequence

from argsample.analysis.haplotypes import Haplotypes, Names, unknown
from argsample.analysis.over_draws import DEFAULT_INTERVAL
from argsample.analysis.summaries.windowed import Quantity, windowed_table
from argsample.analysis.table import Table
from argsample.analysis.tree_walk import STATISTICS, tree_statistics
from argsample.runs.posterior import ContigResult, Posterior


def track(
    posterior: Posterior,
    statistic: str | Sequence[str] = "tmrca",
    *,
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
    window: int | None = None,
    interval: float = DEFAULT_INTERVAL,
) -> Table:
    """Statistics of the local trees pruned to the chosen haplotypes, averaged over each window's bases.

    - `tmrca`: the age of the root, in generations.
    - `half-tmrca`: the age of the youngest node with at least half of the tips below it.
    - `rth`: half-tmrca / tmrca, tree by tree. It is low after a partial sweep.
    - `branch-length`: the sum of the branches.
    - `diversity`: the mean length of the path between two tips, not multiplied by the mutation rate.
    - `clade`: 1 where the chosen haplotypes are a clade of the whole tree, so its mean is a probability.

    Several statistics cost no more than one. Each gets a row in each window.
    """
    names = [statistic] if isinstance(statistic, str) else list(statistic)
    for name in names or [""]:
        if name not in STATISTICS:
            raise unknown("statistic", name, STATISTICS)
    columns = [STATISTICS.index(name) for name in names]

    def quantity_of(result: ContigResult) -> Quantity:
        haplotypes = Haplotypes.of(result)
        chosen = haplotypes.membership(haplotypes.choose(samples, population, fewest=2))
        return Quantity(
            lambda ts, edges: tree_statistics(ts, chosen, edges)[:, columns], {"statistic": names}
        )

    return windowed_table(posterior, quantity_of, region, window, interval)
