"""Options that several commands share, and the ways to declare them."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]
FILE = click.Path(dir_okay=False, path_type=Path)


def options(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def options_from(rows: tuple[tuple[str, str, type, str], ...]) -> Decorator:
    """Each row is an option's name, metavar, type and help."""
    return options(*(click.option(name, metavar=var, type=kind, help=text) for name, var, kind, text in rows))


def only_given(values: dict[str, Any]) -> dict[str, Any]:
    """So that defaults stand once, in the public function."""
    return {name: value for name, value in values.items() if value not in (None, ())}


region_option = click.option("--region", metavar="CHR[:START-END]", help="1-based, both ends included.")
output_option = click.option("-o", "--output", type=FILE, help="[default: standard output]")
choice_options = options(
    region_option,
    click.option("--population", metavar="NAME", multiple=True, help="Keep this population. Repeatable."),
    click.option(
        "--sample", metavar="NAME", multiple=True, help="Keep this individual or haplotype. Repeatable."
    ),
    click.option("--samples", type=FILE, help="Keep those that this file names."),
)
