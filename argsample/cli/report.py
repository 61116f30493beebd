"""`argsample report`"""

from __future__ import annotations

from pathlib import Path

import click

from argsample.cli.options import region_option
from argsample.cli.run_commands import opened


@click.command("report")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="[default: RUN/report.html]")
@region_option
def command(run: Path, output: Path | None, region: str | None) -> None:
    """Write one HTML file about RUN, which works offline."""
    from argsample.analysis import write_report

    with opened(run, {}) as posterior:
        click.echo(write_report(posterior, output, region=region))
