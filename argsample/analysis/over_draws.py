"""Choosing draws, and reducing a quantity over them in bounded memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import tskit

from argsample.errors import InputError
from argsample.runs.posterior import ContigResult

DEFAULT_INTERVAL = 0.9
VALUES_IN_MEMORY = 20_000_000  # 160 MB


def draw_indexes(result: ContigResult, draws: Sequence[int] | None) -> list[int]:
    """Counted from 0, or from the end if negative. None means all."""
    count = len(result)
    if draws is None:
        return list(range(count))
    for index in draws:
        if not -count <= index < count:
            raise InputError(f"There is no draw {index}. Choose from 0 to {count - 1}.")
    return list(dict.fromkeys(index % count for index in draws))


def batches(num_rows: int, values_per_row: int) -> Iterator[slice]:
    """Runs of rows whose values fit in memory. Each costs one more reading of the draws."""
    size = max(VALUES_IN_MEMORY // values_per_row, 1)
    return (slice(first, min(first + size, num_rows)) for first in range(0, num_rows, size))


def gather(result: ContigResult, compute: Callable[[tskit.TreeSequence], np.ndarray]) -> np.ndarray:
    """[draws, ...], with one draw in memory at a time."""
    each = map(compute, result)
    first = next(each)
    values = np.empty((len(result), *first.shape))
    values[0] = first
    for index, value in enumerate(each, 1):
        values[index] = value
    return values


def check_interval(interval: float) -> None:
    if not 0 < interval < 1:
        raise InputError(f"The interval is {interval}. Give a probability between 0 and 1, such as 0.9.")


def describe(values: np.ndarray, interval: float) -> dict[str, np.ndarray]:
    """Mean, median and central interval over the first axis, which is sorted in place. NaN is left out."""
    check_interval(interval)
    values.sort(axis=0)
    known = ~np.isnan(values)
    counts = known.sum(axis=0)
    return {
        "mean": ratio(values.sum(axis=0, where=known), counts),
        "median": quantile(values, counts, 0.5),
        "lower": quantile(values, counts, (1 - interval) / 2),
        "upper": quantile(values, counts, (1 + interval) / 2),
    }


def quantile(ordered: np.ndarray, counts: np.ndarray, share: float) -> np.ndarray:
    """Of the first `counts` values along the first axis, which is sorted.

    The k-th of m draws lies at k / (m + 1). With numpy's default rule, a 90% interval from 100 draws would
    hold a further draw only 88% of the time.
    """
    rank = np.clip(share * (counts + 1), 1, np.maximum(counts, 1)) - 1
    below, above = np.take_along_axis(ordered, np.stack([np.floor(rank), np.ceil(rank)]).astype(int), 0)
    return below + (above - below) * (rank % 1)


def ratio(numerator: np.ndarray | float, denominator: np.ndarray) -> np.ndarray:
    """Division in which 0 / 0 is NaN and x / 0 is infinite, without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return numerator / denominator
