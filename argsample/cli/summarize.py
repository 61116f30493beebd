"""`argsample summarize`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from argsample.cli.options import FILE, Decorator, choice_options, options, output_option
from argsample.cli.run_commands import emit, opened

TRACKS = {
    "tmrca": "Age of the local tree's root.",
    "half-tmrca": "Age of the youngest node above half of the tips.",
    "rth": "half-tmrca / tmrca, which is low after a partial sweep.",
    "branch-length": "Total length of the local tree.",
    "diversity": "Mean path length between two tips.",
    "clade": "Probability that the chosen samples are a clade.",
}


_table_options = options(
    choice_options,
    click.option("--interval", type=float, help="Probability between `lower` and `upper`.  [default: 0.9]"),
    output_option,
)
_window_option = click.option(
    "--window", type=int, help="In bases.  [default: 10000, less for short regions]"
)
_groups_option = click.option(
    "--groups", type=FILE, help="Rows of sample and group, in place of populations."
)
_history_options = options(
    _table_options,
    _groups_option,
    click.option("--epochs", type=int, help="How many, evenly spread in log time.  [default: 20]"),
    click.option("--epoch-start", type=float, multiple=True, help="Start an epoch at this time. Repeatable."),
    click.option("--generation-time", type=float, metavar="YEARS", help="Give and take times in years."),
)


@click.group("summarize", subcommand_metavar="WHAT [OPTIONS]")
@click.argument("run", type=click.Path(path_type=Path))
@click.pass_context
def command(context: click.Context, run: Path) -> None:
    """Print a table of posterior means, medians and intervals.

    Tracks are in BED coordinates and times in generations. Options: argsample summarize RUN WHAT --help
    """
    context.obj = run


def _add(what: str, function: str, text: str, *decorators: Decorator, **fixed: str) -> None:
    """Adds the subcommand that prints the table of one function of `argsample.analysis`."""

    @command.command(what, help=text)
    @options(*decorators)
    @click.pass_obj
    def print_table(run: Path, output: Path | None, **given: Any) -> None:
        from argsample import analysis

        with opened(run, given) as posterior:
            emit(getattr(analysis, function)(posterior, **fixed, **given).lines(), output)


for _statistic, _text in TRACKS.items():
    _add(_statistic, "track", _text, _table_options, _window_option, statistic=_statistic)
_add(
    "pair-times",
    "pair_times",
    "Coalescence times within and between groups.",
    _table_options,
    _window_option,
    click.option(
        "--by", type=click.Choice(["population", "individual", "haplotype"]), help="What a group is."
    ),
    _groups_option,
    click.option("--focal", metavar="GROUP", help="Only this group against each other one."),
    click.option("--minimum", is_flag=True, help="The youngest pair of haplotypes, not their mean."),
)
_add("allele-ages", "allele_ages", "Age and ancestral allele of each site.", _table_options)
_add("coalescence-rates", "coalescence_rates", "Rates within and between populations.", _history_options)
_add("population-size", "population_sizes", "Diploid N(t) of each population.", _history_options)
_add("recombination", "recombination_rates", "Recombination rate per base.", _table_options, _window_option)
