import msprime
import numpy as np
import pytest

from argsample import analysis
from argsample.errors import InputError
from tests.analysis import twins
from tests.analysis.simulated import NORTH, POPULATIONS, ancestry, make_result, posterior_of, repeated


def at_each_site(posterior, of_site):
    """[draws, sites]"""
    return np.array([[of_site(ts.at(v.position), v) for v in ts.variants()] for ts in posterior])


def oldest(variant):
    return max(variant.site.mutations, key=lambda mutation: mutation.time)


def test_ages_and_branches_equal_tskit(posterior):
    table = analysis.allele_ages(posterior, interval=0.5)
    np.testing.assert_array_equal(table["position"], posterior[0].sites_position)
    twins.assert_summarises(table, at_each_site(posterior, lambda _, v: oldest(v).time), interval=0.5)
    lower = at_each_site(posterior, lambda tree, v: tree.time(oldest(v).node))
    upper = at_each_site(posterior, lambda tree, v: tree.time(tree.parent(oldest(v).node)))
    np.testing.assert_allclose([table["branch_lower"], table["branch_upper"]], [lower.mean(0), upper.mean(0)])


def test_chances_equal_tskit(posterior):
    table = analysis.allele_ages(posterior)
    first = at_each_site(posterior, lambda _, v: v.site.ancestral_state == "A").mean(axis=0)
    assert list(table["p_each_ancestral"]) == [f"{chance:.3g},{1 - chance:.3g}" for chance in first]
    assert list(table["ancestral"]) == ["A" if chance >= 0.5 else "C" for chance in first]
    np.testing.assert_allclose(table["p_ancestral"], np.maximum(first, 1 - first))
    needed = at_each_site(posterior, lambda tree, v: len(tree.map_mutations(v.genotypes, v.alleles)[1]))
    used = at_each_site(posterior, lambda _, v: len(v.site.mutations))
    assert (needed > 1).any() and ((needed == 1) & (used > 1)).any()
    np.testing.assert_allclose(table["p_one_mutation"], np.mean(needed <= 1, axis=0))


def test_a_population_sets_counts_and_sites_even_with_many_alleles():
    ts = msprime.sim_mutations(ancestry(1, end=301), rate=1e-5, random_seed=1)
    table = analysis.allele_ages(repeated(ts, end=301), population=POPULATIONS[0])
    varying = [v for v in ts.variants(samples=NORTH) if len(set(v.genotypes)) > 1]
    assert len(varying) < ts.num_sites and max(len(v.alleles) for v in varying) > 2
    assert list(table["position"]) == [v.position for v in varying]
    assert list(table["derived_count"]) == [np.count_nonzero(v.genotypes) for v in varying]


def test_a_draw_without_a_mutation_does_not_count_toward_the_age(posterior):
    tables = posterior[0].dump_tables()
    tables.mutations.clear()
    table = analysis.allele_ages(posterior_of(make_result([*posterior, tables.tree_sequence()])))
    complete = analysis.allele_ages(posterior)
    for column in ("mean", "median", "lower", "upper", "branch_upper"):
        np.testing.assert_allclose(table[column], complete[column])


def test_a_region_includes_both_ends(posterior):
    assert list(analysis.allele_ages(posterior, region="chr2:501-1,501")["position"]) == [501, 1001, 1501]
    with pytest.raises(InputError, match="No site"):
        analysis.allele_ages(posterior, region="2:502-1000")
