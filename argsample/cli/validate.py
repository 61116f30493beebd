"""`argsample validate`"""

from __future__ import annotations

from typing import Any

import click

from argsample.cli.options import only_given, options_from
from argsample.cli.simulate import design_options

_SAMPLER_OPTIONS = (
    ("--draws", "N", int, "This and the rest go to `sample`, for each replicate."),
    ("--chains", "N", int, ""),
    ("--threads", "N", int, ""),
    ("--burn-in", "N", int, ""),
    ("--thin", "N", int, ""),
    ("--time-limit", "SECONDS", float, ""),
    ("--levels", "K", int, ""),
    ("--oldest-time", "T", float, ""),
    ("--spacing", "DELTA", float, ""),
    ("--error-rate", "P", float, ""),
    ("--ancestral-error", "P", float, ""),
)


@click.command("validate")
@click.option("-o", "--output", metavar="DIR", help="A folder for the tables and the picture of ranks.")
@click.option("--like", metavar="RUN", help="Copy this run's samples, history, rates and mask.")
@click.option("--replicates", metavar="N", type=int, help="[default: 5]")
@design_options
@click.option(
    "--learn",
    type=click.Choice(["history", "recombination"]),
    multiple=True,
    help="Let the sampler learn this. Repeatable. [default: it is told both]",
)
@click.option("--ancestral", flag_value="AA", default=None, help="Tell the sampler the ancestral alleles.")
@options_from(_SAMPLER_OPTIONS)
def command(**options: Any) -> None:
    """Simulate with msprime, sample, and report error and calibration."""
    from argsample.validation.replicates import validate

    validation = validate(**only_given(options))
    click.echo(str(validation))
    if failed := validation.converged.count(False):
        click.echo(
            f"{failed} of {len(validation.converged)} replicates did not converge. "
            "Raise --draws, --thin or --time-limit to tell poor mixing from a wrong model.",
            err=True,
        )
