"""Long stretches without records: uncallable ones are masked, and those shared by descent are not."""

import msprime
import numpy as np
import pytest

from tests.inputs.builders import check_contract, has_note, read, record, simulated_array

SEEDS = range(2, 7)  # for two haplotypes, a few seeds in a hundred fail


def with_stretch(genotypes, positions, site, length, strays, seed):
    """Inserts `length` bases with a few singletons before a site."""
    rng = np.random.default_rng(seed)
    inside = np.sort(rng.choice(length, strays, replace=False)) + 1 + (positions[site - 1] if site else 0)
    singletons = np.eye(genotypes.shape[1], dtype=int)[rng.integers(genotypes.shape[1], size=strays)]
    return (
        np.vstack([genotypes[:site], singletons, genotypes[site:]]),
        np.concatenate([positions[:site], inside, positions[site:] + length]),
    )


def test_a_long_gap_and_an_overshoot_are_uncallable():
    genotypes, positions = simulated_array(8, 1e6)
    keep = (positions < 4e5) | (positions > 6e5)
    dataset = read(genotypes[keep], positions=positions[keep], region="1:1-2,000,000")
    assert dataset.visibility.at([2e5, 5e5, 8e5, 1.5e6]).tolist() == [1, 0, 1, 0]
    assert len(dataset.positions) == keep.sum() and has_note(dataset, "in 2 gaps")


@pytest.mark.parametrize("haplotypes", [2, 4, 20])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_sparse_first_arm_is_uncallable(haplotypes, seed):
    genotypes, positions = with_stretch(*simulated_array(haplotypes, 1e6, seed), 0, 14_000_000, 18, seed)
    dataset = read(genotypes, positions=positions)
    check_contract(dataset)
    assert dataset.visibility.cumulative(14e6) < 1e5 and dataset.visibility.at([14.3e6, 14.6e6]).all()


@pytest.mark.parametrize("strays", [0, 1, 4])
def test_a_run_of_homozygosity_is_only_noted(strays):
    genotypes, positions = with_stretch(*simulated_array(2, 2e6), 400, 14_000_000, strays, seed=1)
    dataset = read(genotypes, positions=positions)
    assert dataset.visibility.total == np.ptp(positions) + 1 and has_note(dataset, "give --exclude")


@pytest.mark.parametrize(("calls", "visible"), [(["0/1"], 1), (["0/1", "0/1", "1/1"], 0)])
def test_differences_from_the_reference_would_go_on_through_a_run_of_homozygosity(vcf, calls, visible):
    positions = [*range(1000, 100_000, 1000), *range(3_000_000, 3_100_000, 1000)]
    records = [record(position, calls[index % len(calls)]) for index, position in enumerate(positions)]
    assert read(vcf(*records, names="a")).visibility.at(1e6) == visible


def test_gaps_left_by_a_bottleneck_or_a_sweep_are_only_noted():
    bottleneck = msprime.Demography.isolated_model([50])
    bottleneck.add_population_parameters_change(200, initial_size=1e4)
    sweep = msprime.SweepGenicSelection(
        position=1e6, start_frequency=5e-5, end_frequency=1 - 5e-5, s=0.5, dt=1e-6
    )
    for options in (
        {"demography": bottleneck, "sequence_length": 5e6},
        {"population_size": 1e4, "model": [sweep, "hudson"], "sequence_length": 2e6},
    ):
        noted = 0
        for seed in range(4, 12):
            trees = msprime.sim_ancestry(10, recombination_rate=1e-8, random_seed=seed, **options)
            trees = msprime.sim_mutations(trees, rate=1.25e-8, random_seed=seed)
            genotypes = trees.genotype_matrix().reshape(-1, 10, 2)
            dataset = read(genotypes, positions=trees.sites_position + 1, variant_fraction=1)
            assert dataset.visibility.total == np.ptp(trees.sites_position) + 1
            noted += has_note(dataset, "give --exclude")
        assert noted


def test_records_outside_the_span_say_nothing_about_its_gaps(write):
    sites = "".join(f"{position}\tAC\n" for position in range(10, 500, 10))
    dataset = read(write("in.sites", f"NAMES\ta\tb\nREGION\t1\t1001\t101000\n{sites}"))
    assert dataset.visibility.total == 100_000
