"""R-hat, effective sample size and Monte Carlo error of many traces at once.

The estimators are those of Vehtari et al. (2021), arXiv:1903.08008, and equal arviz-stats'. They are
written out because the sampler needs them in less time than that library takes to import.

Every function takes [traces, chains, rounds]. A trace that is constant, not finite or too short
gives NaN, where arviz-stats would give a constant one its full sample size.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from statistics import NormalDist

import numpy as np

FEWEST_ROUNDS = 4
BATCH_VALUES = 1 << 17  # the estimators hold about twenty copies of a batch


def rhat_and_ess(traces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rank-normalised split R-hat (NaN for one chain) and bulk effective sample size."""
    rhat, ess = np.full((2, len(traces)), np.nan)
    for usable in _usable_batches(traces):
        halves = _split(traces[usable])
        scores, medians = _normal_scores(halves)
        ess[usable] = _effective_size(scores)
        if traces.shape[1] > 1:
            folded, _ = _normal_scores(np.abs(halves - medians[:, None, None]))
            rhat[usable] = np.fmax(_scale_reduction(scores), _scale_reduction(folded))
    return rhat, ess


def monte_carlo_error(traces: np.ndarray) -> np.ndarray:
    """The standard error of each trace's mean."""
    error = np.full(len(traces), np.nan)
    for usable in _usable_batches(traces):
        kept = traces[usable]
        error[usable] = kept.std(axis=(1, 2), ddof=1) / np.sqrt(_effective_size(_split(kept)))
    return error


def autocorrelation(traces: np.ndarray) -> np.ndarray:
    """Within chains, at each lag from 0: [traces, rounds]."""
    covariance = _autocovariance(traces)
    with np.errstate(invalid="ignore"):
        return covariance / covariance[:, :1]


def _usable_batches(traces: np.ndarray) -> Iterator[np.ndarray]:
    """The indices of the traces that can be judged, a few at a time."""
    if traces.shape[2] < FEWEST_ROUNDS:
        return
    size = max(BATCH_VALUES // (traces.shape[1] * traces.shape[2]), 1)
    for first in range(0, len(traces), size):
        batch = traces[first : first + size]
        halves = _split(batch)
        usable = (halves != halves[:, :, :1]).any(axis=(1, 2)) & np.isfinite(batch).all(axis=(1, 2))
        if usable.any():
            yield first + np.flatnonzero(usable)


def _split(traces: np.ndarray) -> np.ndarray:
    """Each half of a chain becomes a chain, so that drift shows as disagreement."""
    half = traces.shape[2] // 2
    return np.concatenate([traces[:, :, :half], traces[:, :, -half:]], axis=1, dtype=float)


@lru_cache(maxsize=4)
def _score_of_half_rank(size: int) -> np.ndarray:
    """Blom's normal scores of the ranks 1, 1.5, 2, ... size."""
    shares = (np.arange(2, 2 * size + 1) / 2 - 3 / 8) / (size + 1 / 4)
    return np.array(list(map(NormalDist().inv_cdf, shares.tolist())))


def _normal_scores(traces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Values replaced by the scores of their ranks (ties share their mean rank), and each trace's median."""
    pooled = traces.reshape(len(traces), -1)
    size = pooled.shape[1]
    order = (np.argsort(pooled, axis=1) + size * np.arange(len(pooled))[:, None]).ravel()
    ordered = pooled.ravel()[order]
    is_new = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    is_new[::size] = True
    firsts = np.flatnonzero(is_new)
    ties = np.diff(firsts, append=len(ordered))
    scores = np.empty(len(ordered))
    scores[order] = np.repeat(_score_of_half_rank(size)[2 * (firsts % size) + ties - 1], ties)
    medians = (ordered[(size - 1) // 2 :: size] + ordered[size // 2 :: size]) / 2
    return scores.reshape(traces.shape), medians


def _scale_reduction(traces: np.ndarray) -> np.ndarray:
    rounds = traces.shape[2]
    between = traces.mean(axis=2).var(axis=1, ddof=1)
    within = traces.var(axis=2, ddof=1).mean(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.sqrt(between / within + (rounds - 1) / rounds)


def _autocovariance(traces: np.ndarray) -> np.ndarray:
    """The mean over chains: [traces, lags]."""
    rounds = traces.shape[2]
    padded = 1 << (2 * rounds - 1).bit_length()
    spectrum = np.fft.rfft(traces - traces.mean(axis=2, keepdims=True), padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    return np.fft.irfft(power, padded)[:, :rounds] / rounds


def _effective_size(traces: np.ndarray) -> np.ndarray:
    """By Geyer's initial monotone sequence: lags are summed in pairs until a pair is not positive."""
    count, chains, rounds = traces.shape
    covariance = _autocovariance(traces)
    within = covariance[:, :1] * rounds / (rounds - 1)
    overall = covariance[:, :1] + traces.mean(axis=2).var(axis=1, ddof=1, keepdims=True)
    correlation = 1 - (within - covariance) / overall
    correlation[:, 0] = 1

    num_pairs = max((rounds - 1) // 2, 1)
    even = correlation[:, 0 : 2 * num_pairs : 2]
    pairs = even + correlation[:, 1 : 2 * num_pairs : 2]
    summed = np.logical_and.accumulate(pairs > 0, axis=1)
    summed[:, -1] = False
    stop = np.arange(count), summed.sum(axis=1)
    last_lag = np.where((even[stop] > 0) | (pairs[stop] >= 0), even[stop], 0)
    time = 2 * np.sum(np.minimum.accumulate(pairs, axis=1), axis=1, where=summed) - 1 + last_lag
    return chains * rounds / np.maximum(time, 1 / np.log10(chains * rounds))
