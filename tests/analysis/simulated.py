"""Posteriors made of msprime simulations, so that analyses are tested apart from the sampler."""

import dataclasses

import msprime
import numpy as np
import tskit

from argsample.data import Steps
from argsample.runs.posterior import ContigResult, Draw, Posterior
from argsample.runs.trace import Trace

SIZE = 1e4
RATE = 2e-8  # of mutation and of recombination
NAMES = ("<script>alert(1)</script>", "a,b:(c)", "it's $x$", "d", "e")
POPULATIONS = ("<b>north</b>", "_south $")
NORTH, SOUTH = [0, 1, 2, 3], [4, 5, 6, 7, 8]  # the last individual is haploid


def autoregressive(shape, correlation=0.0, seed=1):
    """[chains, rounds, ...] with the given correlation between neighbouring rounds."""
    values = np.random.default_rng(seed).normal(size=shape)
    for i in range(1, shape[1]):
        values[:, i] = correlation * values[:, i - 1] + np.sqrt(1 - correlation**2) * values[:, i]
    return values


def make_trace(chains=2, rounds=400, probes=20, burn_in=50, correlation=0.2, start=1, end=20_001):
    noise = autoregressive((chains, rounds, 4 + 2 * probes), correlation)
    names = ("log_prior", "log_likelihood", "recombinations", "tree_length")
    return Trace(
        series={name: 500 + 10 * noise[:, :, i] for i, name in enumerate(names)},
        probe_positions=start + (np.arange(probes) + 0.5) * (end - start) / probes,
        pair_times=9 + 0.3 * noise[:, :, 4 : 4 + probes],
        root_times=4e4 * np.exp(0.3 * noise[:, :, 4 + probes :]),
        size_times=np.broadcast_to([0.0, 1000.0], (chains, rounds, 2)),
        sizes=np.broadcast_to([SIZE / 2, SIZE], (chains, rounds, 2)),
        burn_in=burn_in,
        thin=5,
    )


def ancestry(seed, start=1, end=20_001, ancient=0.0, rate=RATE, diploids=None):
    """Named samples and edges on [start, end). `diploids` gives the size of each population instead."""
    demography = msprime.Demography.island_model([SIZE / 2] * 2, migration_rate=2e-4)
    samples = [msprime.SampleSet(size, population=i) for i, size in enumerate(diploids or (2, 1))]
    if diploids is None:
        samples += [msprime.SampleSet(1, population=1, time=ancient), msprime.SampleSet(1, 1, ploidy=1)]
    tables = msprime.sim_ancestry(
        samples, demography=demography, sequence_length=end + 10, recombination_rate=rate, random_seed=seed
    ).dump_tables()
    tables.keep_intervals([[start, end]])
    names = NAMES if diploids is None else [f"s{i}" for i in range(sum(diploids))]
    for table, labels in ((tables.individuals, names), (tables.populations, POPULATIONS)):
        table.clear()
        table.metadata_schema = tskit.MetadataSchema.permissive_json()
        for label in labels:
            table.add_row(metadata={"name": label})
    return tables.tree_sequence()


def with_sites(ts, positions, seed, recurrent=0.2):
    """A/C sites, with either ancestral state, and mutations on random branches at random times."""
    rng = np.random.default_rng(seed)
    tables = ts.dump_tables()
    tree = tskit.Tree(ts)
    for position in positions:
        tree.seek(position)
        states = {tree.root: "AC"[int(rng.random() < 0.25)]}
        site = tables.sites.add_row(position, states[tree.root])
        branches = tree.preorder()[1:]
        hit = rng.choice(branches, 1 + int(rng.random() < recurrent), replace=False)
        for node in branches:
            states[node] = states[tree.parent(node)]
            if node in hit:
                states[node] = "A" if states[node] == "C" else "C"
                time = rng.uniform(tree.time(node), tree.time(tree.parent(node)))
                tables.mutations.add_row(site, node, derived_state=states[node], time=time)
    tables.sort()
    tables.build_index()
    tables.compute_mutation_parents()
    return tables.tree_sequence()


def make_result(draws, contig="chr2", start=1, end=20_001, **fields):
    """`draws` holds tree sequences, or functions that load them."""
    loaders = [draw if callable(draw) else lambda ts=draw: ts for draw in draws]
    length = end - start
    result = ContigResult(
        contig=contig,
        start=start,
        end=end,
        draws=[Draw(i % 2, 50 + 5 * i, load) for i, load in enumerate(loaders)],
        trace=make_trace(start=start, end=end),
        visibility=Steps(start + length * np.array([0, 0.1, 0.125, 1]), np.array([1, 0, 0.9])),
        mutation_rate=Steps.constant(RATE, start, end),
        recombination_rate=Steps.constant(RATE, start, end),
        alleles=[("A", "C")] * loaders[0]().num_sites,
        tally={"used": 40, "<i>indel</i>": 3},
        notes=("A note on <script>alert(2)</script>.",),
    )
    return dataclasses.replace(result, **fields)


def simulate_result(num_draws=6, contig="chr2", start=1, end=20_001, ancient=0.0, seed=1):
    """Independent draws that share only the positions of their sites."""
    positions = np.arange(start, end, 500)
    seeds = range(100 * seed, 100 * seed + num_draws)
    draws = [with_sites(ancestry(s, start, end, ancient), positions, s) for s in seeds]
    return make_result(draws, contig, start, end)


def posterior_of(*results, folder=None):
    return Posterior(results, {"draws": len(results[0]), "seed": 1, "input": "<u>in</u>.vcf"}, folder)


def repeated(ts, copies=3, **fields):
    """A posterior that is certain of one tree sequence, with that one's own alleles."""
    fields.setdefault("alleles", [tuple(sorted(site.alleles)) for site in ts.sites()])
    return posterior_of(make_result([ts] * copies, **fields))
