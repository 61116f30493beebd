"""`argsample sample` and `argsample inspect`"""

from __future__ import annotations

import logging
import signal
import time
from collections.abc import Callable
from typing import Any, NoReturn

import click

from argsample.cli.options import options
from argsample.errors import InputError

STARTED = time.monotonic() - time.process_time()  # when the interpreter started, near enough


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which is how batch systems ask a job to stop."""


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def _times(_context: click.Context, _parameter: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError:
        raise InputError(
            f"--times is {text!r}. Give generations with commas between them: 100,400,1600."
        ) from None


def _option(name: str, metavar: str, text: str, kind: type = str, **more: Any) -> Callable[[Any], Any]:
    return click.option(name, metavar=metavar, type=kind, help=text, **more)


def _flag(name: str, text: str) -> Callable[[Any], Any]:
    return click.option(name, is_flag=True, default=None, help=text)


_SHARED_OPTIONS = options(
    _option("--mutation-rate", "X", "Per base per generation. This or --mutation-map is required.", float),
    _option("--mutation-map", "FILE", "Intervals with their mutation rates."),
    _option("--recombination-rate", "X", "Per base per generation. [default: learned]", float),
    _option("--recombination-map", "FILE", "A genetic map in any common layout."),
    _option("--population-size", "N", "Diploid, and constant. [default: N(t) is learned]", float),
    _option("--demography", "FILE", "A table of time and size, or a demes file."),
    _flag(
        "--no-local-scale",
        "Hold every locus to the one history and the given mutation rate. [default: both may vary]",
    ),
    _option("--region", "CHR[:START-END]", "1-based, both ends included. [default: every contig]"),
    _option("--samples", "FILE", "Names to keep, with optional columns population and age."),
    _option("--populations", "FILE", "A label for each sample."),
    _option("--include", "BED", "Bases that were callable."),
    _option("--exclude", "BED", "Bases that were not callable."),
    _option("--sample-masks", "FILE", "Rows of a sample and a BED of its uncalled bases."),
    _option("--ancestral", "FASTA|AA", "Ancestral alleles, from a sequence or from INFO/AA."),
    _option("--ancestral-error", "P", "The chance that an ancestral allele is wrong. [default: 0.02]", float),
    _option("--error-rate", "P", "The chance that a call at a variant site is wrong. [default: 0]", float),
    _flag("--genotype-likelihoods", "Use PL or GL in place of the calls."),
    _option("--variant-fraction", "F", "The share of variants that thinned input has kept.", float),
    _flag("--collapse-inbred", "Take each sample as one haplotype."),
    _option("--levels", "K", "The number of time levels. [default: 16 to 48, from the rates]", int),
    _option("--oldest-time", "T", "The top level, in generations. [default: 20 N]", float),
    _option("--spacing", "DELTA", "Space the levels as ARGweaver's --delta does.", float),
    _option("--times", "T1,T2,...", "The levels' times, in generations.", callback=_times),
    _option("--initial", "TREES", "Start from this tree sequence."),
    _option("--draws", "N", "Draws to keep, over all chains. [default: 100]", int),
    _option("--chains", "N", "[default: 2]", int),
    _option("--threads", "N", "[default: all cores]", int),
    _option("--seed", "N", "[default: drawn and recorded]", int),
    _option("--burn-in", "N", "Rounds before the first draw. [default: from the traces]", int),
    _option("--thin", "N", "Rounds between draws. [default: from the traces]", int),
)


@click.command("sample")
@click.argument("source", metavar="INPUT", required=False)
@click.option("-o", "--output", metavar="RUN", required=True, help="The folder to write.")
@_SHARED_OPTIONS
@_option("--time-limit", "SECONDS", "Fit burn-in and thinning into this wall time.", float)
@click.option("--resume", is_flag=True, help="Continue or extend RUN. Options left out keep their values.")
@_option("--scheduler", "ADDRESS", "Run the blocks on this Dask cluster.")
@_flag("--compress", "Write draws as .tsz, with tszip.")
@click.option("-q", "--quiet", is_flag=True, help="Print only errors and warnings.")
def command(source: str | None, output: str, resume: bool, quiet: bool, **given: Any) -> None:
    """Draw ARGs for INPUT: VCF, BCF, aligned FASTA, .sites, .trees or .tsz."""
    if quiet:
        logging.getLogger("argsample").setLevel(logging.WARNING)
    from argsample.job.options import Options
    from argsample.job.running import run
    from argsample.runs.folder import holds_run, resume_command

    def stop(message: str, status: int) -> NoReturn:
        advice = f"Continue with: {resume_command(output)}" if holds_run(output) else "Nothing was written."
        click.echo(f"{message} {advice}", err=True)
        raise SystemExit(status)

    signal.signal(signal.SIGTERM, _terminate)
    try:
        run(Options(source, **given), output, resume, STARTED)
    except KeyboardInterrupt as error:
        stop("Interrupted.", 128 + (signal.SIGTERM if isinstance(error, _Terminated) else signal.SIGINT))
    except ConnectionError as error:
        stop(f"Error: {error}", 1)


@click.command("inspect")
@click.argument("source", metavar="INPUT")
@_SHARED_OPTIONS
def inspect(source: str, **given: Any) -> None:
    """Show what `sample` would read, skip and choose, and what it would cost."""
    from argsample.job.sampling import inspect

    click.echo(inspect(source, **given))
