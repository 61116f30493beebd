"""The step for switch errors against its twin, and the phase that a chain starts from."""

import numpy as np
from hypothesis import given

import argsample
from argsample.kernels.check import first_fault
from argsample.mcmc import rounds
from argsample.mcmc.bridges import from_tree_sequence
from argsample.mcmc.first_phase import first_phase, fitted_phase
from argsample.mcmc.phase import redraw_switches, swapped
from argsample.model.sites import Phasing, Sites
from tests.exactness import twins
from tests.exactness.models import grid_of, model_of, simulated, with_evidence, with_sites
from tests.exactness.strategies import examples, seeds


def unphased(model, rng, known=0.0, joined=0.0):
    """A share of the heterozygous calls stays `known`, and a share is `joined` to the person's last set."""
    calls = model.evidence.sites.calls
    sites, people = np.nonzero((calls[:, ::2] != calls[:, 1::2]) & (rng.random(calls[:, ::2].shape) >= known))
    sets, latest = np.arange(len(sites)), {}
    for pair, person in enumerate(people):
        latest[person] = sets[pair] = latest.get(person, pair) if rng.random() < joined else pair
    return with_sites(model, phasing=Phasing(sites, 2 * people, np.unique(sets, return_inverse=True)[1]))


def may_switch(model, arg, first):
    """[sites]: whether the haplotypes can trade names between the site before and this one."""
    sites, phasing = model.evidence.sites, model.evidence.sites.phasing
    own = phasing.haplotypes == first
    known = np.setdiff1d(
        np.flatnonzero(sites.calls[:, first] != sites.calls[:, first + 1]), phasing.sites[own]
    )
    allowed = np.zeros(len(sites.positions) + 1, bool)
    for left, _, tree in twins.trees_of(model, arg):
        beneath = twins.meeting_level(tree, first, first + 1) - 1
        allowed[sites.positions.searchsorted(left)] |= all(
            tree.above(sample, beneath) == 1 << sample for sample in (first, first + 1)
        )
    allowed[: known.max(initial=-1) + 1] = False
    for label in set(phasing.sets[own]):
        members = phasing.sites[phasing.sets == label]
        allowed[members[0] + 1 : members[-1] + 1] = False
    return allowed[:-1]


@examples(40)
@given(seeds)
def test_switches_keep_the_density_and_happen_just_where_they_may(seed):
    rng = np.random.default_rng(seed)
    model, arg = simulated(model_of(grid_of(rng.integers(2, 7)), [0] * 6, (0, 1e6), 6e-9, 1.2e-8), rng)
    model = unphased(model, rng, rng.choice([0, 0.1]), rng.choice([0, 0.5]))
    calls, phasing = model.evidence.sites.calls, model.evidence.sites.phasing
    draws = [redraw_switches(model, arg, rng) for _ in range(30)]
    assert first_fault(*draws[0]) is None
    for density in (twins.log_prior, twins.log_likelihood):
        assert np.isclose(density(*draws[0]), density(model, arg), rtol=0, atol=1e-6)
    for first in (0, 2, 4):
        sites = phasing.sites[phasing.haplotypes == first]
        turned = np.array([new.evidence.sites.calls[sites, first] != calls[sites, first] for new, _ in draws])
        switched = np.diff(turned, prepend=False).any(axis=0)
        assert np.array_equal(
            switched, np.diff(np.cumsum(may_switch(model, arg, first))[sites], prepend=0) > 0
        )


def test_haplotypes_that_lack_different_calls_do_not_trade():
    rng = np.random.default_rng(1)
    model, arg = simulated(model_of(grid_of(4), [0] * 4, (0, 1e6), 6e-9, 1.2e-8), rng)
    lacking = model_of(grid_of(4), [0] * 4, (0, 1e6), 0, 0, uncalled=[[0.1, 0.2, 0.3, 0.3]]).evidence
    model = with_evidence(unphased(model, rng), missingness=lacking.missingness)
    draws = np.array([redraw_switches(model, arg, rng)[0].evidence.sites.calls for _ in range(20)])
    assert (draws != model.evidence.sites.calls).any(axis=(0, 1)).tolist() == [False, False, True, True]


def test_the_first_phase_has_few_switch_errors_and_keeps_sets_whole():
    rng = np.random.default_rng(1)
    truth = argsample.simulate(haplotypes=60, length=100_000, seed=1)
    (contig,) = argsample.inspect(truth, mutation_rate=2e-8, recombination_rate=2e-8).contigs
    model = unphased(contig.target.model, rng, joined=0.2)
    sites = model.evidence.sites
    pairs = sites.phasing.sites, sites.phasing.haplotypes
    turned = first_phase(model, rng)[pairs] != sites.calls[pairs]
    assert set(np.bincount(sites.phasing.sets, turned) / np.bincount(sites.phasing.sets)) == {0, 1}
    shared = np.abs(np.sign(sites.calls).sum(axis=1))[pairs[0]] < 58
    errors = [np.diff(turned[shared & (pairs[1] == first)]) for first in range(0, 60, 2)]
    assert np.concatenate(errors).mean() < 0.06


def test_the_phase_is_fitted_to_a_given_arg_and_keeps_sets_whole():
    rng = np.random.default_rng(1)
    truth = argsample.simulate(haplotypes=20, length=100_000, seed=1)
    (contig,) = argsample.inspect(truth, mutation_rate=2e-8, recombination_rate=2e-8).contigs
    model = unphased(contig.target.model, rng, joined=0.2)
    sites, sets = model.evidence.sites, model.evidence.sites.phasing.sets
    shuffled = swapped(sites.calls, sites.phasing, (rng.random(sets.max() + 1) < 0.5)[sets])
    fitted = fitted_phase(model.with_calls(shuffled), from_tree_sequence(model, truth), rng)
    pairs = sites.phasing.sites, sites.phasing.haplotypes
    turned = fitted.evidence.sites.calls[pairs] != sites.calls[pairs]
    assert set(np.bincount(sets, turned) / np.bincount(sets)) == {0, 1}
    shared = np.abs(np.sign(sites.calls).sum(axis=1))[pairs[0]] < 18
    assert turned[shared].mean() < 0.05


def test_individuals_with_only_the_odd_unphased_call_get_no_sweeps_of_their_own():
    calls = np.tile(np.array([[1, -1] * 3], np.int8), (100, 1))
    pairs = sorted([(7, 0), *((site, 4) for site in range(100)), *((site, 2) for site in range(100))])
    positions, first = np.array(pairs).T
    sets = np.where(first == 2, len(first), np.arange(len(first)))  # the second individual has one long set
    sites = Sites(np.arange(100.0), calls, *np.ones((3, 100)), Phasing(positions, first, sets))
    assert sites.unphased.tolist() == [4, 5]


def test_the_first_arg_leaves_no_heap_of_events_at_its_seams(tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "BLOCK_EVENTS", 100)
    monkeypatch.setattr(rounds, "BLOCK_EVENTS_PER_HAPLOTYPE", 1)
    truth, path = argsample.simulate(haplotypes=20, length=500_000, seed=1), tmp_path / "unphased.vcf"
    path.write_text(truth.as_vcf().replace("|", "/"))
    rates = {"mutation_rate": 2e-8, "recombination_rate": 2e-8, "population_size": 1e4}
    chain = argsample.start_chain(path, seed=1, **rates)
    cuts, positions = rounds.choose_cuts(chain.model, 0.0), chain.arg.events["position"]
    near = np.abs(positions[:, None] - cuts).min(axis=1) < 2000
    assert len(cuts) > 5 and near.mean() < 1.5 * len(cuts) * 4000 / 500_000
