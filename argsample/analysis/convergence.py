"""Whether the chains of one contig have converged. Needs numpy alone, because the sampler calls it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from argsample.analysis.chain_statistics import rhat_and_ess
from argsample.runs.trace import Trace

RHAT_LIMIT = 1.05
ESS_LIMIT = 100
PROBES_PER_FAILURE = 10  # one probe in ten may fail


@dataclass(frozen=True, eq=False)
class Mixing:
    """How well each of several traces mixes. NaN marks what cannot be judged, and never passes."""

    rhat: np.ndarray
    ess: np.ndarray

    @property
    def passes(self) -> np.ndarray:
        return (self.rhat < RHAT_LIMIT) & (self.ess > ESS_LIMIT)


@dataclass(frozen=True, eq=False)
class Assessment:
    """`worst_rhat`, `least_ess` and `autocorrelation_time` describe the traces that have to pass:
    every global one, and the probes without their worst tenth."""

    names: tuple[str, ...]  # of the global traces that are judged
    series: Mixing  # one entry for each name
    probes: Mixing  # of the pair times
    chains: int
    rounds: int  # in each chain, after burn-in

    @property
    def converged(self) -> bool:
        failures = np.count_nonzero(~self.probes.passes)
        return bool(self.series.passes.all() and failures <= self._failures_allowed)

    @property
    def share_of_probes_passing(self) -> float:
        return float(self.probes.passes.mean())

    @property
    def worst_rhat(self) -> float:
        """Infinite when it cannot be computed."""
        return self._largest(self.series.rhat, self.probes.rhat, unknown=np.inf)

    @property
    def least_ess(self) -> float:
        """Zero when it cannot be computed."""
        return abs(self._largest(-self.series.ess, -self.probes.ess, unknown=0.0))

    @property
    def autocorrelation_time(self) -> float:
        """In rounds, of the trace with the least effective sample size. Infinite when that is zero."""
        return self.chains * self.rounds / self.least_ess if self.least_ess else np.inf

    @property
    def _failures_allowed(self) -> int:
        return len(self.probes.ess) // PROBES_PER_FAILURE

    def _largest(self, series: np.ndarray, probes: np.ndarray, unknown: float) -> float:
        judged = np.append(series, np.sort(probes)[: len(probes) - self._failures_allowed])  # NaN sorts last
        return unknown if np.isnan(judged).any() else float(judged.max())


def assess(trace: Trace) -> Assessment:
    """Judges the rounds after `trace.burn_in`."""
    names = judged_names(trace)
    traces = np.concatenate([global_traces(trace, names), probe_traces(trace, trace.pair_times)])
    rhat, ess = rhat_and_ess(traces)
    first_probe = len(names)
    return Assessment(
        names,
        series=Mixing(rhat[:first_probe], ess[:first_probe]),
        probes=Mixing(rhat[first_probe:], ess[first_probe:]),
        chains=traces.shape[1],
        rounds=traces.shape[2],
    )


def judged_names(trace: Trace) -> tuple[str, ...]:
    """A locus without recombination has a count of zero throughout, which is no fault of the chain."""
    return tuple(name for name, values in trace.series.items() if name != "recombinations" or values.any())


def global_traces(trace: Trace, names: tuple[str, ...]) -> np.ndarray:
    """[names, chains, rounds after burn-in]"""
    return np.stack([trace.series[name][:, trace.burn_in :] for name in names])


def probe_traces(trace: Trace, times: np.ndarray) -> np.ndarray:
    """The trace's `pair_times` or `root_times` as [probes, chains, rounds after burn-in]."""
    return np.moveaxis(times[:, trace.burn_in :], 2, 0)
