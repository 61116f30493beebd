"""The schedulers, on made-up traces and a made-up clock."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace as Fake

import numpy as np
import pytest

from argsample.job import deadline, rate_sums, schedule
from argsample.job.schedule import ByTraces, OutOfTime, Wishes
from argsample.runs.trace import SERIES, Trace

CAP = 1200


def autoregression(memory, chains=2, rounds=2 * CAP):
    """[chains, rounds, 6]"""
    values = np.random.default_rng(1).normal(size=(chains, rounds, 6))
    for i in range(1, rounds):
        values[:, i] = memory * values[:, i - 1] + np.sqrt(1 - memory**2) * values[:, i]
    return values


def traces(values, rounds, burn_in):
    values = values[:, :rounds]
    series, local = dict(zip(SERIES, np.moveaxis(values, 2, 0), strict=False)), values[:, :, 4:]
    return [Trace(series, np.arange(2.0), local, local, local, local, burn_in, 1)]


def follow(scheduler, wishes, values=None):
    progress = schedule.begin(wishes)
    while not progress.finished:
        progress = replace(progress, rounds=progress.rounds + 1)
        progress = scheduler.decide(progress, partial(traces, values, progress.rounds))
        assert all(number > progress.burn_in for own in progress.draws for number in own)
    return progress


def by_traces(values, draws=20, burn_in=None, thin=None):
    wishes = Wishes(draws, len(values), burn_in, thin)
    return follow(ByTraces(wishes, lambda: CAP), wishes, values)


def test_slower_chains_get_more_thinning_and_stop_converged():
    fast, slow = (by_traces(autoregression(memory)) for memory in (0, 0.7))
    assert fast.thin < slow.thin and fast.rounds < slow.rounds < CAP
    assert schedule.assess(traces(autoregression(0.7), slow.rounds, slow.burn_in)[0]).converged


def test_burn_in_outlasts_a_drift():
    drift = 20 * np.exp(-np.arange(2 * CAP) / 25)[:, None]
    assert by_traces(autoregression(0.3) + drift).burn_in > 50


def test_draws_from_a_false_plateau_are_dropped():
    values = autoregression(0.3)
    values[:, :60] += 5
    progress = by_traces(values, draws=100)
    assert progress.burn_in >= 45 and progress.num_draws == 100


@pytest.mark.parametrize("draws", [1, 20])
@pytest.mark.parametrize("values", [autoregression(0.995), np.ones((2, 2 * CAP, 6))])
def test_chains_that_crawl_or_stand_still_stop_at_the_cap(values, draws):
    progress = by_traces(values, draws)
    assert (progress.rounds, progress.num_draws) == (CAP, draws)


def test_chains_in_different_modes_stop_once_each_has_mixed():
    assert 100 < by_traces(autoregression(0) + [[[0]], [[9]]]).rounds < CAP


@pytest.mark.parametrize(("burn_in", "thin"), [(None, None), (0, None), (None, 3), (7, 2)])
@pytest.mark.parametrize(("draws", "chains"), [(7, 2), (1, 3), (5, 1), (10, 4)])
def test_the_draws_are_shared_out_and_given_values_are_kept(draws, chains, burn_in, thin):
    progress = by_traces(autoregression(0.3, chains), draws, burn_in, thin)
    counts = [len(own) for own in progress.draws]
    assert sum(counts) == draws and max(counts) - min(counts) <= 1 and progress.rounds < CAP
    assert burn_in in (None, progress.burn_in) and thin in (None, progress.thin)


def by_clock(limit, wishes, round_seconds=lambda number: 0.01, draw_seconds=0.02):
    """Returns the progress, and the time at the end."""
    now = 0.0
    scheduler = deadline.ByClock(wishes, limit, draw_seconds, 1, 0, lambda: now)

    class Ticking:
        def decide(self, progress, traces):
            nonlocal now
            now += round_seconds(progress.rounds)
            progress = scheduler.decide(progress, traces)
            now += draw_seconds * (progress.draws[0][-1:] == (progress.rounds,))
            return progress

    return follow(Ticking(), wishes), now


@pytest.mark.parametrize("limit", [0.3, 1, 3, 30])
@pytest.mark.parametrize("slowing", [0, 1e-3, 2e-2])
@pytest.mark.parametrize(("draws", "burn_in", "thin"), [(100, None, None), (7, 0, None), (1, None, 2)])
def test_a_timed_schedule_ends_in_time_and_can_be_repeated(limit, slowing, draws, burn_in, thin):
    progress, end = by_clock(limit, Wishes(draws, 2, burn_in, thin), lambda n: 0.01 * (1 + slowing * n))
    assert end <= limit
    again = Wishes(progress.num_draws, 2, progress.burn_in, progress.thin)
    assert follow(ByTraces(again, lambda: CAP), again).draws == progress.draws


@pytest.mark.parametrize("burn_in", [None, 0, 200])
def test_a_timed_schedule_uses_its_time_and_gives_every_draw(burn_in):
    progress, end = by_clock(20, Wishes(100, 2, burn_in, None))
    assert end > 16 and progress.num_draws == 100
    assert burn_in is not None or 0 <= progress.burn_in / progress.rounds - deadline.LEAST_BURN_IN_SHARE < 0.1


def test_with_no_time_the_first_round_gives_the_draws():
    assert by_clock(0.001, Wishes(100, 2, None, None))[0].draws == ((1,), (1,))


def test_a_generous_limit_is_not_used_up(monkeypatch):
    monkeypatch.setattr(deadline, "MOST_ROUNDS", 500)
    assert by_clock(1e6, Wishes(10, 2, None, None))[0].rounds == 500


def test_a_burn_in_that_does_not_fit_is_an_error():
    with pytest.raises(OutOfTime, match="--burn-in"):
        by_clock(1, Wishes(10, 2, 1000, None))


def test_the_mean_rate_forgets_burn_in_and_keeps_most_draws():
    target = Fake(rates=True, model=Fake(recombination=Fake(values=np.zeros(1))))
    sums = rate_sums.empty(target)
    for number in range(10, 400):
        state = Fake(target=target, model=Fake(recombination=Fake(values=np.array([1 + (number <= 100)]))))
        sums = rate_sums.added(sums, number, [state])
    sums = rate_sums.after(sums, 100)
    assert rate_sums.mean(sums, target) == [1] and sums[:, 1].sum() >= 200


@pytest.mark.parametrize("seed", range(20))
def test_a_timed_schedule_uses_its_time_when_the_pace_varies(seed):
    rng = np.random.default_rng(seed)
    limit = rng.uniform(8, 16)
    progress, end = by_clock(limit, Wishes(100, 2, None, None), lambda n: rng.gamma(8, 0.01), 0.01)
    assert 0.8 * limit < end <= limit and progress.num_draws >= 90
