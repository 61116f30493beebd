"""Statistics recorded after every round, burn-in included."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

SERIES = ("log_prior", "log_likelihood", "recombinations", "tree_length")
LOCAL_COLUMNS = ("pair_times", "root_times", "size_times", "sizes")


@dataclass(frozen=True, eq=False)
class Trace:
    # name -> float [chains, rounds]: log_prior, log_likelihood, recombinations (a count) and
    # tree_length (generations, averaged along the genome)
    series: dict[str, np.ndarray]
    probe_positions: np.ndarray  # [probes], evenly spaced over the callable bases
    pair_times: np.ndarray  # [chains, rounds, probes]: mean over all pairs of log coalescence time
    root_times: np.ndarray  # [chains, rounds, probes], generations
    # The model's history: diploid size sizes[..., i] holds from size_times[..., i] (generations) back to
    # the next time. Both [chains, rounds, levels]; the same in every round when the history was given.
    size_times: np.ndarray
    sizes: np.ndarray
    burn_in: int  # rounds at the start of each chain that gave no draws
    thin: int  # rounds between draws

    @classmethod
    def of(cls, columns: dict[str, np.ndarray], probes: np.ndarray, burn_in: int, thin: int) -> Trace:
        series, local = ({name: columns[name] for name in names} for names in (SERIES, LOCAL_COLUMNS))
        return cls(series, probes, **local, burn_in=burn_in, thin=thin)

    def of_chain(self, chain: int) -> Trace:
        columns = self.series | {name: getattr(self, name) for name in LOCAL_COLUMNS}
        own = {name: column[chain : chain + 1] for name, column in columns.items()}
        return Trace.of(own, self.probe_positions, self.burn_in, self.thin)

    @property
    def num_rounds(self) -> int:
        return self.pair_times.shape[1]
