"""How the commands that read a run begin and end."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from argsample.cli.options import only_given

if TYPE_CHECKING:
    from argsample.runs.posterior import Posterior


@contextmanager
def opened(run: Path, given: dict[str, Any]) -> Iterator[Posterior]:
    """Loads the run, turns the options in `given` into keywords, and says last if it has not converged."""
    from argsample.analysis import diagnose
    from argsample.analysis.sample_files import read_groups, read_names
    from argsample.runs.folder import load

    posterior = load(run)
    for name in given.keys() - only_given(given).keys():
        del given[name]
    if "samples" in given:
        given["samples"] = read_names(posterior, given["samples"])
    if "sample" in given:
        given["samples"] = [*given.get("samples", []), *given.pop("sample")]
    for option, keyword in (("groups", "by"), ("epoch_start", "epochs")):
        if option in given and keyword in given:
            raise click.UsageError(f"Give --{option.replace('_', '-')} or --{keyword}, not both.")
    if "groups" in given:
        given["by"] = read_groups(posterior, given.pop("groups"))
    if "epoch_start" in given:
        given["epochs"] = sorted(given.pop("epoch_start"))
    yield posterior
    diagnosis = diagnose(posterior)
    if not diagnosis.converged:
        click.echo(diagnosis.verdict, err=True)


def emit(lines: Iterable[str], output: Path | None) -> None:
    from argsample.analysis import write_file

    if output is None:
        sys.stdout.writelines(f"{line}\n" for line in lines)
        sys.stdout.flush()
    else:
        write_file(output, lines)
