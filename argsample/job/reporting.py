"""What a run tells its user: through the logger named argsample, and as a bar on a terminal."""

from __future__ import annotations

import logging
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from argsample.analysis.diagnosis import diagnose
from argsample.data import MISSING, Dataset
from argsample.errors import InputError
from argsample.inputs.calls import blocks
from argsample.inputs.wording import counted
from argsample.job.plan import Contig
from argsample.job.preparation import Job
from argsample.job.schedule import BURN_IN_SHARE
from argsample.kernels.rows import instruction_set
from argsample.mcmc import annealing
from argsample.runs.posterior import Posterior
from argsample.runs.record import Progress

logger = logging.getLogger("argsample")
LOG_SECONDS = 30  # between progress lines where there is no terminal
MOST_DESCRIBED = 30  # more contigs than this are described together


def describe(job: Job) -> Iterator[str]:
    if len(job.contigs) > MOST_DESCRIBED:
        yield from _describe_together(job.contigs)
    else:
        for contig in job.contigs:
            yield from _describe_contig(contig)
    wishes, cost = job.wishes, job.cost
    seed = "" if job.options.seed is None else f", seed {job.options.seed}"
    yield (
        f"{counted(wishes.draws, 'draw')} from {counted(wishes.chains, 'chain')}, "
        f"on {counted(job.threads, 'thread')} ({instruction_set()}){seed}."
    )
    rounds = (wishes.burn_in or 0) + (wishes.thin or 1) * wishes.per_chain
    if wishes.thin is None:
        rounds = max(rounds, job.cap())
    elif wishes.burn_in is None:
        rounds += int(BURN_IN_SHARE * job.cap())
    bound = "up to " if None in (wishes.burn_in, wishes.thin) else ""
    length = f"{bound}{rounds:,} rounds ({rounds * cost.seconds_per_round / 60:,.1f} CPU minutes)"
    if job.options.time_limit is not None:
        length = f"as many as fit in {job.options.time_limit:g} seconds"
    yield (
        f"Forecast: {cost.events:,.0f} recombinations, {cost.bytes / 1e9:,.2f} GB of memory, "
        f"{cost.seconds_per_round:.2g} CPU seconds a round, and {length}."
    )
    if job.contigs[0].target.rates:
        yield "  That is for a recombination rate equal to the mutation rate. A higher one costs more."
    try:
        job.check_limits()
    except InputError as error:
        yield f"`sample` would refuse this. {error}"


def _describe_contig(contig: Contig) -> Iterator[str]:
    dataset = contig.dataset
    yield f"Contig {dataset.contig}, {dataset.start:,}-{dataset.end - 1:,}: {_size([dataset])}."
    yield from (f"  {line}" for line in (_tally([dataset]), *_remarks(contig)))


def _describe_together(contigs: Sequence[Contig]) -> Iterator[str]:
    """Totals, and one of each kind of remark. Two are of a kind if only their numbers differ."""
    datasets = [contig.dataset for contig in contigs]
    yield f"{len(contigs):,} contigs, {sum(d.end - d.start for d in datasets):,} bases: {_size(datasets)}."
    yield f"  {_tally(datasets)}"
    kinds = defaultdict(list)
    for contig in sorted(contigs, key=lambda contig: contig.dataset.start - contig.dataset.end):
        for remark in _remarks(contig):
            kinds[re.sub(r"\d[\d,.e+-]*( \w+)?", "", remark)].append((contig.dataset.contig, remark))
    for (name, remark), *others in kinds.values():
        yield f"  Contig {name}{f' (and {len(others):,} more alike)' if others else ''}: {remark}"


def _size(datasets: Sequence[Dataset]) -> str:
    seen = sum(np.diff(d.visibility.edges)[d.visibility.values > 0].sum() for d in datasets)
    return (
        f"{counted(len(datasets[0].samples.names), 'sample')}, "
        f"{max(d.num_haplotypes for d in datasets):,} haplotypes, "
        f"{counted(sum(len(d.positions) for d in datasets), 'variant site')}, "
        f"{seen / sum(d.end - d.start for d in datasets):.1%} callable"
    )


def _tally(datasets: Sequence[Dataset]) -> str:
    tally: Counter[str] = Counter()
    for dataset in datasets:
        tally.update(dataset.tally)
    return f"Records: {'; '.join(f'{count:,} {why}' for why, count in tally.items()) or 'none'}."


def _remarks(contig: Contig) -> Iterator[str]:
    calls = contig.dataset.calls
    if missing := sum(np.count_nonzero(calls[rows] == MISSING) for rows in blocks(*calls.shape)):
        yield f"Missing calls at variant sites: {missing / calls.size:.1%}."
    if (phasing := contig.target.model.evidence.sites.phasing) is not None:
        yield f"Phase: sampled, for {counted(len(phasing.sites), 'genotype')}."
        if annealing.needs_annealing(contig.target.model):
            yield f"The first phase takes {annealing.ROUNDS} more rounds to find, whatever the time limit."
    if (ages := contig.dataset.samples.ages).any():
        yield f"Ancient samples: {(ages > 0).sum()}, up to {ages.max():,.0f} generations old."
    yield from contig.notes


def conclude(posterior: Posterior, job: Job) -> None:
    settings, rounds = posterior.settings, posterior.results[0].trace.num_rounds
    logger.info(
        f"Kept {counted(settings['draws'], 'draw')} in {counted(rounds, 'round')}: burn-in "
        f"{settings['burn_in']}, thin {settings['thin']}, seed {settings['seed']}."
    )
    if settings["draws"] < job.wishes.draws:
        logger.warning(f"The time limit left room for {settings['draws']:,} of {job.wishes.draws:,} draws.")
    diagnosis = diagnose(posterior)
    (logger.info if diagnosis.converged else logger.warning)(diagnosis.verdict)


@contextmanager
def progress_display(
    expected_rounds: Callable[[Progress], int | None],
) -> Iterator[Callable[[Progress], None]]:
    if not (sys.stderr.isatty() and logger.isEnabledFor(logging.INFO)):
        due = time.monotonic() + LOG_SECONDS

        def log(progress: Progress) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + LOG_SECONDS
                total = expected_rounds(progress)
                logger.info(
                    "%s%s.", _status(progress), f"; at least {total:,} rounds are planned" if total else ""
                )

        yield log
        return

    from rich import console, progress

    columns = (progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Burn-in", total=None)
        yield lambda now: bar.update(
            task, description=_status(now), completed=now.rounds, total=expected_rounds(now)
        )


def _status(progress: Progress) -> str:
    stage = counted(progress.num_draws, "draw") if progress.num_draws else "burn-in"
    return f"Round {progress.rounds:,}: {stage}"
