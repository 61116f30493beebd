"""The command line. Each command imports its work only when it runs."""

from __future__ import annotations

import atexit
import gc
import logging
import os
import sys

import click

from argsample.cli import diagnose, export, report, sample, simulate, summarize, validate
from argsample.errors import InputError, NumericalError
from argsample.version import __version__


@click.group(
    commands=[
        sample.command,
        sample.inspect,
        diagnose.command,
        summarize.command,
        report.command,
        export.command,
        simulate.command,
        validate.command,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="argsample")
def commands() -> None:
    """Draw ancestral recombination graphs from their posterior, and turn the draws into answers."""


def main() -> None:
    # Nothing here gains from BLAS threads, and starting them costs more CPU time than a small run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # spares the exit a search of every module for garbage: 40 ms
    logger = logging.getLogger("argsample")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False  # tszip gives the root logger a handler
    try:
        commands(prog_name="argsample")
    except (InputError, NumericalError, MemoryError) as error:
        click.echo(f"Error: {str(error) or 'out of memory'}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
