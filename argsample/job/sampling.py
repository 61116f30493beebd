"""`argsample.sample` and `argsample.inspect`."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from argsample.analysis.diagnosis import diagnose
from argsample.errors import InputError
from argsample.job import resuming, schedule
from argsample.job.driver import Driver, Standing
from argsample.job.forecast import Forecast, check_limits, forecast
from argsample.job.options import Options
from argsample.job.plan import Contig, plan_contigs
from argsample.job.reporting import describe, logger, progress_display
from argsample.job.saved_states import unpack
from argsample.job.starting import blank_states, first_states, read_initial, with_seed
from argsample.job.tracing import TraceLog
from argsample.kernels.rows import instruction_set
from argsample.mcmc.target import State
from argsample.mcmc.workers import RemoteWorkers, Workers
from argsample.runs.folder import RunFolder
from argsample.runs.posterior import Posterior
from argsample.runs.record import TRACE_COLUMNS, Checkpoint, ContigDescription, Description, damaged
from argsample.runs.stores import MemoryStore, Store

DRAWS = 100
CHAINS = 2
CLOSING_SECONDS = 0.05  # kept back from a time limit, for the last checkpoint and the verdict


def sample(
    source: Any = None,
    *,
    output: str | os.PathLike[str] | None = None,
    resume: bool = False,
    started: float | None = None,
    **keywords: Any,
) -> Posterior:
    """Draw ARGs from their posterior.

    `source` is the path of a VCF, BCF, aligned FASTA, .sites, .trees or .tsz file, a tree sequence, or an
    array of calls with `positions`. The other keywords are the options of `argsample sample`, described in
    docs/sampling.md; `mutation_rate` or `mutation_map` is required. Draws go to the folder `output`, or
    stay in memory. `time_limit` counts from `started`, a reading of `time.monotonic`, or from this call.
    """
    started = time.monotonic() if started is None else started
    options = Options(source, **keywords)
    if resume and output is None:
        raise InputError("Only a run with an output folder can be resumed. Give `output`.")
    with ExitStack() as stack:
        store: Store = (
            MemoryStore() if output is None else stack.enter_context(RunFolder(Path(output), resume))
        )
        began, checkpoint = store.reopen()
        options = with_seed(resuming.inherit(options, began, output) if began else options)
        job = _Job.of(options)
        initial = read_initial(options, job.contigs) if checkpoint is None else None
        description = job.description()
        if began is not None:
            resuming.check_unchanged(description.fingerprints, began, output)
        restored = job.restore(checkpoint, output) if checkpoint else None
        workers = stack.enter_context(_workers(options, job.threads))
        store.open(description)
        for line in job.lines():
            logger.info(line)
        standing, logs = restored or job.begin(first_states(job.blanks, initial, workers))
        driver = Driver(job.contigs, standing, logs, store, workers, description.settings)
        scheduler = job.scheduler(driver, started)
        with progress_display(scheduler.expected_rounds) as show:
            driver.run(scheduler, show)
        posterior = store.posterior()
    _conclude(posterior, job.wishes)
    return posterior


@dataclass(frozen=True, eq=False)
class Inspection:
    contigs: Sequence[Contig]
    forecast: Forecast
    text: str

    def __str__(self) -> str:
        return self.text


def inspect(source: Any, **keywords: Any) -> Inspection:
    """What `sample` would read, skip and choose with the same arguments, and what it would cost."""
    job = _Job.of(Options(source, **keywords), refuse_large=False)
    return Inspection(job.contigs, job.cost, "\n".join(job.lines()))


@dataclass(frozen=True, eq=False)
class _Job:
    options: Options
    contigs: list[Contig]
    wishes: schedule.Wishes
    threads: int
    cost: Forecast

    @classmethod
    def of(cls, options: Options, refuse_large: bool = True) -> _Job:
        options.check()
        contigs = plan_contigs(options)
        wishes = schedule.Wishes(
            options.draws or DRAWS, options.chains or CHAINS, options.burn_in, options.thin
        )
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        threads, models = options.threads or cores or 1, [contig.target.model for contig in contigs]
        cost = forecast(models, wishes.chains, threads)
        if refuse_large:
            check_limits(models, cost)
        return cls(options, contigs, wishes, threads, cost)

    @property
    def blanks(self) -> list[State]:
        assert self.options.seed is not None
        return blank_states(self.contigs, self.options.seed, self.wishes.chains)

    def lines(self) -> Iterator[str]:
        wishes, cost = self.wishes, self.cost
        yield from describe(self.contigs)
        seed = "" if self.options.seed is None else f", seed {self.options.seed}"
        yield f"{wishes.draws:,} draws from {wishes.chains} chains, on {self.threads} threads ({instruction_set()}){seed}."
        if wishes.burn_in is None or wishes.thin is None:
            rounds, bound = schedule.round_cap(cost.seconds_per_round), "at most "
        else:
            rounds, bound = wishes.burn_in + wishes.thin * wishes.per_chain, ""
        yield (
            f"Forecast: {cost.events:,.0f} recombinations, {cost.bytes / 1e9:.2f} GB of memory, and {bound}{rounds:,} "
            f"rounds of {cost.seconds_per_round:.2g} CPU seconds ({rounds * cost.seconds_per_round / 60:,.1f} CPU minutes)."
        )

    def description(self) -> Description:
        options = self.options.recorded()
        chosen = {"draws": self.wishes.draws, "chains": self.wishes.chains, "threads": self.threads}
        contigs = [
            ContigDescription(
                *(
                    c.dataset.contig,
                    c.dataset.start,
                    c.dataset.end,
                    c.dataset.tally,
                    c.notes,
                    c.dataset.alleles,
                ),
                *(c.dataset.visibility, c.mutation_rate, c.target.model.recombination.edges, c.target.probes),
            )
            for c in self.contigs
        ]
        settings = options | chosen | {"instruction_set": instruction_set()}
        return Description(options, settings, resuming.fingerprints(self.contigs), contigs)

    def begin(self, states: Sequence[State]) -> tuple[Standing, list[TraceLog]]:
        sums = [np.zeros(len(contig.target.model.recombination.edges)) for contig in self.contigs]
        return Standing(schedule.begin(self.wishes), states, sums), [TraceLog() for _ in self.contigs]

    def restore(self, checkpoint: Checkpoint, folder: object) -> tuple[Standing, list[TraceLog]]:
        progress = checkpoint.progress
        try:
            states = [
                unpack(blank, arrays) for blank, arrays in zip(self.blanks, checkpoint.states, strict=True)
            ]
        except ValueError as error:
            raise damaged(folder, error) from error
        if progress.finished and self.wishes.draws < progress.num_draws:
            raise InputError(
                f"{folder} already has {progress.num_draws} draws. Ask for more, or leave --draws out."
            )
        progress = replace(progress, finished=progress.finished and self.wishes.draws == progress.num_draws)
        logs = [
            TraceLog({name: arrays[name] for name in TRACE_COLUMNS if name in arrays})
            for arrays in checkpoint.contigs
        ]
        return Standing(progress, states, [arrays["rate_sums"] for arrays in checkpoint.contigs]), logs

    def scheduler(self, driver: Driver, started: float) -> schedule.ByTraces | schedule.ByClock:
        if self.options.time_limit is None:
            return schedule.ByTraces(self.wishes, schedule.round_cap(self.cost.seconds_per_round))
        draw_seconds = 1.3 * driver.time_one_draw() * self.wishes.chains  # with the writing of the file
        deadline = started + 0.98 * self.options.time_limit - CLOSING_SECONDS - draw_seconds
        return schedule.ByClock(
            self.wishes, deadline, draw_seconds, time.monotonic(), driver.standing.progress.rounds
        )


@contextmanager
def _workers(options: Options, threads: int) -> Iterator[Workers]:
    with ExitStack() as stack:
        executor = options.executor
        if options.scheduler is not None:
            try:
                from distributed import Client

                client = stack.enter_context(Client(options.scheduler, timeout=10, set_as_default=False))
            except ImportError as error:
                raise InputError(
                    '--scheduler needs Dask. Install it with: pip install ".[cluster]"'
                ) from error
            except (OSError, ValueError) as error:
                raise InputError(
                    f"No Dask scheduler answers at {options.scheduler}: {error}. Check the address."
                ) from error
            executor = client.get_executor(pure=False)
        yield stack.enter_context(
            closing(Workers(threads) if executor is None else RemoteWorkers(executor, threads))
        )


def _conclude(posterior: Posterior, wishes: schedule.Wishes) -> None:
    settings = posterior.settings
    logger.info(
        f"Kept {settings['draws']:,} draws: --burn-in {settings['burn_in']} --thin {settings['thin']} "
        f"--draws {settings['draws']} --seed {settings['seed']}, {posterior.results[0].trace.num_rounds:,} rounds."
    )
    if settings["draws"] < wishes.draws:
        logger.info(f"The time limit left no room for all {wishes.draws:,}.")
    diagnosis = diagnose(posterior)
    (logger.info if diagnosis.converged else logger.warning)(diagnosis.verdict)
