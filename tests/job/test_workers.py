"""One seed gives the same draws wherever the blocks run."""

import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest
from distributed import Client, LocalCluster

import argsample
from argsample.job import driver
from argsample.mcmc import remote, rounds
from tests.job.builders import assert_same_draws, short_run, write_vcf

LEARNED = {"population_size": None, "recombination_rate": None}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    """Only the process that cuts the blocks reads these."""
    monkeypatch.setattr(rounds, "block_events", lambda model: 10)
    monkeypatch.setattr(remote, "TILE_CALLS", 100)


@pytest.fixture
def vcf(tmp_path):
    return write_vcf(tmp_path / "in.vcf", contigs=("1", "2"), length=2e5, separator="/")


@pytest.fixture
def alone(vcf):
    return short_run(vcf, **LEARNED)


@pytest.fixture
def tiles_sent(monkeypatch):
    sent, evidence = [], remote.Tile.evidence
    monkeypatch.setattr(remote.Tile, "evidence", lambda tile: sent.append(tile) or evidence(tile))
    return sent


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def before_round(monkeypatch, number, action):
    def run_round(states, now, workers):
        if now == number:
            action()
        return rounds.run_round(states, now, workers)

    monkeypatch.setattr(driver, "run_round", run_round)


def test_the_input_has_several_blocks_and_unknown_phase(vcf):
    model = argsample.start_chain(vcf, mutation_rate=1.25e-8, region="1", seed=1).model
    assert len(rounds.choose_cuts(model, 0.5)) > 2 and model.evidence.sites.phasing is not None


def test_two_threads(vcf, run, alone):
    assert_same_draws(short_run(vcf, run, threads=2, **LEARNED), alone)


def test_a_dask_cluster_gets_each_tile_once(vcf, alone, client, tiles_sent):
    assert_same_draws(short_run(vcf, scheduler=client.scheduler.address, **LEARNED), alone)
    assert len(tiles_sent) == len(set(tiles_sent)) > 2
    covered = sum(tile.end - tile.start for tile in tiles_sent)
    assert covered < 3 * sum(result.end - result.start for result in alone.results)


def test_an_executor_of_other_processes(vcf, alone, client):
    assert_same_draws(short_run(vcf, executor=client.get_executor(pure=False), **LEARNED), alone)


def test_a_killed_dask_worker_changes_nothing(vcf, alone, client, monkeypatch):
    holder = []

    def kill():
        holder.append(max(client.has_what().items(), key=lambda item: len(item[1]))[0])
        os.kill(client.run(os.getpid)[holder[0]], signal.SIGKILL)

    before_round(monkeypatch, 3, kill)
    assert_same_draws(short_run(vcf, executor=client, **LEARNED), alone)
    assert holder[0] not in client.nthreads()


def test_a_worker_that_has_a_tile_is_not_sent_it_in_later_rounds(vcf, tiles_sent, monkeypatch):
    before_round(monkeypatch, 1, tiles_sent.clear)
    monkeypatch.setattr(remote, "TILE_CALLS", 10**6)
    with ThreadPoolExecutor(1) as executor:
        assert len(short_run(vcf, executor=executor, region="1")) == 4
    assert not tiles_sent


def test_forgotten_tiles_are_sent_again(vcf, alone, monkeypatch):
    monkeypatch.setattr(remote, "KEPT_CALLS", 0)
    with ThreadPoolExecutor(2) as executor:
        assert_same_draws(short_run(vcf, executor=executor, **LEARNED), alone)


def test_a_broken_executor_leaves_a_checkpoint(vcf, run, alone, monkeypatch):
    with ProcessPoolExecutor(1, get_context("spawn")) as executor, monkeypatch.context() as patch:
        before_round(patch, 6, lambda: os.kill(executor.submit(os.getpid).result(), signal.SIGKILL))
        with pytest.raises(ConnectionError, match="The workers failed"):
            short_run(vcf, run, executor=executor, **LEARNED)
    assert argsample.load(run).results[0].trace.num_rounds == 5
    assert_same_draws(argsample.sample(output=run, resume=True), alone)


def test_a_malformed_scheduler_address_is_bad_input(vcf, run):
    with pytest.raises(argsample.InputError, match="No Dask scheduler answers"):
        short_run(vcf, run, scheduler="nonsense://127.0.0.1:0")
    assert not run.exists()
