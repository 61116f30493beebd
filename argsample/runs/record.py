"""What is known of a run: what it set out to do, and how far it has come."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from argsample.data import Steps
from argsample.errors import InputError
from argsample.runs.posterior import ContigResult, Draw, Posterior
from argsample.runs.trace import LOCAL_COLUMNS, SERIES, Trace

if TYPE_CHECKING:
    import tskit

TRACE_COLUMNS = (*SERIES, *LOCAL_COLUMNS)


@dataclass(frozen=True, eq=False)
class ContigDescription:
    contig: str
    start: int
    end: int
    tally: dict[str, int]
    notes: tuple[str, ...]
    alleles: Sequence[tuple[str, ...]]
    visibility: Steps
    mutation_rate: Steps
    recombination_edges: np.ndarray
    probes: np.ndarray


@dataclass(frozen=True, eq=False)
class Description:
    options: dict[str, Any]  # as given, with the seed
    settings: dict[str, Any]  # with the defaults filled in
    fingerprints: dict[str, str]
    contigs: Sequence[ContigDescription]


@dataclass(frozen=True)
class Progress:
    burn_in: int | None  # None until it has been chosen
    thin: int
    next_check: int  # the round at which the traces are next judged
    draws: tuple[tuple[int, ...], ...]  # for each chain, the rounds whose draws are kept
    rounds: int = 0
    finished: bool = False

    @property
    def num_draws(self) -> int:
        return sum(map(len, self.draws))

    def has_just_drawn(self, chain: int) -> bool:
        return self.draws[chain][-1:] == (self.rounds,)

    @property
    def schedule(self) -> dict[str, int | None]:
        return {"burn_in": self.burn_in, "thin": self.thin, "draws": self.num_draws}


@dataclass(frozen=True, eq=False)
class Checkpoint:
    progress: Progress
    contigs: Sequence[dict[str, np.ndarray]]  # the trace's columns, and the recombination rate over draws
    states: Sequence[dict[str, np.ndarray]]  # by chain, then by contig


def damaged(folder: object, cause: object) -> InputError:
    return InputError(f"The run in {folder} is damaged: {cause}. Restore it from a copy, or start a new RUN.")


def assemble(
    description: Description,
    checkpoint: Checkpoint,
    load_draw: Callable[[int, int, int], tskit.TreeSequence],
    folder: Path | None,
) -> Posterior:
    """`load_draw` takes the contig's index, the chain and the round."""
    progress, results = checkpoint.progress, []
    for index, (contig, arrays) in enumerate(zip(description.contigs, checkpoint.contigs, strict=True)):
        results.append(
            ContigResult(
                contig=contig.contig,
                start=contig.start,
                end=contig.end,
                draws=[
                    Draw(chain, number, partial(load_draw, index, chain, number))
                    for chain, rounds in enumerate(progress.draws)
                    for number in rounds
                ],
                trace=Trace.of(arrays, contig.probes, progress.burn_in or 0, progress.thin),
                visibility=contig.visibility,
                mutation_rate=contig.mutation_rate,
                recombination_rate=Steps(contig.recombination_edges, arrays["recombination_rate"]),
                alleles=contig.alleles,
                tally=contig.tally,
                notes=contig.notes,
            )
        )
    return Posterior(results, description.settings | progress.schedule, folder)
