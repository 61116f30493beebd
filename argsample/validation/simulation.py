"""`argsample.simulate`: test data with its true ARG."""

from __future__ import annotations

import os
import secrets
from numbers import Integral
from pathlib import Path
from typing import Any

import msprime
import numpy as np
import tskit

from argsample.analysis.files import refuse_if_used, staged
from argsample.data import Steps
from argsample.errors import InputError
from argsample.inputs import intervals
from argsample.validation.design import Design, check_range, make_design
from argsample.validation.observations import TRUTH, Observations, write_inputs


def simulate(
    output: str | os.PathLike[str] | None = None, *, seed: int | None = None, **keywords: Any
) -> tskit.TreeSequence:
    """Simulate with msprime, and return the true ARG in the coordinates of draws.

    The folder `output` gets data.vcf and truth.trees, and samples.tsv if the samples have several demes or
    ages. The other keywords are the options of `argsample simulate`, described in docs/validation.md.
    """
    design, seed = make_design(**keywords), settle_seed(seed)
    if output is not None:
        refuse_if_used(Path(output))
    truth = simulate_truth(design, seed)
    if output is not None:
        with staged(Path(output)) as stage:
            write_inputs(stage, design, Observations.of(truth))
            truth.dump(stage / TRUTH)
    return truth


def settle_seed(seed: int | None) -> int:
    seed = secrets.randbits(30) if seed is None else seed
    check_range("seed", seed, Integral, 0, 2**62)
    return int(seed)


def simulate_truth(design: Design, seed: int) -> tskit.TreeSequence:
    """With a site for each variant that the samples show."""
    ancestry_seed, mutation_seed = np.random.default_rng(seed).integers(1, 2**32, 2).tolist()
    return add_variants(design, simulate_ancestry(design, ancestry_seed), mutation_seed)


def simulate_ancestry(design: Design, seed: int, model: Any = None) -> tskit.TreeSequence:
    """From position 0. `model` is an msprime model to use in place of the design's."""
    samples, conversion = design.samples, {}
    if design.gene_conversion_rate:
        conversion = {
            "gene_conversion_rate": design.gene_conversion_rate,
            "gene_conversion_tract_length": design.tract_length,
        }
    each = zip(samples.populations, samples.ages.tolist(), samples.ploidy.tolist(), strict=True)
    try:
        return msprime.sim_ancestry(
            [msprime.SampleSet(1, deme, age, ploidy) for deme, age, ploidy in each],
            demography=msprime.Demography.from_demes(design.graph),
            recombination_rate=rate_map(design.recombination_rate, design.start),
            model=model or (msprime.SMCK(k=1) if design.model == "smc-prime" else "hudson"),
            random_seed=seed,
            **conversion,
        ).simplify(filter_populations=False)
    except (ValueError, msprime._msprime.InputError, msprime._msprime.LibraryError) as error:
        raise InputError(f"msprime cannot simulate this model: {error} Change the options.") from error


def add_variants(design: Design, ancestry: tskit.TreeSequence, seed: int) -> tskit.TreeSequence:
    """Mutates an ancestry that starts at 0, and moves it to the design's start."""
    ts = msprime.sim_mutations(ancestry, rate_map(design.mutation_rate, design.start), random_seed=seed)
    ts = ts.shift(design.start)
    hidden = ~Observations.of(ts).varies | intervals.contains(design.uncalled, ts.sites_position)
    tables = ts.delete_sites(np.flatnonzero(hidden)).dump_tables()
    tables.individuals.metadata_schema = tskit.MetadataSchema.permissive_json()
    tables.individuals.clear()
    for name in design.samples.names:
        tables.individuals.add_row(metadata={"name": name})
    return tables.tree_sequence()


def rate_map(rates: Steps, origin: float = 0) -> msprime.RateMap:
    """With `origin` as position 0. The first rate reaches back to it."""
    return msprime.RateMap(position=np.append(0, rates.edges[1:] - origin), rate=rates.values)
