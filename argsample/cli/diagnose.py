"""`argsample diagnose`"""

from __future__ import annotations

from pathlib import Path

import click


@click.command("diagnose")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--table", is_flag=True, help="Print a tab-separated row for every trace and probe.")
@click.option("--strict", is_flag=True, help="Exit with status 1 if the run has not converged.")
def command(run: Path, table: bool, strict: bool) -> None:
    """Say whether RUN has converged, and where it mixes badly."""
    from argsample.analysis import diagnose
    from argsample.runs.folder import load

    diagnosis = diagnose(load(run))
    if table:
        click.echo("\n".join(diagnosis.traces.lines()))
        click.echo(diagnosis.verdict, err=True)
    else:
        click.echo(str(diagnosis))
    if strict and not diagnosis.converged:
        raise SystemExit(1)
