"""Coalescence rates from how long pairs of lineages stay apart. `bounds` are of epochs, in generations."""

from __future__ import annotations

import numpy as np
import tskit

from argsample.analysis.haplotypes import Groups
from argsample.analysis.over_draws import ratio
from argsample.analysis.stretches import Stretch, callable_bases
from argsample.data import Steps

_ROUNDING = 1e-12  # a share of all pairs below which none is left


def tally_pairs(
    ts: tskit.TreeSequence, stretch: Stretch, groups: Groups, pairs: list[tuple[str, str]], bounds: np.ndarray
) -> np.ndarray:
    """[pairs of groups, 4, epochs], in pairs of haplotypes x callable bases, so that contigs add up.

    The four are the pairs that coalesce, the sum of their delays since the epoch's start, the pairs that
    come into being, and the sum of their delays.
    """
    is_callable = callable_bases(stretch.result).over(stretch.left, stretch.right)
    if not is_callable.total:
        return np.zeros((len(pairs), 4, len(bounds) - 1))
    ts = _squeezed(ts, is_callable)
    epochs = np.searchsorted(bounds, ts.nodes_time, side="right") - 1
    delays = ts.nodes_time - bounds[epochs]
    tallies = []
    for first, second in pairs:
        sets = [groups[label] for label in dict.fromkeys([first, second])]
        joins = ts.pair_coalescence_counts(sets, span_normalise=False)
        starts = _starts_by_node(ts, sets) * is_callable.total
        by_node = (joins, joins * delays, starts, starts * delays)
        tallies.append([np.bincount(epochs, weights, len(bounds) - 1) for weights in by_node])
    return np.array(tallies)


def rates_from_tally(tally: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """[draws, epochs] from two groups' tallies, [draws, 4, epochs]. NaN in an epoch that no pair reaches.

    As in tskit, the rate is log(pairs at the epoch's start / pairs at its end) / its length. Where no pair
    is left at the end, or ancient samples enter midway, it is coalescences / time spent in the epoch.
    """
    joins, join_delays, starts, start_delays = tally.swapaxes(0, 1)
    left_at_end = np.cumsum(starts - joins, axis=1)
    left_at_end[left_at_end < _ROUNDING * starts.sum(axis=1, keepdims=True)] = 0
    lengths = np.append(np.diff(bounds[:-1]), 0)  # no pair outlasts the endless last epoch
    exposure = left_at_end * lengths + join_delays - start_delays
    by_survival = ratio(np.log1p(ratio(joins, left_at_end)), lengths)
    return np.where((left_at_end > 0) & (start_delays == 0), by_survival, ratio(joins, exposure))


def _squeezed(ts: tskit.TreeSequence, kept: Steps) -> tskit.TreeSequence:
    """With the bases cut out at which `kept` is 0, and those beyond it. Nodes keep their ids.

    Trees in a gap are drawn from the prior, in which all populations are one.
    """
    ends = np.clip([ts.edges_left, ts.edges_right], kept.edges[0], kept.edges[-1])
    left, right = kept.cumulative(ends)
    lasts = left < right
    tables = tskit.TableCollection(right.max())
    tables.nodes.set_columns(flags=ts.nodes_flags, time=ts.nodes_time)
    tables.edges.set_columns(left[lasts], right[lasts], ts.edges_parent[lasts], ts.edges_child[lasts])
    new_ids = np.cumsum(lasts, dtype=np.int32) - 1  # the edges keep their order, so no index needs sorting
    orders = ts.indexes_edge_insertion_order, ts.indexes_edge_removal_order
    tables.indexes = tskit.TableCollectionIndexes(*(new_ids[order[lasts[order]]] for order in orders))
    return tables.tree_sequence()


def _starts_by_node(ts: tskit.TreeSequence, sets: list[np.ndarray]) -> np.ndarray:
    """A pair can coalesce from the time of its older sample. How many pairs each node is that sample of."""
    nodes = np.concatenate(sets)
    order = np.argsort(ts.nodes_time[nodes], kind="stable")
    in_first = order < len(sets[0])
    starts = np.zeros(ts.num_nodes)
    if len(sets) == 1:
        starts[nodes[order]] = np.arange(len(nodes))
    else:
        starts[nodes[order]] = np.where(in_first, np.cumsum(~in_first), np.cumsum(in_first))
    return starts
