"""With no data, chains on grids and samples of a real size keep each slab's expected length and events."""

from dataclasses import dataclass, replace

import numpy as np

from argsample.kernels.survey import survey
from argsample.model.model import Model
from tests.exactness.models import NO_PROBES, after_rounds, grid_of, model_of, prior_arg
from tests.exactness.scores import worst


def expected_lengths(grid, samples):
    """Of each slab beneath the root, from the law of the number of lineages."""
    counts = np.arange(samples + 1)
    entering, lengths = np.eye(samples + 1)[samples], []
    for slab, tanh in zip(np.diff(grid.times), grid.tanh[1:], strict=True):
        lengths.append(slab * entering[2:] @ counts[2:])
        nodes = np.eye(samples + 1)  # [m, b]
        for m in range(1, samples):
            join = (tanh**2 * (m - counts) + 3 * tanh) / (tanh**2 * (m**2 - 1) + 3 * tanh * m + 3)
            staying = nodes[m] * (m + counts) * join
            nodes[m + 1] = staying + np.roll(nodes[m] - staying, 1)
        entering = entering @ nodes
    return np.array(lengths)


@dataclass(frozen=True)
class Case:
    model: Model
    rounds: int

    def scores(self, seed, scale=1):
        """The worst score, and that against a grid whose hazards are a tenth too high."""
        model, rng, values = self.model, np.random.default_rng(seed), []
        arg = prior_arg(model, rng)
        for _ in range(self.rounds * scale):
            arg = after_rounds(model, arg, 2, rng)
            statistics = survey(model, arg, NO_PROBES, 0, True)
            values.append([statistics.slab_counts, statistics.recombination_exposures(model.recombination)])
        values = np.array(values)[:, :, 1:].reshape(len(values), -1)
        return tuple(
            worst(
                values, np.tile(expected_lengths(grid, model.num_haplotypes), 2) * model.recombination.total
            )
            for grid in (model.grid, replace(model.grid, hazards=1.1 * model.grid.hazards))
        )


CASES = {
    "prior, 2 samples on 64 levels": Case(model_of(grid_of(64, 4000, 300), [0] * 2, (0, 1e6), 5e-8, 0), 3000),
    "prior, 10 samples on 24 levels": Case(
        model_of(grid_of(24, 4000, 50), [0] * 10, (0, 1e6), 2e-8, 0), 3000
    ),
    "prior, 70 samples on 14 levels": Case(
        model_of(grid_of(14, 3000, 20), [0] * 70, (0, 1e6), 8e-9, 0), 3000
    ),
}
