"""A schedule that fits a time limit. It is always regular, so its burn-in, thin and draws repeat the run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from argsample.job.schedule import OutOfTime, Traces, Wishes, finish, with_draw_if_due
from argsample.runs.record import Progress

LEAST_BURN_IN_SHARE = 0.15  # of the rounds
MOST_ROUNDS = 20_000  # the traces are held in memory, so a generous limit is not used up
PLANNED_SHARE = 0.93  # of the time left, since later rounds may be slower
OVERRUN = 1.03  # of that plan, rather than change the thinning
LAST_ROUND_MARGIN = 1.5  # another round starts only if there is time for this many
# Kept back for the last checkpoint, the verdict and the exit: a constant, and more for each row of the trace.
CLOSING_SECONDS = 0.1
CLOSING_SECONDS_PER_ROW = 1e-4


class ByClock:
    """If there is no time for all the draws, there are fewer."""

    def __init__(
        self,
        wishes: Wishes,
        deadline: float,
        draw_seconds: float,
        contigs: int,
        rounds_done: int,
        clock: Callable[[], float],
    ) -> None:
        """`draw_seconds` is the time to write one draw from each chain."""
        self._wishes, self._draw_seconds, self._clock = wishes, draw_seconds, clock
        self._deadline = deadline - CLOSING_SECONDS - 2 * draw_seconds
        self._closing_per_round = CLOSING_SECONDS_PER_ROW * wishes.chains * contigs
        self._started, self._rounds_done = clock(), rounds_done

    def expected_rounds(self, progress: Progress) -> int | None:
        if progress.num_draws:
            return self._wishes.last_round(progress)
        left, each = self._pace(progress)
        return min(progress.rounds + max(int(left / each), 0), MOST_ROUNDS)

    def decide(self, progress: Progress, traces: Traces) -> Progress:
        left, each = self._pace(progress)
        if not progress.num_draws:
            progress = self._plan(progress, left, each)
        progress = with_draw_if_due(progress)
        out_of_time = left < LAST_ROUND_MARGIN * each
        if progress.num_draws and (self._wishes.met_by(progress) or out_of_time):
            return finish(progress, self._wishes)
        if out_of_time:
            raise OutOfTime(
                f"--time-limit ran out in round {progress.rounds:,}, before the first draw that --burn-in "
                "and --thin allow. Continue with --resume, or start a new RUN without those two."
            )
        return progress

    def _pace(self, progress: Progress) -> tuple[float, float]:
        """The seconds that are left, and those that a round takes."""
        now = self._clock()
        each = (now - self._started) / max(progress.rounds - self._rounds_done, 1)
        left = self._deadline - now - self._closing_per_round * progress.rounds
        return left, each + self._closing_per_round

    def _plan(self, progress: Progress, left: float, each: float) -> Progress:
        """The plan is made anew each round until the first draw fixes it. Spare time goes to burn-in."""
        wishes, rounds = self._wishes, progress.rounds
        left = 0 if left < LAST_ROUND_MARGIN * each else PLANNED_SHARE * left
        for_draws = min(left, (1 - LEAST_BURN_IN_SHARE) * (left + rounds * each))
        later_draws = min(
            int(for_draws / ((wishes.thin or 1) * each + self._draw_seconds)), wishes.per_chain - 1
        )
        last = min(rounds + int((left - later_draws * self._draw_seconds) / each), max(MOST_ROUNDS, rounds))
        burn_in = wishes.burn_in if wishes.burn_in is not None else int(LEAST_BURN_IN_SHARE * last)
        thin = wishes.thin or max((last - burn_in) // (later_draws + 1), 1)
        if wishes.burn_in is not None:
            return replace(progress, thin=wishes.thin or max(thin, rounds - burn_in))
        # The first draw may be overdue, if the rounds have slowed. Then the draws lie closer together.
        thin = wishes.thin or max(min(thin, int(OVERRUN * (last - rounds + 1)) // max(later_draws, 1)), 1)
        if rounds < max(last - later_draws * thin, wishes.thin or 1):
            return replace(progress, burn_in=None)
        thin = wishes.thin or min(thin, rounds)
        return replace(progress, burn_in=rounds - thin, thin=thin)
