"""Run folders: resuming, extending, refusing, and failing to write."""

import errno
import json
import os
import shutil
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import argsample
from argsample import InputError
from argsample.job import driver
from argsample.runs.folder import RunFolder
from tests.inputs.builders import simulate
from tests.job.builders import assert_same_draws, contents, load_draw_files, short_run, write_vcf


class Killed(BaseException):
    """Ends a run without the checkpoint that an interrupt gets."""


def fail_at(monkeypatch, owner, name, call, error):
    calls, function = count(1), getattr(owner, name)

    def failing(*arguments):
        if next(calls) == call:
            raise error
        return function(*arguments)

    monkeypatch.setattr(owner, name, failing)


def resume(run, source=None, **options):
    return argsample.sample(source, output=run, resume=True, **options)


def test_an_extended_run_equals_a_longer_one(vcf, run, finished):
    assert_same_draws(resume(run, draws=8, threads=2), short_run(vcf, draws=8))
    assert len(resume(run)) == 8


def test_resuming_a_finished_run_changes_nothing(vcf, run, finished):
    before = contents(run / "draws"), (run / "run.json").read_text()
    short_run(vcf, run, resume=True, chains=2, compress=False)
    assert (contents(run / "draws"), (run / "run.json").read_text()) == before


def test_a_kill_at_any_write_changes_nothing(vcf, tmp_path, monkeypatch):
    options = {"draws": 3, "burn_in": 1, "thin": 1, "population_size": None, "recombination_rate": None}
    alone = short_run(vcf, tmp_path / "alone", **options)
    monkeypatch.setattr(driver, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(driver, "CHECKPOINT_SHARE", 1e9)
    for call in count(1):
        run = tmp_path / str(call)
        with monkeypatch.context() as patch:
            fail_at(patch, Path, "replace", call, Killed)
            try:
                short_run(vcf, run, **options)
                break
            except Killed:
                pass
        resumed = short_run(vcf, run, resume=True, **options)
        assert_same_draws(resumed, alone)
        assert np.array_equal(
            resumed.result.recombination_rate.values, alone.result.recombination_rate.values
        )
        assert len(load_draw_files(run)) == 3
        for name in ("trace.tsv", "run.json"):
            assert (run / name).read_text() == (tmp_path / "alone" / name).read_text()
    assert call > 8


@pytest.mark.parametrize("call", [1, 6])
@pytest.mark.parametrize("name", ["run_round", "Standing"])
def test_an_interrupt_saves_the_last_whole_round(vcf, run, monkeypatch, name, call):
    fail_at(monkeypatch, driver, name, call, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        short_run(vcf, run, threads=2)
    with np.load(run / "checkpoint.npz") as file:
        assert json.loads(file["progress"].tobytes())["rounds"] == call - 1
    assert_same_draws(resume(run), short_run(vcf))


def test_a_time_limit_that_ends_in_burn_in_leaves_a_checkpoint(vcf, run):
    with pytest.raises(InputError, match="--time-limit ran out"):
        short_run(vcf, run, time_limit=1e-3)
    with pytest.raises(InputError, match="no draws yet"):
        argsample.load(run)
    assert_same_draws(resume(run), short_run(vcf))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"seed": 2}, "--seed is 2, but .* began with 1"),
        ({"mutation_rate": 2e-8}, "--mutation-rate is 2e-08"),
        ({"chains": 3}, "--chains is 3"),
        ({"thin": 5}, "--thin is 5"),
        ({"compress": True}, "--compress is True"),
        ({"exclude": "mask.bed"}, "--exclude is .*mask.bed"),
        ({"initial": "other.trees"}, "--initial is"),
        ({"draws": 2}, "already has 4 draws"),
    ],
)
def test_changed_settings_are_refused_by_name(run, finished, changes, words):
    before = contents(run)
    with pytest.raises(InputError, match=words):
        resume(run, **changes)
    assert contents(run) == before


def test_input_may_move_but_not_change(vcf, run, finished):
    moved = vcf.rename(vcf.with_name("moved.vcf"))
    with pytest.raises(InputError, match="INPUT .*in.vcf, which is gone. Give its new path"):
        resume(run)
    assert len(resume(run, moved, draws=6)) == 6
    moved.write_text(moved.read_text().replace("0|1", "1|0", 1))
    with pytest.raises(InputError, match="the genotypes differ"):
        resume(run, draws=8)


def test_a_changed_mask_is_refused(vcf, run, tmp_path):
    mask = tmp_path / "mask.bed"
    mask.write_text("1 10000 10001\n")
    short_run(vcf, run, exclude=mask)
    mask.write_text("1 10000 10002\n")
    with pytest.raises(InputError, match="the callable bases differ"):
        resume(run)


def test_input_from_memory_must_be_passed_again(run):
    trees = simulate(6, 3e4)
    short_run(trees, run)
    with pytest.raises(InputError, match="Pass it again"):
        resume(run)
    assert len(resume(run, trees, draws=6)) == 6


def test_a_used_folder_is_left_alone(vcf, run, finished, tmp_path):
    before = contents(tmp_path)
    with pytest.raises(InputError, match="continue it with --resume"):
        short_run(vcf, run)
    with pytest.raises(InputError, match="not empty"):
        short_run(vcf, tmp_path, resume=True)
    with pytest.raises(InputError, match="holds no run"):
        resume(tmp_path / "absent")
    for unwritable in (vcf, vcf / "run", tmp_path / ("x" * 300)):
        with pytest.raises(InputError, match="Cannot write"):
            short_run(vcf, unwritable)
    assert contents(tmp_path) == before


def test_two_writers_cannot_share_a_run(run, finished):
    with RunFolder(run, resume=True) as writer:
        writer.reopen()
        with pytest.raises(InputError, match="Another process is writing"):
            resume(run, draws=6)
        assert len(argsample.load(run)) == 4
    assert len(resume(run, draws=6)) == 6


def test_a_writer_stays_out_of_a_run_that_took_its_place(vcf, run, monkeypatch):
    run_round, replacement = driver.run_round, {}

    def replace_the_run(*arguments):
        monkeypatch.setattr(driver, "run_round", run_round)
        shutil.rmtree(run)
        short_run(vcf, run, seed=2)
        (run / ".partial").mkdir()  # as while that run is going on
        replacement.update(contents(run))
        return run_round(*arguments)

    monkeypatch.setattr(driver, "run_round", replace_the_run)
    with pytest.raises(InputError, match="while this run was writing it"):
        short_run(vcf, run)
    assert contents(run) == replacement


@pytest.mark.parametrize("lost", ["checkpoint.npz", "draws/contig-1/chain1-round0000005.trees"])
def test_a_run_that_has_lost_a_file_is_not_resumed(run, finished, lost):
    (run / lost).unlink()
    before = contents(run)
    with pytest.raises(InputError, match=f"damaged: .*{lost} is missing"):
        resume(run, draws=8)
    assert contents(run) == before


def test_copies_of_draws_are_left_alone(run, finished):
    copies = shutil.copytree(run / "draws" / "contig-1", run / "draws" / "copies")
    before = contents(copies)
    resume(run, draws=6)
    assert contents(copies) == before != {}


def test_a_draw_that_a_later_run_dropped_is_not_called_damage(vcf, run):
    earlier = short_run(vcf, run, thin=None, time_limit=1e-3, burn_in=0, region="1:1-5000")
    resume(run)
    with pytest.raises(InputError, match="open it again"):
        earlier[0]


@pytest.mark.parametrize("call", [1, 3, 6])
def test_a_full_disk_keeps_the_last_checkpoint(vcf, run, finished, monkeypatch, call):
    fail_at(monkeypatch, os, "fsync", call, OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(InputError, match="No space left on device. Its last checkpoint is intact"):
        resume(run, draws=8, threads=2)
    assert_same_draws(argsample.load(run), short_run(vcf))
    assert_same_draws(resume(run, draws=8), short_run(vcf, draws=8))


def test_a_later_format_is_refused(run, finished):
    (run / "run.json").write_text(json.dumps({"format": 2, "version": "9"}))
    with pytest.raises(InputError, match="format 2, from argsample 9"):
        argsample.load(run)


def test_unphased_input_with_a_learned_model_resumes(tmp_path, run):
    vcf = write_vcf(tmp_path / "in.vcf", contigs=("1", "X"), separator="/")
    learned = {"population_size": None, "recombination_rate": None}
    short_run(vcf, run, **learned)
    assert_same_draws(resume(run, draws=8), short_run(vcf, draws=8, **learned))
