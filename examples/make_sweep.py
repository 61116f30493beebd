"""Simulates the tutorial's data: python examples/make_sweep.py [FOLDER]"""

import gzip
import sys
from pathlib import Path

import msprime
import numpy as np

LENGTH, SITE, RATE, SPLIT, DIPLOIDS = 600_000, 300_000, 2e-8, 3000, 6
SIZES = {"mainland": 10_000, "island": 2500}  # their ancestors were as many as the mainland's
SEED = 1


def ancestry(population, samples=None, **options):
    return msprime.sim_ancestry(
        samples, population_size=SIZES[population], recombination_rate=RATE, **options
    )


# msprime's sweep takes one population, so the two are simulated apart and joined at their split.
sweep = msprime.SweepGenicSelection(
    position=SITE, start_frequency=0.5 / SIZES["mainland"], end_frequency=0.8, s=0.06, dt=1e-6
)
swept = ancestry("mainland", DIPLOIDS, sequence_length=LENGTH, model=sweep, random_seed=SEED)
age = swept.max_root_time  # the simulation stops where the sweep began
at_site = swept.at(SITE)
carriers = list(at_site.samples(max(at_site.roots, key=at_site.num_samples)))
mainland = ancestry("mainland", initial_state=swept, end_time=SPLIT, random_seed=SEED + 1)
island = ancestry("island", DIPLOIDS, sequence_length=LENGTH, end_time=SPLIT, random_seed=SEED + 2)
apart = mainland.union(island, np.full(island.num_nodes, -1), add_populations=False)
joined = ancestry("mainland", initial_state=apart, random_seed=SEED + 3).simplify()

tables = msprime.sim_mutations(joined, RATE, random_seed=SEED + 4).dump_tables()
tables.mutations.add_row(tables.sites.add_row(SITE, "C"), joined.at(SITE).mrca(*carriers), "T", time=age)
tables.sort()
tables.build_index()
tables.compute_mutation_parents()
truth = tables.tree_sequence()

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
population_of = {f"{name}{number + 1}": name for name in SIZES for number in range(DIPLOIDS)}
vcf = truth.as_vcf(individual_names=list(population_of))
(folder / "sweep.vcf.gz").write_bytes(gzip.compress(vcf.encode(), mtime=0))
(folder / "sweep-populations.tsv").write_text("".join(f"{s}\t{p}\n" for s, p in population_of.items()))
ages = [f"{site.position:.0f}\t{site.mutations[0].time:.0f}\n" for site in truth.sites()]
(folder / "sweep-true-ages.tsv").write_text("".join(["#position\tage\n", *ages]))
print(f"{truth.num_sites} variants. The T at {SITE} is {age:.0f} generations old, in {len(carriers)} copies.")
