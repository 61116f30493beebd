"""Settles everything about a run that is known before its first ARG."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from argsample.job.forecast import Forecast, check_limits, forecast, seconds_per_round
from argsample.job.options import Options
from argsample.job.plan import Contig, plan_contigs
from argsample.job.resuming import fingerprints
from argsample.job.schedule import Wishes, round_cap
from argsample.job.starting import blank_states, read_initial
from argsample.kernels.rows import instruction_set
from argsample.mcmc.target import State
from argsample.runs.record import ContigDescription, Description

if TYPE_CHECKING:
    import tskit

DRAWS = 100
CHAINS = 2


@dataclass(frozen=True, eq=False)
class Job:
    options: Options
    contigs: list[Contig]
    initial: tskit.TreeSequence | None
    wishes: Wishes
    threads: int
    cost: Forecast

    def cap(self, states: Sequence[State] = ()) -> int:
        """The round at which a schedule that follows the traces stops waiting for convergence."""
        seconds = sum(seconds_per_round(state.model) for state in states) or self.cost.seconds_per_round
        return round_cap(seconds) + (self.wishes.burn_in or 0)

    def blank_states(self) -> list[State]:
        assert self.options.seed is not None
        return blank_states(self.contigs, self.options.seed, self.wishes.chains)

    def check_limits(self) -> None:
        check_limits([contig.target.model for contig in self.contigs], self.cost)

    def description(self) -> Description:
        options = self.options.recorded()
        chosen = {"draws": self.wishes.draws, "chains": self.wishes.chains, "threads": self.threads}
        scaled = any(contig.target.model.scale is not None for contig in self.contigs)
        settings = options | chosen | {"local_scale": scaled, "instruction_set": instruction_set()}
        return Description(options, settings, fingerprints(self.contigs), list(map(_described, self.contigs)))


def prepare(options: Options, has_states: bool = False) -> Job:
    """A run that has states to go on from does not need its initial tree sequence again."""
    options.check()
    contigs = plan_contigs(options)
    initial = None if has_states else read_initial(options, contigs)
    wishes = Wishes(options.draws or DRAWS, options.chains or CHAINS, options.burn_in, options.thin)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = options.threads or cores or 1
    cost = forecast([contig.target.model for contig in contigs], wishes.chains, threads)
    return Job(options, contigs, initial, wishes, threads, cost)


def _described(contig: Contig) -> ContigDescription:
    dataset = contig.dataset
    return ContigDescription(
        contig=dataset.contig,
        start=dataset.start,
        end=dataset.end,
        tally=dataset.tally,
        notes=contig.notes,
        alleles=dataset.alleles,
        visibility=dataset.visibility,
        mutation_rate=contig.mutation_rate,
        recombination_edges=contig.target.model.recombination.edges,
        probes=contig.target.probes,
    )
