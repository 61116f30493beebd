"""Piecewise-constant functions: rates and masks along the genome, population size through time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Steps:
    """Takes `values[i]` on [edges[i], edges[i + 1]). The first and last values continue outward."""

    edges: np.ndarray  # float64 [steps + 1], strictly increasing and finite
    values: np.ndarray  # float64 [steps]

    @classmethod
    def constant(cls, value: float, start: float = 0.0, end: float = 1.0) -> Steps:
        return cls(np.array([start, end], dtype=float), np.array([value], dtype=float))

    def index(self, x: ArrayLike) -> np.ndarray:
        """Of the step that holds x."""
        return np.searchsorted(self.edges[1:-1], x, side="right")

    def at(self, x: ArrayLike) -> np.ndarray:
        return self.values[self.index(x)]

    def cumulative(self, x: ArrayLike) -> np.ndarray:
        """The integral from edges[0] to x."""
        before = np.concatenate([[0.0], np.cumsum(self.values * np.diff(self.edges))])
        step = self.index(x)
        return before[step] + self.values[step] * (x - self.edges[step])

    def means(self, edges: ArrayLike) -> np.ndarray:
        """The mean value between each pair of neighbouring edges."""
        return np.diff(self.cumulative(edges)) / np.diff(edges)

    @property
    def total(self) -> float:
        return float(np.sum(self.values * np.diff(self.edges)))

    @property
    def mean(self) -> float:
        return self.total / float(self.edges[-1] - self.edges[0])

    def over(self, start: float, end: float) -> Steps:
        """The same function, cut or extended to [start, end)."""
        inner = self.edges[1:-1]
        edges = np.concatenate([[start], inner[(start < inner) & (inner < end)], [end]]).astype(float)
        return Steps(edges, self.at(edges[:-1]))

    def __mul__(self, other: Steps | float) -> Steps:
        """The product, over this function's own span."""
        if not isinstance(other, Steps):
            return Steps(self.edges, self.values * other)
        edges = merged_edges(self.edges, other.over(self.edges[0], self.edges[-1]).edges)
        return Steps(edges, self.at(edges[:-1]) * other.at(edges[:-1]))


def merged_edges(*edges: np.ndarray) -> np.ndarray:
    """As np.union1d, for any number of arrays and without its slow first call."""
    merged = np.sort(np.concatenate(edges))
    return merged[np.append(True, np.diff(merged) > 0)]
