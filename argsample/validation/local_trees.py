"""The trees at some positions, in a form from which numpy reads every pair's ancestor at once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import tskit


@dataclass(frozen=True, eq=False)
class LocalTrees:
    """Each tree as it is drawn. The ancestor of two tips is the oldest of the joins that lie between them."""

    tips: np.ndarray  # int [positions, haplotypes], from left to right
    joins: np.ndarray  # [positions, haplotypes - 1]: the age of the ancestor of each tip and the next

    @classmethod
    def of(cls, ts: tskit.TreeSequence, positions: np.ndarray) -> LocalTrees:
        """The samples are nodes 0 to n - 1 and are tips, and each of these trees has one root."""
        tree, orders, parents = tskit.Tree(ts), [], []
        parent = tree.parent_array  # a view, which follows the tree
        for position in positions.tolist():
            tree.seek(position)
            orders.append(tree.preorder())
            parents.append(parent[orders[-1]])
        nodes = np.concatenate(orders)
        is_tip = nodes < ts.num_samples
        # In preorder, the node after a tip is a child of the ancestor of that tip and the next.
        ancestors = np.roll(np.concatenate(parents), -1)[is_tip].reshape(len(positions), -1)[:, :-1]
        if (ancestors == tskit.NULL).any():
            raise ValueError("A tree has several roots.")
        return cls(nodes[is_tip].reshape(len(positions), -1), ts.nodes_time[ancestors])

    @property
    def root_times(self) -> np.ndarray:
        return self.joins.max(axis=1)

    def lengths(self, sample_ages: np.ndarray) -> np.ndarray:
        """A node with k children is k - 1 joins, and all but the root have a branch above them."""
        return self.joins.sum(axis=1) + self.root_times - sample_ages.sum()

    def pair_times(self, pairs: np.ndarray) -> np.ndarray:
        """[positions, pairs]"""
        return self._maxima[self._covering_runs(pairs)].max(axis=0)

    def pair_times_and_clades(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The second is the number of tips below each pair's ancestor, which depends on topology alone."""
        runs = self._covering_runs(pairs)
        return self._maxima[runs].max(axis=0), _run_maxima(self._clade_sizes())[runs].max(axis=0)

    @cached_property
    def _maxima(self) -> np.ndarray:
        return _run_maxima(self.joins)

    def _covering_runs(self, pairs: np.ndarray) -> np.ndarray:
        """[2, positions, pairs]: two overlapping runs of `_run_maxima` that span the joins between a pair."""
        places = np.argsort(self.tips, axis=1).astype(np.int32)
        first, second = places[:, pairs[:, 0]], places[:, pairs[:, 1]]
        apart = np.abs(first - second)
        powers = np.frexp(np.arange(self.tips.shape[1]))[1] - 1
        left = np.minimum(first, second) + self._row_starts + (powers * self.joins.size)[apart]
        return np.stack([left, left + (np.arange(len(powers)) - (1 << powers.clip(0)))[apart]])

    @property
    def _row_starts(self) -> np.ndarray:
        return np.arange(0, self.joins.size, self.joins.shape[1])[:, None]

    def _clade_sizes(self) -> np.ndarray:
        """Of each join: it reaches to the nearest older join on either side."""
        width = self.joins.shape[1]
        left = right = np.broadcast_to(np.arange(width), self.joins.shape)
        for power in reversed(range(width.bit_length())):
            step, starts = 1 << power, power * self.joins.size + self._row_starts
            fits = self._maxima[starts + np.maximum(left - step, 0)] <= self.joins
            left = left - step * (fits & (left >= step))
            fits = self._maxima[starts + np.minimum(right, width - 1)] <= self.joins
            right = right + step * (fits & (right + step <= width))
        return right - left + 1


def _run_maxima(values: np.ndarray) -> np.ndarray:
    """[powers, rows, columns], flattened: the largest of the 2 ** power values from each column on."""
    table = np.tile(values, (values.shape[1].bit_length(), 1, 1))
    for power in range(1, len(table)):
        half, shorter = 1 << (power - 1), table[power - 1]
        table[power, :, :-half] = np.maximum(shorter[:, :-half], shorter[:, half:])
    return table.ravel()
