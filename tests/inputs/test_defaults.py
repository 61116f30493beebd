"""What is decided without being asked: the span, gaps, lost SNPs, missingness, thinning and inbreeding."""

import msprime
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from argsample.errors import InputError
from argsample.inputs import diversity, intervals, read_datasets
from tests.inputs.builders import check_contract, has_note, read, record, share_at, simulate, simulated_array


def test_only_short_flanks_join_the_span_and_they_are_uncallable(vcf):
    path = vcf(*(record(position, "0|1 0|0") for position in range(500, 1500, 10)), contigs={"1": 10**8})
    dataset = read(path)
    assert (dataset.start, dataset.end, dataset.sequence_length) == (1, 1491, 10**8 + 1)
    assert dataset.visibility.at([499, 500]).tolist() == [0, 1]
    stated = read(path, region="1:400-1,600")
    assert (stated.start, stated.end, stated.visibility.mean) == (400, 1601, 1)


def test_filtered_snps_lower_visibility_where_they_are(vcf):
    passed = [n < 500 or (n < 1000 and n % 4 > 0) or n >= 1100 for n in range(1300)]
    dataset = read(vcf(*(record(10 * n + 1, "0|1 0|0", passed=ok) for n, ok in enumerate(passed))))
    check_contract(dataset)
    assert dataset.visibility.at([2000, 7500, 10_500, 12_000]).tolist() == [1, 0.75, 0, 1]


def ordinary_samples(seed):
    yield simulated_array(2, 1e7, seed, 1e-9)
    yield simulated_array(4, 3e6, seed, 1e-10)
    yield simulated_array(100, 5e4, seed, 0)
    yield simulated_array(1000, 3e4, seed)
    genotypes, positions = simulated_array(4, 1e6, seed)
    yield genotypes[:, [0] * 56 + [1, 2]], positions
    genotypes, positions = simulated_array(20, 5e5, seed)
    yield np.tile(genotypes, 2), positions
    bottleneck = msprime.Demography.isolated_model([50])
    bottleneck.add_population_parameters_change(20, initial_size=2e4)
    sweep = msprime.SweepGenicSelection(
        position=2.5e5, start_frequency=1e-4, end_frequency=0.9999, s=0.1, dt=1e-6
    )
    for options in (
        {"samples": 30, "demography": bottleneck},
        {
            "samples": dict.fromkeys(range(6), 3),
            "demography": msprime.Demography.island_model([200] * 6, 2e-6),
        },
        {"samples": 4, "population_size": 1e4, "model": [sweep, "hudson"]},
    ):
        trees = msprime.sim_ancestry(
            sequence_length=5e5, recombination_rate=1e-8, random_seed=seed, **options
        )
        trees = msprime.sim_mutations(trees, rate=1.25e-8, random_seed=seed)
        yield trees.genotype_matrix(), trees.sites_position + 1


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_ordinary_samples_are_neither_masked_nor_refused(seed):
    for genotypes, positions in ordinary_samples(seed):
        dataset = read(genotypes, positions=positions)
        assert dataset.visibility.total == np.ptp(positions) + 1


@pytest.mark.parametrize("least_count", [2, 5])
def test_thinned_input_needs_a_variant_fraction(least_count):
    genotypes, positions = simulated_array(50, 1e6)
    keep = np.minimum((genotypes > 0).sum(axis=1), (genotypes == 0).sum(axis=1)) >= least_count
    with pytest.raises(InputError, match="thinned.*--variant-fraction"):
        read(genotypes[keep], positions=positions[keep])
    assert read(genotypes[keep], positions=positions[keep], variant_fraction=0.4).visibility.at(5e5) == 0.4
    for fraction in (0, 1.5, np.nan):
        with pytest.raises(InputError, match="--variant-fraction is"):
            read(genotypes, positions=positions, variant_fraction=fraction)


def test_inbred_lines_are_noticed_and_can_be_collapsed():
    genotypes, positions = simulated_array()
    assert not has_note(read(genotypes.reshape(-1, 10, 2), positions=positions), "inbred")
    lines = np.stack([genotypes, genotypes], axis=2)
    site = np.flatnonzero(genotypes.sum(axis=1) == 5)[0]
    lines[site, 3] = [0, 1]
    assert has_note(read(lines, positions=positions), "--collapse-inbred")
    dataset = read(lines, positions=positions, collapse_inbred=True)
    genotypes[site, 3] = -1
    assert np.array_equal(dataset.calls, read(genotypes, positions=positions).calls)


def test_haploids_written_as_diploids_are_noticed_if_ancient_or_on_x(write):
    genotypes, positions = simulated_array()
    calls = genotypes.reshape(-1, 10, 2).copy()
    calls[:, :2, 1] = calls[:, :2, 0]
    names = read(calls, positions=positions).samples.names
    ages = write("ages", "".join(f"{name} {100 * (i in (1, 2))}\n" for i, name in enumerate(names)))
    assert not has_note(read(calls, positions=positions), "as haploid")
    assert has_note(read(calls, positions=positions, region="chrX"), f"in '{names[0]}', '{names[1]}'. If")
    assert has_note(read(calls, positions=positions, samples=ages), f"calls in '{names[1]}'. If")


def records_of(calls, layouts, contig):
    """`calls` is [sites, individuals, 2], and each individual has a layout such as '{0}/{1}'."""
    rows = (" ".join(form.format(*pair) for form, pair in zip(layouts, row, strict=True)) for row in calls)
    return [record(100 * site + 1, row, contig=contig) for site, row in enumerate(rows)]


def diploid_calls(length, seed=1):
    return simulate(20, length, seed).genotype_matrix().clip(0, 1).reshape(-1, 10, 2)


@pytest.mark.parametrize(("length", "males"), [(3e6, 3), (1e5, 9)])
def test_males_on_x_become_haploid_where_there_is_no_doubt(vcf, length, males):
    calls = diploid_calls(length).astype(str)
    calls[::7, 1::4] = "."
    datasets = []
    for male in ("{0}/{0}", "{0}"):
        records = records_of(calls, [male] * males + ["{0}/{1}"] * (10 - males), "X")
        datasets.append(read(vcf(*records, names="abcdefghij")))
    doubled, clean = datasets
    assert doubled.samples.ploidy.tolist() == [1] * males + [2] * (10 - males)
    assert np.array_equal(doubled.calls, clean.calls) and np.array_equal(doubled.phase_sets, clean.phase_sets)
    assert np.array_equal(doubled.missingness.share, clean.missingness.share)


def test_males_on_y_become_haploid_beside_uncalled_females(vcf):
    records = records_of(diploid_calls(1e5), ["{0}/{0}"] * 5 + ["./."] * 5, "Y")
    assert read(vcf(*records, names="abcdefghij")).samples.ploidy.tolist() == [1] * 5 + [2] * 5


def test_outbred_members_of_two_species_stay_diploid_on_x(vcf):
    within = diploid_calls(1e5)
    fixed = np.broadcast_to((np.arange(10) < 5).astype(int)[:, None], (20 * len(within), 10, 2))
    records = records_of(np.concatenate([within, fixed]), ["{0}|{1}"] * 10, "X")
    dataset = read(vcf(*records, names="abcdefghij"))
    assert dataset.num_haplotypes == 20 and not has_note(dataset, "heterozygous")


def test_a_pseudo_haploid_sample_is_judged_on_all_autosomes_together(vcf, write):
    layouts = ["{0}|{0}"] + ["{0}|{1}"] * 9
    records = records_of(diploid_calls(3e6), layouts, "1") + records_of(diploid_calls(1e5), layouts, "2")
    ages = write("ages", "".join(f"{name} {500 * (name == 'a')}\n" for name in "abcdefghij"))
    datasets = read_datasets(vcf(*records, names="abcdefghij"), samples=ages)
    assert [dataset.num_haplotypes for dataset in datasets] == [19, 19]


@pytest.mark.parametrize(("quality", "noted"), [(6, True), (45, False)])
def test_low_depth_is_noticed_from_the_likelihoods(vcf, quality, noted):
    calls = f"0/1:50,0,50 0/0:0,{quality},99 ./.:0,0,0"
    path = vcf(*(record(position, calls, fields="GT:PL") for position in range(1, 20)), names="abc")
    assert has_note(read(path, genotype_likelihoods=True), "50% of the calls have a quality") == noted
    assert not has_note(read(path, genotype_likelihoods=True, variant_fraction=0.5), "quality")


def test_missingness_is_estimated_from_the_calls():
    genotypes, positions = simulated_array()
    genotypes[np.random.default_rng(1).random(len(positions)) < 0.2, 0] = -1
    genotypes[(positions > 1e5) & (positions < 2e5), 1] = -1
    dataset = read(genotypes, positions=positions)
    check_contract(dataset)
    means = np.diff(dataset.missingness.edges) @ dataset.missingness.share / 5e5
    assert means[:3] == pytest.approx([0.2, 0.2, 0], abs=0.04)
    assert [share_at(dataset, x)[1] for x in (0.9e5, 1.1e5, 1.9e5, 2.1e5)] == [0, 1, 1, 0]


@pytest.mark.parametrize("haplotypes", [2, 4, 20])
def test_diversity_is_unmoved_by_missing_calls(haplotypes):
    genotypes, positions = simulated_array(haplotypes, 2e6)
    truth = simulate(haplotypes, 2e6).diversity()
    assert diversity(read(simulate(haplotypes, 2e6))) == pytest.approx(truth)
    genotypes[np.random.default_rng(1).random(genotypes.shape) < 0.3] = -1
    assert diversity(read(genotypes, positions=positions)) == pytest.approx(truth, rel=0.08)


PAIRS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=5)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(PAIRS, min_size=2, max_size=4))
def test_interval_algebra_agrees_with_counting_bases(groups):
    bases = np.arange(-1, 22)
    covered = np.array([[any(a <= x < b for a, b in pairs) for x in bases] for pairs in groups])
    sets = [intervals.union(pairs) for pairs in groups]
    for result, expected in (
        (intervals.union(*sets), covered.any(axis=0)),
        (intervals.complement(sets[0]), ~covered[0]),
        (intervals.intersection(sets[0], sets[1]), covered[0] & covered[1]),
        (intervals.in_all_but_one(sets), (~covered).sum(axis=0) <= 1),
    ):
        assert np.array_equal(intervals.contains(result, bases), expected)
        assert np.all(np.diff(result.ravel()) > 0)


def test_targeted_sequence_needs_its_mask(write):
    genotypes, positions = simulated_array()
    loci, within = np.divmod(positions, 3000)
    positions = loci * 1e6 + within + 1
    with pytest.raises(InputError, match="exome capture or RAD"):
        read(genotypes, positions=positions)
    with pytest.raises(InputError, match="exome capture or RAD"):
        read(genotypes, positions=positions, exclude=write("blacklist.bed", "1 5 9\n"))
    bed = write("loci.bed", "".join(f"1 {start} {start + 3000}\n" for start in range(0, 10**9, 10**6)))
    assert diversity(read(genotypes, positions=positions, include=bed)) == pytest.approx(5e-4, rel=0.3)


def test_variants_on_many_tiny_contigs_are_refused(vcf):
    records = [record(position, "0|1 0|0", contig=f"locus{n}") for n in range(30) for position in (5, 40)]
    with pytest.raises(InputError, match="30 contigs with under 8 records"):
        read_datasets(vcf(*records))


def test_an_alignment_of_snps_alone_is_refused(write):
    with pytest.raises(InputError, match="Every column"):
        read(write("snps.fa", f">a\n{'AC' * 20}\n>b\n{'CA' * 20}\n"))


def test_an_outgroup_is_noticed_and_is_no_sign_of_inbreeding():
    within = diploid_calls(1e5)
    fixed = np.broadcast_to((np.arange(10) == 3).astype(int)[:, None], (30 * len(within), 10, 2))
    calls = np.concatenate([within, fixed])
    dataset = read(calls, positions=np.arange(1, len(calls) + 1) * 20)
    assert has_note(dataset, "'sample_3' apart") and not has_note(dataset, "inbred")
    assert not has_note(read(simulate(8, 1e6)), "outgroup")


def test_a_saturated_alignment_is_noticed():
    genotypes, _ = simulated_array()
    for spacing, noted in ((1, True), (3, False)):
        dataset = read(genotypes, positions=np.arange(1, len(genotypes) + 1) * spacing)
        assert has_note(dataset, "Most bases vary") == noted


def test_arrays_as_notebooks_hold_them():
    genotypes, positions = simulated_array()
    lost = np.random.default_rng(1).random(genotypes.shape) < 0.2
    masked = read(np.ma.masked_array(genotypes, lost), positions=positions)
    assert np.array_equal(masked.calls, read(np.where(lost, -1, genotypes), positions=positions).calls)
    with pytest.raises(InputError, match="seems to count alleles"):
        read(diploid_calls(5e5).sum(axis=2), positions=positions)
    with pytest.raises(InputError, match="share a unit of length"):
        read(genotypes, positions=positions / positions[-1])
