"""The chains' first states."""

from __future__ import annotations

import os
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from argsample.errors import InputError
from argsample.inputs.files import open_bytes
from argsample.inputs.formats.trees import load_tree_sequence
from argsample.job.keywords import takes_options
from argsample.job.options import RUN_ONLY, Options
from argsample.job.plan import Contig, plan_contigs
from argsample.mcmc.bridges import from_tree_sequence
from argsample.mcmc.chain import Chain
from argsample.mcmc.first_arg import blank_state, build
from argsample.mcmc.first_phase import fitted_phase
from argsample.mcmc.target import FIRST_ARG, State
from argsample.mcmc.tree_sequences import Writer
from argsample.mcmc.workers import Workers
from argsample.model.arg import ARG
from argsample.model.model import Model

if TYPE_CHECKING:
    import tskit


@takes_options(but=RUN_ONLY)
def start_chain(source: Any, **keywords: Any) -> Chain:
    """A chain at its first ARG, to be moved by hand. Takes the input and model keywords of `sample`."""
    options = with_seed(Options(source, **keywords))
    options.check()
    assert options.seed is not None
    contigs = plan_contigs(options)
    if len(contigs) > 1:
        raise InputError("A chain runs on one contig, and the input has several. Choose one with `region`.")
    (state,) = first_states(blank_states(contigs, options.seed, 1), read_initial(options, contigs), Workers())
    return Chain(state, Writer(contigs[0].dataset, contigs[0].base_alleles))


def with_seed(options: Options) -> Options:
    return options if options.seed is not None else replace(options, seed=secrets.randbits(31))


def blank_states(contigs: Sequence[Contig], seed: int, chains: int) -> list[State]:
    return [
        blank_state(contig.target, (seed, chain, index))
        for chain in range(chains)
        for index, contig in enumerate(contigs)
    ]


def first_states(
    blanks: Sequence[State], initial: tskit.TreeSequence | None, workers: Workers
) -> list[State]:
    if initial is None:
        return build(blanks, workers)
    arg = from_tree_sequence(blanks[0].model, initial)
    return [replace(state, arg=arg, model=_in_phase_with(state, arg)) for state in blanks]


def _in_phase_with(state: State, arg: ARG) -> Model:
    phased = state.model.evidence.sites.phasing is None
    return state.model if phased else fitted_phase(state.model, arg, state.generator(FIRST_ARG))


def read_initial(options: Options, contigs: Sequence[Contig]) -> tskit.TreeSequence | None:
    if options.initial is None:
        return None
    ts, name = options.initial, "The initial tree sequence"
    if isinstance(ts, str | os.PathLike):
        name = f"--initial {ts}"
        with open_bytes(ts) as file:
            is_zip = file.read(2) == b"PK"
        ts = load_tree_sequence(ts, compressed=is_zip)
    elif not hasattr(ts, "trees"):
        raise InputError(f"`initial` is of type {type(ts).__name__}. Give a tree sequence, or its path.")
    dataset = contigs[0].dataset
    if len(contigs) > 1:
        raise InputError(f"{name} covers one contig, and the input has several. Choose one with --region.")
    if ts.num_samples != dataset.num_haplotypes:
        raise InputError(
            f"{name} has {ts.num_samples} samples, and the input has {dataset.num_haplotypes} haplotypes. "
            "Give the same haplotypes, in the same order."
        )
    if ts.time_units not in ("generations", "unknown"):
        raise InputError(
            f"{name} has times in {ts.time_units!r} units. Date it in generations, as tsdate does."
        )
    if not ((ts.edges_left <= dataset.end - 1) & (ts.edges_right > dataset.start)).any():
        raise InputError(
            f"{name} has no trees on {dataset.start:,}-{dataset.end - 1:,}. Use the input's positions."
        )
    return ts
