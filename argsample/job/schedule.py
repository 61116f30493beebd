"""Decides which rounds give draws, and when to stop.

Every decision here follows from the traces, so a run that is killed and resumed makes the same ones.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from argsample.analysis.convergence import ESS_LIMIT, assess
from argsample.errors import InputError
from argsample.runs.record import Progress
from argsample.runs.trace import Trace

# A schedule that is chosen from the traces stops, converged or not, after this much forecast CPU time.
BUDGET_SECONDS = 1500
LEAST_CAP, MOST_CAP = 500, 10_000  # but the cap on a chain's rounds lies between these
FIRST_CHECK = 30
CHECK_GROWTH = 1.08
SETTLED_ESS = 6  # burn-in ends when its own second half holds this many effective draws
BURN_IN_SHARE = 0.25  # at most, when drift is found later or the cap is near

Traces = Callable[[int], list[Trace]]  # of every contig, given a burn-in


@dataclass(frozen=True)
class Wishes:
    draws: int
    chains: int
    burn_in: int | None
    thin: int | None

    @property
    def per_chain(self) -> int:
        return math.ceil(self.draws / self.chains)

    def met_by(self, progress: Progress) -> bool:
        return progress.num_draws >= self.draws

    def last_round(self, progress: Progress) -> int:
        """The one that completes the draws, at the present thinning."""
        missing = max(math.ceil((self.draws - progress.num_draws) / self.chains), 0)
        return _last_kept(progress) + missing * progress.thin


class Scheduler(Protocol):
    def decide(self, progress: Progress, traces: Traces) -> Progress:
        """Called once a round has been counted. The round gives the draws that the result lists for it."""

    def expected_rounds(self, progress: Progress) -> int | None: ...


class OutOfTime(InputError):
    """The time limit has no room for the schedule that was asked for."""


def round_cap(seconds_per_round: float) -> int:
    return int(np.clip(BUDGET_SECONDS / seconds_per_round, LEAST_CAP, MOST_CAP))


def begin(wishes: Wishes) -> Progress:
    return Progress(
        burn_in=wishes.burn_in, thin=wishes.thin or 1, next_check=FIRST_CHECK, draws=((),) * wishes.chains
    )


def with_draw_if_due(progress: Progress) -> Progress:
    if progress.burn_in is None or progress.rounds < _last_kept(progress) + progress.thin:
        return progress
    return replace(progress, draws=tuple((*own, progress.rounds) for own in progress.draws))


def _last_kept(progress: Progress) -> int:
    return max((progress.burn_in or 0, *progress.draws[0][-1:]))


def finish(progress: Progress, wishes: Wishes) -> Progress:
    """Keep as many draws as were asked for, evenly spread over each chain."""
    assert progress.burn_in is not None
    kept = []
    for chain, rounds in enumerate(progress.draws):
        count = min((wishes.draws + wishes.chains - 1 - chain) // wishes.chains, len(rounds))
        kept.append(tuple(rounds[(i + 1) * len(rounds) // count - 1] for i in range(count)))
    thin = max(round((kept[0][-1] - progress.burn_in) / len(kept[0])), 1)
    return replace(progress, draws=tuple(kept), thin=wishes.thin or thin, finished=True)


@dataclass(frozen=True)
class ByTraces:
    """Draws are written from the end of burn-in until the chains pass `diagnose`. Whenever there are twice
    as many as were asked for, every other one is dropped."""

    wishes: Wishes
    cap: Callable[[], int]  # follows the cost of a round, which a learned rate can change manyfold

    def expected_rounds(self, progress: Progress) -> int | None:
        if progress.burn_in is None:
            return None
        return max(self.wishes.last_round(progress), progress.next_check if self.open else 0)

    @property
    def open(self) -> bool:
        return self.wishes.thin is None

    def decide(self, progress: Progress, traces: Traces) -> Progress:
        progress = with_draw_if_due(progress)
        due = progress.rounds >= progress.next_check
        checked = replace(progress, next_check=math.ceil(progress.rounds * CHECK_GROWTH))
        if progress.burn_in is None:
            return self._end_burn_in(checked, traces) if due else progress
        if not self.wishes.met_by(progress):
            return progress
        if not self.open:
            return finish(progress, self.wishes)
        capped = progress.rounds >= self.cap()
        if capped or (due and progress.draws[0][-1] == progress.rounds):
            progress, converged = self._judge(checked, traces)
            if self.wishes.met_by(progress) and (converged or capped):
                return finish(progress, self.wishes)
        if len(progress.draws[0]) >= 2 * self.wishes.per_chain:
            halved = tuple(own[::-2][::-1] for own in progress.draws)
            return replace(progress, draws=halved, thin=2 * progress.thin)
        return progress

    def _end_burn_in(self, progress: Progress, traces: Traces) -> Progress:
        half = progress.rounds // 2
        second_half = traces(half)
        ess = max(min(assess(trace).least_ess for trace in second_half), _lone_ess(second_half))
        if ess < SETTLED_ESS and progress.rounds < BURN_IN_SHARE * self.cap():
            return progress
        # So short a trace says little, and thinning can only grow, so it starts well under the estimate.
        needed = ESS_LIMIT / max(ess, 1) * (progress.rounds - half) / 4
        thin = min(needed, self.cap() - progress.rounds) // self.wishes.per_chain
        return replace(progress, burn_in=progress.rounds, thin=self.wishes.thin or max(int(thin), 1))

    def _judge(self, progress: Progress, traces: Traces) -> tuple[Progress, bool]:
        """A longer burn-in is taken when it leaves more effective draws: the start must have drifted."""
        assert progress.burn_in is not None
        ess, converged = self._mixing(traces(progress.burn_in))
        later = int(BURN_IN_SHARE * progress.rounds)
        if converged or self.wishes.burn_in is not None or later <= progress.burn_in:
            return progress, converged
        later_ess, converged = self._mixing(traces(later))
        if later_ess < 1.2 * ess and not converged:
            return progress, False
        draws = tuple(tuple(number for number in own if number > later) for own in progress.draws)
        return replace(progress, burn_in=later, draws=draws), converged

    def _mixing(self, traces: list[Trace]) -> tuple[float, bool]:
        """The least effective sample size, and whether to stop.

        A lone chain has no other to wait for. Nor have chains that each hold enough draws by themselves and
        still disagree: they are in different modes, such as two phasings, and waiting will not join them.
        """
        verdicts = [assess(trace) for trace in traces]
        converged = all(verdict.converged for verdict in verdicts)
        return min(verdict.least_ess for verdict in verdicts), converged or _lone_ess(traces) > ESS_LIMIT


def _lone_ess(traces: list[Trace]) -> float:
    """The least effective sample size of any chain by itself."""
    chains = range(len(traces[0].pair_times))
    return min(assess(trace.of_chain(chain)).least_ess for trace in traces for chain in chains)
