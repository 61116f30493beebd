"""`argsample.validate`: simulate, sample and score."""

from __future__ import annotations

import inspect
import logging
import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from numbers import Integral
from pathlib import Path
from typing import Any

from argsample.analysis.diagnosis import diagnose
from argsample.analysis.files import refuse_if_used
from argsample.errors import InputError
from argsample.inputs import read_demography
from argsample.job.options import Options, flag
from argsample.job.sampling import sample
from argsample.runs.folder import load
from argsample.runs.posterior import Posterior
from argsample.validation.copying import design_like
from argsample.validation.design import Design, check_range, make_design
from argsample.validation.observations import Observations, write_inputs
from argsample.validation.quantities import score_draws
from argsample.validation.results import Validation
from argsample.validation.simulation import rate_map, settle_seed, simulate_truth

REPLICATES = 5
LEARNABLE = ("history", "recombination")
logger = logging.getLogger("argsample")


def validate(
    like: Posterior | str | os.PathLike[str] | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    replicates: int = REPLICATES,
    learn: str | Collection[str] = (),
    seed: int | None = None,
    **keywords: Any,
) -> Validation:
    """Simulate with msprime, sample, and score the draws against the true ARG.

    Takes the keywords of `simulate`, or copies them from the run `like`. Other keywords go to `sample`, which
    is told the truth but for what `learn` names: "history", "recombination". Replicate i has the data of
    `simulate(seed=seed + i)`. The folder `output` gets scores.tsv, ranks.tsv and ranks.png.
    """
    described = {
        name: keywords.pop(name) for name in inspect.signature(make_design).parameters.keys() & keywords
    }
    design = make_design(**described) if like is None else _copied(like, described)
    check_range("replicates", replicates, Integral, 1, 1e6)
    seed = settle_seed(seed)
    settings = true_model(design, [learn] if isinstance(learn, str) else learn) | keywords
    Options(design.region, **settings).check()
    if output is not None:
        refuse_if_used(Path(output))
    scores, converged = [], []
    for index in range(replicates):
        truth = simulate_truth(design, seed + index)
        with tempfile.TemporaryDirectory(prefix="argsample-") as folder, _only_errors_logged():
            files = write_inputs(Path(folder), design, Observations.of(truth))
            posterior = sample(**(files | settings), seed=seed + index)
        scores.append(score_draws(truth, posterior))
        converged.append(diagnose(posterior).converged)
        logger.info(
            f"Replicate {index + 1} of {replicates}, seed {seed + index}: {truth.num_sites:,} variants, "
            f"{posterior.trace.num_rounds:,} rounds, {'converged' if converged[-1] else 'not converged'}."
        )
    validation = Validation(scores, converged, seed)
    if output is not None:
        validation.write(Path(output))
    return validation


def true_model(design: Design, learn: Collection[str] = ()) -> dict[str, Any]:
    """The keywords that tell `sample` the truth, but for what it is to learn."""
    for name in set(learn) - set(LEARNABLE):
        raise InputError(f"--learn is {name!r}. Give {' or '.join(LEARNABLE)}.")
    model: dict[str, Any] = {"mutation_rate": rate_map(design.mutation_rate)}
    if "recombination" not in learn:
        model["recombination_rate"] = rate_map(design.recombination_rate)
    if "history" not in learn:
        with suppress(InputError):  # demes that live at the same time have no one history, so it is learned
            read_demography(design.graph)
            model["demography"] = design.graph
    return model


def _copied(like: Posterior | str | os.PathLike[str], described: dict[str, Any]) -> Design:
    for name in sorted(described.keys() - inspect.signature(design_like).parameters.keys()):
        option = "--deme" if name == "sampled_demes" else flag(name)
        raise InputError(
            f"{option} cannot be given with --like, which copies it from the run. Leave one out."
        )
    return design_like(like if isinstance(like, Posterior) else load(like), **described)


@contextmanager
def _only_errors_logged() -> Iterator[None]:
    """The sampler's account of each replicate would bury the result."""
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
