"""The loop that runs the chains, writes their draws, and saves checkpoints."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from argsample.job import rate_sums
from argsample.job.plan import Contig
from argsample.job.schedule import OutOfTime, Scheduler
from argsample.job.standing import Standing
from argsample.mcmc.rounds import run_round
from argsample.mcmc.target import DRAW, State, kernel_seed
from argsample.mcmc.tree_sequences import Writer
from argsample.mcmc.workers import Workers
from argsample.runs.record import Progress
from argsample.runs.stores import Store
from argsample.runs.trace import Trace

if TYPE_CHECKING:
    import tskit

CHECKPOINT_SECONDS = 2.0  # at least, between two checkpoints
CHECKPOINT_SHARE = 0.01  # of the time, at most


class Driver:
    def __init__(
        self,
        contigs: Sequence[Contig],
        standing: Standing,
        store: Store,
        workers: Workers,
        settings: dict[str, Any],
    ) -> None:
        self._contigs, self._store, self._workers = contigs, store, workers
        # Made here, with tskit's imports, so that the threads that write draws only read them.
        writers = [Writer(contig.dataset, contig.base_alleles) for contig in contigs]
        self._tables = partial(_tables, writers, settings)
        self._writes: list[Future[None]] = []
        self.standing = standing

    def run(self, scheduler: Scheduler, show: Callable[[Progress], None]) -> None:
        due = time.monotonic() + CHECKPOINT_SECONDS
        try:
            while not self.standing.progress.finished:
                before = self.standing.progress.num_draws
                self._round(scheduler)
                progress = self.standing.progress
                show(progress)
                dropped_draws = progress.num_draws < before  # their files go with the next checkpoint
                if not progress.finished and (dropped_draws or time.monotonic() >= due):
                    due = time.monotonic() + max(CHECKPOINT_SECONDS, self._save() / CHECKPOINT_SHARE)
            # Also when there was nothing to do: the last attempt may have been killed as it tidied up.
            self._save()
        except (KeyboardInterrupt, ConnectionError, OutOfTime):
            self._save()
            raise

    def time_one_draw(self) -> float:
        """Seconds to store one chain's draw, for all contigs."""
        began = time.monotonic()
        for state in self.standing.states[: len(self._contigs)]:
            self._store.rehearse(partial(self._tables, state, self.standing.progress))
        return time.monotonic() - began

    def _round(self, scheduler: Scheduler) -> None:
        standing, count = self.standing, len(self._contigs)
        number = standing.progress.rounds + 1
        measured, states = run_round(standing.states, number, self._workers)
        for index, log in enumerate(standing.logs):
            log.add(number, measured[index::count])
        progress = scheduler.decide(replace(standing.progress, rounds=number), partial(self._traces, number))
        sums = standing.rate_sums
        if progress.has_just_drawn(chain=0):
            self._write_draws(states, progress)
            sums = [rate_sums.added(own, number, states[index::count]) for index, own in enumerate(sums)]
        if progress.burn_in != standing.progress.burn_in:
            sums = [rate_sums.after(own, progress.burn_in or 0) for own in sums]
        self.standing = Standing(progress, states, standing.logs, sums)

    def _traces(self, rounds: int, burn_in: int) -> list[Trace]:
        return [
            Trace.of(log.columns(rounds), contig.target.probes, burn_in, 1)
            for log, contig in zip(self.standing.logs, self._contigs, strict=True)
        ]

    def _write_draws(self, states: Sequence[State], progress: Progress) -> None:
        self._finish_writes()
        for state in states:
            _, chain, contig = state.key
            if progress.has_just_drawn(chain):
                tables = partial(self._tables, state, progress)
                write = self._workers.submit(self._store.put, contig, chain, progress.rounds, tables)
                self._writes.append(write)

    def _finish_writes(self) -> None:
        while self._writes:
            self._writes[-1].result()
            self._writes.pop()

    def _save(self) -> float:
        """Returns the seconds that the checkpoint took."""
        self._finish_writes()
        began = time.monotonic()
        self._store.save(self.standing.checkpoint())
        return time.monotonic() - began


def _tables(
    writers: Sequence[Writer], settings: dict[str, Any], state: State, progress: Progress
) -> tskit.TableCollection:
    _, chain, contig = state.key
    place = {"burn_in": progress.burn_in, "thin": progress.thin, "chain": chain, "round": progress.rounds}
    seed = kernel_seed(state.generator(DRAW, progress.rounds))
    return writers[contig].tables(state.model, state.arg, seed, settings | place)
