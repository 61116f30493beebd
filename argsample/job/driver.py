"""The loop that runs the chains, writes their draws, and saves checkpoints."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from argsample.job import schedule
from argsample.job.plan import Contig
from argsample.job.saved_states import pack
from argsample.job.tracing import TraceLog
from argsample.mcmc.rounds import run_round
from argsample.mcmc.target import DRAW, State, kernel_seed
from argsample.mcmc.tree_sequences import Writer
from argsample.mcmc.workers import Workers
from argsample.runs.record import Checkpoint, Progress
from argsample.runs.stores import Store
from argsample.runs.trace import Trace

if TYPE_CHECKING:
    import tskit

CHECKPOINT_SECONDS = 2.0  # at least, between two checkpoints
CHECKPOINT_SHARE = 0.01  # of the time, at most


@dataclass(frozen=True, eq=False)
class Standing:
    """Replaced whole after each round, so that an interrupt finds it consistent."""

    progress: Progress
    states: Sequence[State]  # by chain, then by contig
    rate_sums: Sequence[
        np.ndarray
    ]  # for each contig: its recombination rates summed over draws, then their count


class Driver:
    def __init__(
        self,
        contigs: Sequence[Contig],
        standing: Standing,
        logs: Sequence[TraceLog],
        store: Store,
        workers: Workers,
        settings: dict[str, Any],
    ) -> None:
        self._contigs, self._logs, self._store, self._workers = contigs, logs, store, workers
        self._settings = settings
        self._writes: list[Future[None]] = []
        self.standing = standing

    def run(self, scheduler: schedule.ByTraces | schedule.ByClock, show: Callable[[Progress], None]) -> None:
        due = time.monotonic() + CHECKPOINT_SECONDS
        try:
            while not self.standing.progress.finished:
                dropped = self._round(scheduler)
                show(self.standing.progress)
                if dropped or self.standing.progress.finished or time.monotonic() >= due:
                    self._finish_writes()
                    began = time.monotonic()
                    self.save()
                    due = began + max(CHECKPOINT_SECONDS, (time.monotonic() - began) / CHECKPOINT_SHARE)
        except KeyboardInterrupt:
            self._finish_writes()
            self.save()
            raise

    def time_one_draw(self) -> float:
        """Seconds to make one chain's tables, for all contigs."""
        _ = self._writers
        began = time.monotonic()
        for state in self.standing.states[: len(self._contigs)]:
            self._tables(state, self.standing.progress)
        return time.monotonic() - began

    def save(self) -> None:
        standing = self.standing
        traces = [log.columns(standing.progress.rounds) for log in self._logs]
        rates = [
            sums[:-1] / sums[-1] if sums[-1] else contig.target.model.recombination.values
            for contig, sums in zip(self._contigs, standing.rate_sums, strict=True)
        ]
        contigs = [
            trace | {"rate_sums": sums, "recombination_rate": rate}
            for trace, sums, rate in zip(traces, standing.rate_sums, rates, strict=True)
        ]
        self._store.save(Checkpoint(standing.progress, contigs, [pack(state) for state in standing.states]))

    def _round(self, scheduler: schedule.ByTraces | schedule.ByClock) -> bool:
        """Returns whether draws that were written are no longer wanted."""
        progress, drawing = schedule.after_round(self.standing.progress)
        measured, states = run_round(self.standing.states, progress.rounds, self._workers)
        count, rate_sums = len(self._contigs), self.standing.rate_sums
        for index, log in enumerate(self._logs):
            log.add(progress.rounds, measured[index::count])
        if drawing:
            self._finish_writes()
            for state in states:
                _, chain, contig = state.key
                tables = partial(self._tables, state, progress)
                self._writes.append(
                    self._workers.submit(self._store.put, contig, chain, progress.rounds, tables)
                )
            rate_sums = [
                sums + sum(np.append(state.model.recombination.values, 1) for state in states[index::count])
                for index, sums in enumerate(rate_sums)
            ]
        decided = scheduler.decide(progress, partial(self._traces, progress.rounds))
        if decided.burn_in != progress.burn_in and not decided.finished:
            rate_sums = [np.zeros_like(sums) for sums in rate_sums]
        self.standing = Standing(decided, states, rate_sums)
        return decided.num_draws < progress.num_draws

    def _traces(self, rounds: int, burn_in: int) -> list[Trace]:
        return [
            Trace.of(log.columns(rounds), contig.target.probes, burn_in, 1)
            for log, contig in zip(self._logs, self._contigs, strict=True)
        ]

    @cached_property
    def _writers(self) -> list[Writer]:
        return [Writer(contig.dataset, contig.base_alleles) for contig in self._contigs]

    def _tables(self, state: State, progress: Progress) -> tskit.TableCollection:
        _, chain, contig = state.key
        place = {"burn_in": progress.burn_in, "thin": progress.thin, "chain": chain, "round": progress.rounds}
        seed = kernel_seed(state.generator(DRAW, progress.rounds))
        return self._writers[contig].tables(state.model, state.arg, seed, self._settings | place)

    def _finish_writes(self) -> None:
        while self._writes:
            self._writes[-1].result()
            self._writes.pop()
