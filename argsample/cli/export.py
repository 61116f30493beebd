"""`argsample export`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from argsample.cli.options import choice_options, output_option
from argsample.cli.run_commands import emit, opened

_folder_option = click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder.  [default: RUN/FORMAT]",
)
_draws_option = click.option(
    "--draw", "draws", type=int, multiple=True, help="From 0; -1 is the last. Repeatable.  [default: all]"
)


def _parse_sites(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[int, str | None]:
    sites = {}
    for text in texts:
        position, _, allele = text.replace(",", "").partition(":")
        sites[click.INT(position, option, context)] = allele or None
    return sites


@click.group("export", subcommand_metavar="FORMAT [OPTIONS]")
@click.argument("run", type=click.Path(path_type=Path))
@click.pass_context
def command(context: click.Context, run: Path) -> None:
    """Write the draws in another program's format.

    Options: argsample export RUN FORMAT --help
    """
    context.obj = run


@command.command()
@click.option(
    "--position",
    "positions",
    metavar="POS[:ALLELE]",
    multiple=True,
    callback=_parse_sites,
    help="A site, and its derived allele if known. Repeatable.  [default: every site in --region]",
)
@choice_options
@_folder_option
@click.pass_obj
def clues(run: Path, output: Path | None, **given: Any) -> None:
    """CLUES2's times files and .coal file."""
    from argsample.analysis import export_clues

    with opened(run, given) as posterior:
        emit(export_clues(posterior, output or run / "clues", **given).lines(), None)


@command.command()
@_draws_option
@choice_options
@_folder_option
@click.pass_obj
def smc(run: Path, output: Path | None, **given: Any) -> None:
    """ARGweaver's .smc.gz, a file for each draw."""
    from argsample.analysis import export_smc

    with opened(run, given) as posterior:
        emit(map(str, export_smc(posterior, output or run / "smc", **given)), None)


@command.command()
@_draws_option
@click.option("--trees-only", is_flag=True, help="Leave out the header, coordinates and draw.")
@choice_options
@output_option
@click.pass_obj
def newick(run: Path, output: Path | None, **given: Any) -> None:
    """Local trees in Newick, one a line."""
    from argsample.analysis import newick_lines

    with opened(run, given) as posterior:
        emit(newick_lines(posterior, **given), output)


@command.command()
@click.option("--draw", type=int, help="The draw whose calls are written, from 0.  [default: the last]")
@choice_options
@output_option
@click.pass_obj
def vcf(run: Path, output: Path | None, **given: Any) -> None:
    """Phased and imputed genotypes."""
    from argsample.analysis import vcf_lines

    with opened(run, given) as posterior:
        emit(vcf_lines(posterior, **given), output)
