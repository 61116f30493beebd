"""How often a long stretch with almost no variants is masked as uncallable, rightly and wrongly.

Genotypes are simulated and read, and nothing is sampled. A planted gap counts as masked if over 90% of it is.
A case with no uncallable base counts as masked if any base is. Replicates with no variant are left out.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import msprime
import numpy as np

from argsample.inputs import read_datasets
from benchmarks.harness import print_header, print_row

SIZE, MUTATION_RATE, RECOMBINATION_RATE = 10_000, 1.25e-8, 1e-8
MEGABASE = 1_000_000


@dataclass(frozen=True)
class Variants:
    calls: np.ndarray  # [sites, haplotypes]
    positions: np.ndarray
    uncallable: tuple[float, float] | None = None
    region: str | None = None

    def is_masked(self) -> bool:
        diploid = self.calls.reshape(len(self.calls), -1, 2)
        (dataset,) = read_datasets(diploid, positions=self.positions, region=self.region, variant_fraction=1)
        if self.uncallable is None:
            return bool(dataset.visibility.total < np.ptp(self.positions) + 1)
        return bool(dataset.visibility.means(list(self.uncallable))[0] < 0.1)


def simulated(rng: np.random.Generator, haplotypes: int, megabases: float, **history: Any) -> Variants:
    seed = rng.integers(1, 2**31)
    ts = msprime.sim_ancestry(
        haplotypes // 2,
        sequence_length=megabases * MEGABASE,
        recombination_rate=RECOMBINATION_RATE,
        random_seed=seed,
        **history or {"population_size": SIZE},
    )
    ts = msprime.sim_mutations(ts, MUTATION_RATE, random_seed=seed)
    return Variants(ts.genotype_matrix().astype(np.int8), ts.sites_position + 1)


def bottlenecked(rng: np.random.Generator, haplotypes: int) -> Variants:
    """50 individuals for the last 200 generations."""
    demography = msprime.Demography.isolated_model([50])
    demography.add_population_parameters_change(200, initial_size=SIZE)
    return simulated(rng, haplotypes, 5, demography=demography)


def swept(rng: np.random.Generator, haplotypes: int) -> Variants:
    """An allele with s = 0.5 has just fixed."""
    sweep = msprime.SweepGenicSelection(
        position=MEGABASE / 2, start_frequency=0.5 / SIZE, end_frequency=1 - 0.5 / SIZE, s=0.5, dt=1e-6
    )
    return simulated(rng, haplotypes, 1, population_size=SIZE, model=[sweep, "hudson"])


def with_gap(
    rng: np.random.Generator, variants: Variants, megabases: float, strays: int = 0, at: float = 0.5
) -> Variants:
    """Parts the sites after the share `at` of them. The strays are singletons inside the gap."""
    calls, positions, bases = variants.calls, variants.positions, int(megabases * MEGABASE)
    cut = int(at * len(positions))
    left = positions[cut - 1] if cut else 0
    inside = left + 1 + np.sort(rng.choice(bases - 1, strays, replace=False))
    singletons = np.eye(calls.shape[1], dtype=np.int8)[rng.integers(calls.shape[1], size=strays)]
    positions = np.concatenate([positions[:cut], inside, positions[cut:] + bases])
    calls = np.vstack([calls[:cut], singletons, calls[cut:]])
    return Variants(calls, positions, (max(left, positions[0]), left + bases))


def against_a_reference(variants: Variants) -> Variants:
    """The first person's calls. The last haplotype is the reference, so some are 1/1."""
    calls = (variants.calls[:, :2] != variants.calls[:, -1:]).astype(np.int8)
    return Variants(calls[calls.any(axis=1)], variants.positions[calls.any(axis=1)])


def overshot(variants: Variants, megabases: float) -> Variants:
    last = int(variants.positions[-1])
    end = last + int(megabases * MEGABASE)
    return replace(variants, uncallable=(last, end), region=f"1:1-{end}")


def with_errors(rng: np.random.Generator, variants: Variants, rate: float) -> Variants:
    wrong = rng.random(variants.calls.shape) < rate
    return replace(variants, calls=np.where(wrong, variants.calls == 0, variants.calls))


def homozygous(rng: np.random.Generator, megabases: float) -> Variants:
    """The tract gains mutations until a recombination ends it."""
    strays = rng.geometric(RECOMBINATION_RATE / (RECOMBINATION_RATE + MUTATION_RATE)) - 1
    return replace(with_gap(rng, simulated(rng, 2, 3), megabases, strays), uncallable=None)


Cases = dict[str, Callable[[np.random.Generator], Variants]]
UNCALLABLE: Cases = {
    "200 kb gap, 20 haplotypes": lambda rng: with_gap(rng, simulated(rng, 20, 1), 0.2),
    "200 kb gap, 4 haplotypes": lambda rng: with_gap(rng, simulated(rng, 4, 2), 0.2),
    "3 Mb gap, 2 haplotypes": lambda rng: with_gap(rng, simulated(rng, 2, 3), 3),
    "3 Mb gap, 2 haplotypes with their 1/1 calls": lambda rng: with_gap(
        rng, against_a_reference(simulated(rng, 4, 2)), 3
    ),
    "14 Mb arm with 18 strays, 4 haplotypes": lambda rng: with_gap(rng, simulated(rng, 4, 2), 14, 18, at=0),
    "Region 1 Mb past the last record, 4 haplotypes": lambda rng: overshot(simulated(rng, 4, 2), 1),
}
CALLABLE: Cases = {
    "Constant size, 4 haplotypes": lambda rng: simulated(rng, 4, 2),
    "14 Mb run of homozygosity, 2 haplotypes": lambda rng: homozygous(rng, 14),
    "Hard sweep, 20 haplotypes": lambda rng: swept(rng, 20),
    "Bottleneck, 2 haplotypes": lambda rng: bottlenecked(rng, 2),
    "Bottleneck, 20 haplotypes": lambda rng: bottlenecked(rng, 20),
    "Bottleneck, 20 haplotypes, 0.2% of calls wrong": lambda rng: with_errors(
        rng, bottlenecked(rng, 20), 0.002
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=200)
    seeds = range(parser.parse_args().replicates)
    print_header("Case", "Truth", "Masked")
    for truth, cases in (("uncallable", UNCALLABLE), ("callable", CALLABLE)):
        for name, make in cases.items():
            replicates = (make(np.random.default_rng(seed)) for seed in seeds)
            masked = [variants.is_masked() for variants in replicates if len(variants.positions)]
            print_row(name, truth, f"{sum(masked)} of {len(masked)}")


if __name__ == "__main__":
    main()
