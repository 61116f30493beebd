"""One run, from its options to its posterior."""

from __future__ import annotations

import os
import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from argsample.errors import InputError
from argsample.job import resuming
from argsample.job.connecting import open_workers
from argsample.job.deadline import CLOSING_SECONDS, ByClock
from argsample.job.driver import Driver
from argsample.job.options import Options
from argsample.job.preparation import Job, prepare
from argsample.job.reporting import conclude, describe, logger, progress_display
from argsample.job.schedule import ByTraces, Scheduler
from argsample.job.standing import Standing
from argsample.job.starting import first_states, with_seed
from argsample.runs.folder import RunFolder
from argsample.runs.posterior import Posterior
from argsample.runs.stores import MemoryStore, Store


def run(options: Options, output: str | os.PathLike[str] | None, resume: bool, started: float) -> Posterior:
    """A time limit counts from `started`, a reading of `time.monotonic`."""
    idle = _idle_clock()
    with _store(output, resume) as store:
        began, checkpoint = store.reopen()
        if began is not None:
            options = resuming.inherit(options, began, output)
        elif resume and options.source is None:
            raise InputError(f"{output} holds no run to resume. Check the path, or give INPUT to start one.")
        job = prepare(with_seed(options), has_states=checkpoint is not None)
        job.check_limits()
        description = job.description()
        if began is not None:
            resuming.check_unchanged(description.fingerprints, began, output)
        standing = Standing.restored(job, checkpoint, output) if checkpoint else None
        with open_workers(options, job.threads) as workers:
            store.open(description)
            for line in describe(job):
                logger.info(line)
            if standing is None:
                logger.info("Building the first ARG.")
                standing = Standing.at_start(job, first_states(job.blank_states(), job.initial, workers))
            else:
                logger.info(f"Resuming after round {standing.progress.rounds:,}.")
            driver = Driver(job.contigs, standing, store, workers, description.settings)
            scheduler = _scheduler(job, driver, started, _idle_clock() - idle)
            with progress_display(scheduler.expected_rounds) as show:
                driver.run(scheduler, show)
        posterior = store.posterior()
    conclude(posterior, job)
    return posterior


def _store(output: str | os.PathLike[str] | None, resume: bool) -> AbstractContextManager[Store]:
    if output is not None:
        return RunFolder(Path(output), resume)
    if resume:
        raise InputError("Only a run with an output folder can be resumed. Give `output`.")
    return nullcontext(MemoryStore())


def _scheduler(job: Job, driver: Driver, started: float, waited: float) -> Scheduler:
    """`waited` is the time lost to other processes so far. On a busy computer the closing is slower too."""
    if job.options.time_limit is None:
        return ByTraces(job.wishes, lambda: job.cap(driver.standing.states))
    draw_seconds = job.wishes.chains * driver.time_one_draw()
    deadline = started + job.options.time_limit - min(max(waited, 0), 3 * CLOSING_SECONDS)
    rounds = driver.standing.progress.rounds
    return ByClock(job.wishes, deadline, draw_seconds, len(job.contigs), rounds, time.monotonic)


def _idle_clock() -> float:
    """Advances while this process is not running."""
    return time.monotonic() - time.process_time()
