"""The convergence of a whole run, in tables and in words."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from argsample.analysis.chain_statistics import monte_carlo_error, rhat_and_ess
from argsample.analysis.convergence import (
    ESS_LIMIT,
    RHAT_LIMIT,
    Assessment,
    Mixing,
    assess,
    global_traces,
    probe_traces,
)
from argsample.analysis.over_draws import ratio
from argsample.analysis.stretches import bed_columns
from argsample.analysis.table import Table
from argsample.inputs.wording import counted
from argsample.runs.folder import resume_command
from argsample.runs.posterior import ContigResult, Posterior

_CONTIGS_EXPLAINED = 5
_LARGEST_EXTENSION = 10  # times the draws so far: a short chain says little about how long it needs


@dataclass(frozen=True, eq=False)
class Diagnosis:
    converged: bool
    verdict: str  # when the run has not converged, the last line is the command that continues it
    traces: Table  # a row for each global trace, and for pair times and root times at each probe
    stretches: Table  # BED: runs of neighbouring probes whose pair times fail

    @property
    def global_traces(self) -> Table:
        return self.traces.where(np.equal(self.traces["position"], "all"))

    def __str__(self) -> str:
        parts = [self.global_traces.aligned()]
        if len(self.stretches):
            parts.append(f"Stretches that mix badly (BED coordinates):\n{self.stretches.aligned()}")
        return "\n\n".join([*parts, self.verdict])


def diagnose(posterior: Posterior) -> Diagnosis:
    """A run has converged when every contig has: see `convergence.assess`."""
    assessed = [(result, assess(result.trace)) for result in posterior.results]
    return Diagnosis(
        converged=all(found.converged for _, found in assessed),
        verdict=_verdict(posterior, assessed),
        traces=Table.stack(_trace_table(result, found) for result, found in assessed),
        stretches=Table.stack(_failing_stretches(result, found.probes) for result, found in assessed),
    )


def _trace_table(result: ContigResult, found: Assessment) -> Table:
    trace = result.trace
    local = [probe_traces(trace, times) for times in (trace.pair_times, trace.root_times)]
    traces = np.concatenate([global_traces(trace, found.names), *local])
    positions = trace.probe_positions.astype(int).tolist()
    mixing = Mixing(*rhat_and_ess(traces))
    size = np.array(found.chains * found.rounds)
    return Table.of(
        contig=result.contig,
        trace=[*found.names, *np.repeat(["pair_time", "root_time"], len(positions))],
        position=np.array(["all"] * len(found.names) + 2 * positions, dtype=object),
        mean=ratio(traces.sum(axis=(1, 2)), size),
        monte_carlo_error=monte_carlo_error(traces),
        rhat=mixing.rhat,
        ess=mixing.ess,
        autocorrelation_time=size / mixing.ess,
        passes=mixing.passes,
    )


def _failing_stretches(result: ContigResult, probes: Mixing) -> Table:
    """A probe stands for the bases that are nearer to it than to any other."""
    positions = result.trace.probe_positions
    edges = np.concatenate([[result.start], np.ceil((positions[:-1] + positions[1:]) / 2), [result.end]])
    runs = np.flatnonzero(np.diff(~probes.passes, prepend=False, append=False)).reshape(-1, 2)
    return Table.of(
        **bed_columns(result, edges[runs[:, 0]], edges[runs[:, 1]]),
        probes=runs[:, 1] - runs[:, 0],
        worst_rhat=[probes.rhat[first:last].max() for first, last in runs],
        least_ess=[probes.ess[first:last].min() for first, last in runs],
    )


def _verdict(posterior: Posterior, assessed: list[tuple[ContigResult, Assessment]]) -> str:
    failed = [(result, found) for result, found in assessed if not found.converged]
    if not failed:
        rhat, ess = max(f.worst_rhat for _, f in assessed), min(f.least_ess for _, f in assessed)
        return (
            "The run has converged. For every global trace and at least nine probes in ten, R-hat is at most "
            f"{rhat:.3f} (it must be under {RHAT_LIMIT}) and the effective sample size is at least {ess:.0f} "
            f"(it must be over {ESS_LIMIT})."
        )
    lines = ["The run has NOT converged, so its estimates and intervals may be wrong."]
    lines += [f"Contig {result.contig}: {_reason(found)}." for result, found in failed[:_CONTIGS_EXPLAINED]]
    if len(failed) > _CONTIGS_EXPLAINED:
        lines.append(f"{len(failed) - _CONTIGS_EXPLAINED} more contigs fail.")
    draws = max(_draws_needed(result, found) for result, found in failed)
    if failed[0][1].chains == 1:
        lines.append("Sample again with --chains 2 or more.")
    elif posterior.folder is None:
        lines.append(f"Sample again with draws={draws}.")
    else:
        lines += ["Continue it with:", f"{resume_command(posterior.folder)} --draws {draws}"]
    return "\n".join(lines)


def _reason(found: Assessment) -> str:
    if found.chains == 1:
        return "one chain cannot show convergence, because it has no other to agree with"
    if found.chains * found.rounds <= ESS_LIMIT:
        return f"{found.chains} chains of {counted(found.rounds, 'round')} after burn-in are too short"
    series = found.series
    faults = [
        f"{name} is constant or not finite"
        if np.isnan(ess)
        else f"{name} has R-hat {rhat:.3f}, ESS {ess:.0f}"
        for name, rhat, ess, passes in zip(found.names, series.rhat, series.ess, series.passes, strict=True)
        if not passes
    ]
    probes = f"{np.count_nonzero(found.probes.passes)} of {len(found.probes.ess)} probes pass"
    rule = f"each global trace and nine probes in ten need R-hat under {RHAT_LIMIT} and ESS over {ESS_LIMIT}"
    return f"{'; '.join([*faults, probes])} ({rule})"


def _draws_needed(result: ContigResult, found: Assessment) -> int:
    """Enough for one and a half times the limit of effective sample size, and at least twice as many."""
    factor = 1.5 * ESS_LIMIT / max(found.least_ess, 1)
    return max(len(result), found.chains) * min(max(math.ceil(factor), 2), _LARGEST_EXTENSION)
