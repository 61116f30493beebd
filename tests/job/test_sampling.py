"""`sample`, `inspect` and `start_chain` from Python."""

import inspect
import json
import pickle
from dataclasses import replace
from pathlib import Path

import msprime
import numpy as np
import pytest
import tskit

import argsample
from argsample import InputError
from argsample.inputs import Region
from argsample.job.options import Options
from argsample.job.preparation import prepare
from argsample.kernels.check import first_fault
from tests.inputs.builders import record, simulate, vcf_text
from tests.job.builders import MODEL, assert_same_draws, load_draw_files, places, short_run, write_vcf

TREES = simulate(6, 3e4)


def letters(trees):
    return [variant.states().tolist() for variant in trees.variants()]


def test_draws_decode_to_the_input_and_record_their_settings():
    posterior = short_run(TREES)
    assert places(posterior) == [("1", 0, 5), ("1", 0, 7), ("1", 1, 5), ("1", 1, 7)]
    assert len(posterior[1:3]) == 2 and "4 draws" in repr(posterior)
    for draw in posterior:
        assert letters(draw) == letters(TREES) and draw.time_units == "generations"
        record = json.loads(draw.provenance(0).record)
        tskit.validate_provenance(record)
        assert record["parameters"].items() >= {"seed": 1, "burn_in": 3, "thin": 2, **MODEL}.items()


def test_memory_and_folder_hold_the_same_draws(vcf, run, finished):
    assert_same_draws(short_run(vcf), argsample.load(run))
    assert len(load_draw_files(run)) == 4
    assert len((run / "trace.tsv").read_text().splitlines()) == 1 + 2 * 7


def test_numpy_numbers_and_paths_work(vcf, run):
    options = {"draws": np.int64(4), "burn_in": np.int32(3), "thin": np.uint8(2), "seed": np.uint64(1)}
    options |= {"chains": np.int64(2), "population_size": np.float32(1e4), "samples": np.array(list("abc"))}
    posterior = short_run(Path(vcf), run, times=np.array([100, 1000, 10_000]), region=Region("1"), **options)
    assert_same_draws(posterior, short_run(str(vcf), times=[100, 1000, 10_000]))
    assert len(argsample.sample(output=run, resume=True, draws=np.int16(6))) == 6


def test_keywords_are_listed_and_wrong_ones_are_named():
    assert {"mutation_rate", "time_limit", "output"} <= inspect.signature(argsample.sample).parameters.keys()
    with pytest.raises(TypeError, match="no keyword 'burnin'. Did you mean 'burn_in'"):
        argsample.sample(TREES, burnin=3)
    with pytest.raises(TypeError, match="no keyword 'draws'"):
        argsample.start_chain(TREES, draws=3)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"mutation_rate": None}, "Give --mutation-rate"),
        ({"mutation_rate": 1.8}, "--mutation-rate is 1.8"),
        ({"recombination_rate": -1}, "--recombination-rate is -1"),
        ({"population_size": float("nan")}, "--population-size is nan"),
        ({"draws": 2.5}, "--draws is 2.5"),
        ({"draws": True}, "--draws is True"),
        ({"times": 100}, "--times must be"),
        ({"times": [100, "old"]}, "--times must be"),
        ({"times": [100, 10]}, "--times must be"),
        ({"demography": "sizes.txt"}, "cannot both"),
        ({"exclude": 3}, "--exclude is of type int"),
        ({"executor": 2}, "no submit"),
        ({"initial": [2]}, "Give a tree sequence"),
        ({"initial": "absent.trees"}, "absent.trees cannot be read"),
        ({"initial": simulate(4, 3e4)}, "has 4 samples"),
        ({"population_size": 1e10, "recombination_rate": 1e-4}, "recombinations; the limit"),
        ({"population_size": 1e9, "recombination_rate": 4e-7, "chains": 256}, "GB of memory"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(run, changes, words):
    with pytest.raises(InputError, match=words):
        short_run(TREES, run, **changes)
    assert not run.exists()


@pytest.mark.parametrize(("draws", "chains"), [(5, 2), (1, 3), (3, 1)])
def test_any_number_of_draws_is_kept_and_extended(vcf, run, draws, chains):
    assert len(short_run(vcf, run, draws=draws, chains=chains)) == len(load_draw_files(run)) == draws
    assert len(short_run(vcf, run, draws=7, chains=chains, resume=True)) == len(load_draw_files(run)) == 7


def test_the_default_schedule_converges_and_leaves_only_its_draws(vcf, run):
    posterior = short_run(vcf, run, burn_in=None, thin=None, draws=10, region="1:1-5000")
    assert argsample.diagnose(posterior).converged
    assert len(load_draw_files(run)) == 10
    assert min(draw.round for draw in posterior.result.draws) > posterior.settings["burn_in"] > 0


def test_a_timed_run_is_repeated_by_its_recorded_schedule(vcf, run):
    timed = argsample.sample(vcf, output=run, mutation_rate=1.25e-8, draws=5, time_limit=0.4, seed=1)
    recorded = json.loads((run / "run.json").read_text())["settings"]
    schedule = {name: recorded[name] for name in ("burn_in", "thin", "draws", "seed")}
    assert_same_draws(timed, argsample.sample(vcf, mutation_rate=1.25e-8, **schedule))


def test_compressed_draws_are_the_same(vcf, run):
    assert_same_draws(short_run(vcf, run, compress=True, threads=2), short_run(vcf))
    assert [path.suffix for path in run.glob("draws/*/*")] == [".tsz"] * 4


def test_each_contig_has_a_result_and_x_its_own_history(tmp_path, run):
    vcf = write_vcf(tmp_path / "in.vcf", contigs=("chr1", "a*b", "chrX"))
    posterior = short_run(vcf, run, population_size=None, recombination_rate=None)
    first, second, x = (result.trace.sizes for result in posterior.results)
    assert np.array_equal(first, second) and not np.array_equal(first, x)
    assert posterior.contig("X")[0].metadata["contig"] == "chrX" and len(load_draw_files(run)) == 12
    with pytest.raises(InputError, match="several contigs"):
        posterior[0]


def test_many_scaffolds_are_described_together_with_every_kind_of_note(tmp_path):
    records = [record(p, "0|1 0|0", contig=f"s{i}") for i in range(40) for p in range(1, 902 + i, 100)]
    path = tmp_path / "in.vcf"
    path.write_text(vcf_text([*records, record(1001, "0/1 0/1", contig="s39")]))
    lines = str(argsample.inspect(path, mutation_rate=1e-8)).splitlines()
    assert len(lines) < 15 and lines[1] == "  Records: 401 used."
    assert (
        lines[0] == "40 contigs, 36,140 bases: 2 samples, 4 haplotypes, 401 variant sites, 100.0% callable."
    )
    assert "  Contig s39: Phase: sampled, for 2 genotypes." in lines
    assert sum("(and 39 more alike): Population size" in line for line in lines) == 1


def test_inspect_reports_what_sample_would_do_or_refuse(vcf):
    text = str(argsample.inspect(vcf, mutation_rate=1.25e-8))
    assert all(words in text for words in ("3 samples, 6 haplotypes", "Records:", "learned", "GB of memory"))
    huge = argsample.inspect(vcf, mutation_rate=1e-8, population_size=1e10, recombination_rate=1e-4)
    assert "would refuse" in str(huge)


def test_a_chain_moves_by_hand():
    chain = argsample.start_chain(TREES, seed=1, **MODEL)
    seen = {chain.log_prior}
    for move in (lambda: chain.rethread(0), chain.sweep, lambda: chain.sweep(12), chain.round) * 3:
        move()
        seen.add(chain.log_prior)
        assert first_fault(chain.model, chain.arg) is None and np.isfinite(chain.log_likelihood)
    assert len(seen) > 3 and letters(chain.tree_sequence()) == letters(TREES)
    with pytest.raises(InputError, match="0 to 5, and no 6"):
        chain.rethread(6)
    with pytest.raises(InputError, match="cannot be swept"):
        chain.sweep(99)


@pytest.mark.parametrize("compress", [False, True])
def test_a_run_starts_from_an_earlier_draw(vcf, run, compress):
    earlier = short_run(vcf, run, compress=compress)
    path = min(run.glob("draws/*/*"))
    start = argsample.start_chain(vcf, initial=path, seed=1, **MODEL).tree_sequence()
    ours, theirs = (trees.diversity(mode="branch") for trees in (start, earlier[0]))
    assert ours == pytest.approx(theirs, rel=0.3)
    assert letters(short_run(vcf, initial=path)[0]) == letters(earlier[0])


def test_unphased_calls_take_their_phase_from_the_initial_trees(tmp_path):
    truth, path = simulate(20, 2e5), tmp_path / "unphased.vcf"
    path.write_text(truth.as_vcf().replace("1|0", "0|1").replace("|", "/"))
    chain = argsample.start_chain(path, initial=truth, seed=1, **MODEL)
    events = len(chain.arg.events)
    for _ in range(20):
        chain.round()
    assert len(chain.arg.events) < 1.65 * events  # about 1.3 in the true phase, and 2 in a wrong one


def test_a_run_starts_from_trees_with_polytomies():
    model = msprime.BetaCoalescent(alpha=1.1)
    trees = msprime.sim_ancestry(
        3, sequence_length=3e4, recombination_rate=1e-6, population_size=1e4, model=model, random_seed=2
    )
    star = tskit.Tree.generate_star(6, span=3e4, branch_length=2e4).tree_sequence
    assert max(tree.num_children_array[:-1].max() for tree in trees.trees()) > 2
    for initial in (trees, star):
        chain = argsample.start_chain(TREES, initial=initial, seed=1, **MODEL)
        assert first_fault(chain.model, chain.arg) is None
        draw = short_run(TREES, initial=initial)[0]
        assert letters(draw) == letters(TREES)
        assert max(tree.num_children_array[:-1].max() for tree in draw.trees()) == 2


def test_the_cap_follows_a_learned_rate():
    job = prepare(Options(argsample.simulate(haplotypes=20, seed=1), mutation_rate=2e-8, seed=1))
    states = job.blank_states()
    faster = [replace(s, model=replace(s.model, recombination=s.model.recombination * 50)) for s in states]
    assert job.cap() == job.cap(states) > 5 * job.cap(faster)


def test_the_traced_log_prior_does_not_follow_the_grid():
    runs = (short_run(simulate(10, 5e5), levels=levels, burn_in=20).trace.series for levels in (16, 48))
    coarse, fine = (
        series["log_prior"][:, 20:].sum() / series["recombinations"][:, 20:].sum() for series in runs
    )
    assert coarse == pytest.approx(fine, abs=0.5)  # for each event; the chances themselves differ by 2 log 3


def test_ages_and_labels_may_be_mappings_and_are_resumed(vcf, run):
    short_run(vcf, run, samples={"a": 0, "c": np.int64(500)}, populations={"a": "N", "c": 2})
    draw = argsample.sample(output=run, resume=True, draws=6, threads=1)[5]
    assert draw.nodes_time[:4].tolist() == [0, 0, 500, 500] and draw.num_populations == 2
    with pytest.raises(InputError, match="an age of 0 or more"):
        short_run(vcf, samples={"a": "N"})


def test_a_posterior_in_memory_can_be_pickled(vcf):
    posterior = short_run(vcf)
    assert_same_draws(pickle.loads(pickle.dumps(posterior)), posterior)
