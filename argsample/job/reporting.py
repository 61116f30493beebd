"""What a run tells its user: through the logger named argsample, and as a bar on a terminal."""

from __future__ import annotations

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from argsample.job.plan import Contig
from argsample.runs.record import Progress

logger = logging.getLogger("argsample")
LOG_SECONDS = 30  # between progress lines where there is no terminal


def describe(contigs: Sequence[Contig]) -> Iterator[str]:
    for contig in contigs:
        dataset = contig.dataset
        edges, seen = dataset.visibility.edges, dataset.visibility.values > 0
        callable_share = (edges[1:] - edges[:-1])[seen].sum() / (dataset.end - dataset.start)
        yield (
            f"Contig {dataset.contig}, {dataset.start:,}-{dataset.end - 1:,}: {len(dataset.samples.names):,} samples, "
            f"{dataset.num_haplotypes:,} haplotypes, {len(dataset.positions):,} variant sites, "
            f"{callable_share:.1%} callable."
        )
        yield (
            "  Records: "
            + ("; ".join(f"{count:,} {why}" for why, count in dataset.tally.items()) or "none")
            + "."
        )
        if (phasing := contig.target.model.evidence.sites.phasing) is not None:
            yield f"  Phase: sampled, for {len(phasing.sites):,} genotypes."
        if dataset.samples.ages.any():
            yield f"  Ancient samples: {(dataset.samples.ages > 0).sum()}, up to {dataset.samples.ages.max():,.0f} generations old."
        yield from (f"  {note}" for note in contig.notes)


@contextmanager
def progress_display(
    expected_rounds: Callable[[Progress], int | None],
) -> Iterator[Callable[[Progress], None]]:
    if not (sys.stderr.isatty() and logger.isEnabledFor(logging.INFO)):
        due = time.monotonic() + LOG_SECONDS

        def log(progress: Progress) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due += LOG_SECONDS
                total = expected_rounds(progress)
                logger.info(
                    "%s%s.", _status(progress), f"; at least {total:,} rounds in all" if total else ""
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
    stage = f"{progress.num_draws:,} draws" if progress.num_draws else "burn-in"
    return f"Round {progress.rounds:,}: {stage}"
