"""Where a run stands after a round, and that as a checkpoint."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from argsample.errors import InputError
from argsample.job import rate_sums, schedule
from argsample.job.preparation import Job
from argsample.job.saved_states import pack, unpack
from argsample.job.tracing import TraceLog
from argsample.mcmc.target import State
from argsample.runs.record import Checkpoint, Progress, damaged


@dataclass(frozen=True, eq=False)
class Standing:
    """Replaced whole after each round, so that an interrupt finds it consistent."""

    progress: Progress
    states: Sequence[State]  # by chain, then by contig
    logs: Sequence[TraceLog]  # for each contig; they may run a round ahead of `progress`
    rate_sums: Sequence[np.ndarray]  # for each contig

    @classmethod
    def at_start(cls, job: Job, states: Sequence[State]) -> Standing:
        sums = [rate_sums.empty(contig.target) for contig in job.contigs]
        return cls(schedule.begin(job.wishes), states, [TraceLog() for _ in job.contigs], sums)

    @classmethod
    def restored(cls, job: Job, checkpoint: Checkpoint, folder: object) -> Standing:
        progress, wanted = checkpoint.progress, job.wishes.draws
        if progress.finished and wanted < progress.num_draws:
            raise InputError(
                f"{folder} already has {progress.num_draws} draws. Ask for more, or leave --draws out."
            )
        try:
            states = [unpack(*pair) for pair in zip(job.blank_states(), checkpoint.states, strict=True)]
            logs, sums = [], []
            for contig, arrays in zip(job.contigs, checkpoint.contigs, strict=True):
                logs.append(TraceLog.restored(arrays, progress.rounds, contig.target))
                sums.append(np.vstack([rate_sums.empty(contig.target), arrays["rate_sums"]]))
        except ValueError as error:
            raise damaged(folder, error) from error
        finished = progress.finished and wanted == progress.num_draws
        return cls(replace(progress, finished=finished), states, logs, sums)

    def checkpoint(self) -> Checkpoint:
        contigs = [
            log.columns(self.progress.rounds)
            | {"rate_sums": sums, "recombination_rate": rate_sums.mean(sums, state.target)}
            for log, sums, state in zip(self.logs, self.rate_sums, self.states, strict=False)
        ]
        return Checkpoint(self.progress, contigs, [pack(state) for state in self.states])
