"""Scoring pair times alone, at any positions and pairs."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import tskit

from argsample.validation.local_trees import LocalTrees
from argsample.validation.quantities import POSITIONS, Probes
from argsample.validation.scores import Score, score


def pair_times(draws: Iterable[tskit.TreeSequence], probes: Probes) -> np.ndarray:
    """[draws, positions, pairs]"""
    each = [LocalTrees.of(ts, probes.positions).pair_times(probes.pairs) for ts in draws]
    return np.array(each, dtype=np.float32)


def score_pairs(
    truth: tskit.TreeSequence, draws: Iterable[tskit.TreeSequence], probes: Probes | None = None
) -> Score:
    """By default at the yardstick's probes."""
    probes = probes or Probes.of(truth)
    return score(pair_times([truth], probes)[0], pair_times(draws, probes))


def within(probes: Probes, spans: np.ndarray) -> Probes:
    """Fresh positions, all inside the spans."""
    ends = np.cumsum(spans[:, 1] - spans[:, 0])
    along = (np.arange(POSITIONS) + 0.5) / POSITIONS * ends[-1]
    return replace(probes, positions=along + (spans[:, 1] - ends)[ends.searchsorted(along, "right")])
