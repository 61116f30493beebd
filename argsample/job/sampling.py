"""`argsample.sample` and `argsample.inspect`."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from argsample.job.forecast import Forecast
from argsample.job.keywords import takes_options
from argsample.job.options import Options
from argsample.job.plan import Contig
from argsample.job.preparation import prepare
from argsample.job.reporting import describe
from argsample.job.running import run
from argsample.runs.posterior import Posterior


@takes_options()
def sample(
    source: Any = None, *, output: str | os.PathLike[str] | None = None, resume: bool = False, **keywords: Any
) -> Posterior:
    """Draw ARGs from their posterior.

    `source` is the path of a VCF, BCF, aligned FASTA, .sites, .trees or .tsz file, a tree sequence, or an
    array of calls with `positions`. Draws go to the folder `output`, or stay in memory. The other keywords
    are the options of `argsample sample`, described in docs/sampling.md, and None asks for the default.
    `mutation_rate` or `mutation_map` is required.
    """
    return run(Options(source, **keywords), output, resume, time.monotonic())


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    contigs: Sequence[Contig]
    forecast: Forecast
    text: str

    def __repr__(self) -> str:
        return self.text


@takes_options()
def inspect(source: Any, **keywords: Any) -> Inspection:
    """What `sample` would read, skip and choose with the same arguments, and what it would cost."""
    job = prepare(Options(source, **keywords))
    return Inspection(job.contigs, job.cost, "\n".join(describe(job)))
