"""When the mutation rate is taken to be patchy, and what that does."""

import msprime
import numpy as np
import pytest

import argsample

RATES = {"mutation_rate": 2e-8, "recombination_rate": 2e-8}


def filtered(seed):
    """Four kilobases in five have lost their variants, and the others have five times the stated rate."""
    truth = argsample.simulate(haplotypes=10, length=150_000, mutation_rate=1e-7, seed=seed)
    kept = np.random.default_rng(seed).random(151) < 0.2
    return truth.delete_sites(np.flatnonzero(~kept[truth.sites_position.astype(int) // 1000])), kept


def patches_of(source, **keywords):
    return argsample.inspect(source, **RATES, **keywords).contigs[0].target.model.patches


@pytest.mark.parametrize("haplotypes", [2, 8, 40])
def test_the_tall_trees_left_by_a_bottleneck_are_not_patches(haplotypes):
    history = msprime.Demography.isolated_model([20_000])
    history.add_population_parameters_change(1000, initial_size=500)
    history.add_population_parameters_change(2500, initial_size=20_000)
    ancestry = msprime.sim_ancestry(
        haplotypes // 2, demography=history, sequence_length=1e6, recombination_rate=2e-8, random_seed=1
    )
    assert patches_of(msprime.sim_mutations(ancestry, rate=2e-8, random_seed=1)) is None


def test_nor_is_an_old_locus():
    left, old, right = (
        msprime.sim_ancestry(
            10, population_size=size, sequence_length=length, recombination_rate=2e-8, random_seed=1
        )
        for size, length in ((1e4, 4e5), (1e5, 5e4), (1e4, 3e5))
    )
    assert (
        patches_of(msprime.sim_mutations(left.concatenate(old, right).simplify(), rate=2e-8, random_seed=1))
        is None
    )


def test_patches_are_found_where_variants_were_kept():
    source, kept = filtered(1)
    assert patches_of(source, no_local_scale=True) is None
    chain = argsample.start_chain(source, **RATES, population_size=1e4, seed=1)
    for _ in range(20):
        chain.round()
    factors = chain.model.patches.means(np.arange(152) * 1000.0)
    assert factors[kept].mean() > 5 * factors[~kept].mean()


def test_a_run_with_patches_resumes_to_the_same_draws(tmp_path):
    source, settings = filtered(2)[0], {"mutation_rate": 2e-8, "burn_in": 2, "thin": 1, "seed": 1}
    whole = argsample.sample(source, draws=6, **settings)
    argsample.sample(source, output=tmp_path, draws=2, **settings)
    resumed = argsample.sample(source, output=tmp_path, draws=6, resume=True, **settings)
    assert any("clustered" in note for note in resumed.result.notes)
    assert all(a.equals(b, ignore_provenance=True) for a, b in zip(whole, resumed, strict=True))
