"""`argsample simulate`"""

from __future__ import annotations

from typing import Any

import click

from argsample.cli.options import only_given, options, options_from

_DESIGN_OPTIONS = (
    ("--haplotypes", "N", int, "In diploids; an odd one is a haploid. [default: 8]"),
    ("--length", "BASES", int, "[default: 1000000]"),
    ("--region", "CHR[:START-END]", str, "The contig's name and the place in its maps. [default: 1]"),
    ("--mutation-rate", "X", float, "Per base per generation. [default: 2e-8]"),
    ("--mutation-map", "FILE", str, "Intervals with their mutation rates."),
    ("--recombination-rate", "X", float, "Per base per generation. [default: 2e-8]"),
    ("--recombination-map", "FILE", str, "A genetic map in any common layout."),
    ("--population-size", "N", float, "Diploid, and constant. [default: 10000]"),
    ("--demography", "FILE", str, "A demes file, with any number of demes."),
    ("--model", "hudson|smc-prime", str, "The full coalescent, or SMC'. [default: hudson]"),
    ("--gene-conversion-rate", "X", float, "Tracts begun per base per generation. [default: 0]"),
    ("--tract-length", "BASES", float, "The mean length of a conversion tract. [default: 300]"),
    ("--seed", "N", int, "[default: drawn and printed]"),
)


design_options = options(
    options_from(_DESIGN_OPTIONS),
    click.option(
        "--deme",
        "sampled_demes",
        metavar="NAME",
        multiple=True,
        help="A deme to sample from. Repeatable. [default: all that live at present]",
    ),
)


@click.command("simulate")
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder to write.")
@design_options
def command(output: str, seed: int | None, **given: Any) -> None:
    """Simulate test data, DIR/data.vcf, with its true ARG, DIR/truth.trees."""
    from argsample.validation.simulation import settle_seed, simulate

    seed = settle_seed(seed)
    truth = simulate(output, seed=seed, **only_given(given))
    click.echo(
        f"Wrote {output}: {truth.num_samples:,} haplotypes, {truth.num_sites:,} variants, "
        f"{truth.num_trees - 1:,} trees, seed {seed}.",  # the first has no edges: positions start at 1
        err=True,
    )
