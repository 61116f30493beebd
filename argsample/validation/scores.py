"""The accuracy and the calibration of draws, against the truth."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from argsample.analysis.over_draws import quantile

# Generations added before taking logs, since a megabase cannot resolve less; and the same for a count.
TIME_OFFSET, COUNT_OFFSET = 100.0, 1.0
RANK_BINS = 20


@dataclass(frozen=True, eq=False)
class Score:
    """Means over `count` true values."""

    count: int
    log_crps: float  # continuous ranked probability score of the log: lowest when sharp and honest
    log_mse: float  # squared error of the posterior mean of the log
    cover50: float  # share inside the central 50% interval
    cover90: float
    true_mean: float
    sampled_mean: float
    ranks: np.ndarray  # [RANK_BINS]: the share of true values by their rank among the draws

    @property
    def bias(self) -> float:
        """Of the mean, as a share of the true mean."""
        return self.sampled_mean / self.true_mean - 1 if self.true_mean else np.nan

    @classmethod
    def pooled(cls, scores: Sequence[Score]) -> Score:
        counts = [score.count for score in scores]
        means: Iterable[Any] = (
            np.average([getattr(s, field.name) for s in scores], 0, counts) for field in fields(cls)[1:]
        )
        return cls(sum(counts), *means)


def score(truth: np.ndarray, sampled: np.ndarray, *, counts: bool = False) -> Score:
    """`sampled` is [draws, *truth.shape]. Times are in generations.

    With `counts`, values are whole numbers, and their ties are broken at random for ranks and coverage:
    otherwise an interval holds the truth more often than it says.
    """
    rng, offset = np.random.default_rng(0), COUNT_OFFSET if counts else TIME_OFFSET
    draws = len(sampled)
    # Single precision and a contiguous last axis make the sort several times faster.
    logs = np.ascontiguousarray(sampled.reshape(draws, -1).T, dtype=np.float32) + np.float32(offset)
    np.log(logs, out=logs).sort(axis=1)
    true_logs = np.log(truth.reshape(-1, 1).astype(np.float32) + np.float32(offset))
    weights = ((2 * np.arange(draws) - draws + 1) / draws**2).astype(np.float32)
    crps = np.abs(logs - true_logs).mean(dtype=float) - (logs @ weights).mean(dtype=float)
    below, tied = (logs < true_logs).sum(axis=1), (logs == true_logs).sum(axis=1)
    quantiles = (below + rng.random(len(logs)) * (tied + 1)) / (draws + 1)

    def coverage(share: float) -> float:
        if counts:
            return float(np.mean(np.abs(quantiles - 0.5) <= share / 2))
        low, high = (quantile(logs.T, np.array([draws]), (1 + side * share) / 2) for side in (-1, 1))
        return float(np.mean((low <= true_logs[:, 0]) & (true_logs[:, 0] <= high)))

    return Score(
        count=len(logs),
        log_crps=float(crps),
        log_mse=float(np.mean((logs.mean(axis=1) - true_logs[:, 0]) ** 2, dtype=float)),
        cover50=coverage(0.5),
        cover90=coverage(0.9),
        true_mean=float(truth.mean(dtype=float)),
        sampled_mean=float(sampled.mean(dtype=float)),
        ranks=np.histogram(quantiles, RANK_BINS, (0, 1))[0] / len(logs),
    )
