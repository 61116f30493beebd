"""The statistics of one tree, stated plainly with tskit, for the compiled ones to match."""

import itertools

import numpy as np


def tree_statistic(tree, name, nodes):
    if name == "clade":
        return set(tree.samples(tree.mrca(*nodes))) == set(nodes)
    pruned = tree.tree_sequence.simplify(nodes).at(tree.interval.left)
    root = pruned.time(pruned.root)
    half = min(pruned.time(u) for u in pruned.nodes() if pruned.num_samples(u) >= np.ceil(len(nodes) / 2))
    paths = [tree.distance_between(*pair) for pair in itertools.combinations(nodes, 2)]
    return {
        "tmrca": root,
        "half-tmrca": half,
        "rth": half / root,
        "branch-length": pruned.total_branch_length,
        "diversity": np.mean(paths),
    }[name]


def pair_time(tree, first, second, reduce):
    return reduce([tree.tmrca(a, b) for a in first for b in second if a != b])


def window_means(ts, edges, of_tree):
    sums = np.zeros(len(edges) - 1)
    for tree in ts.trees():
        overlaps = np.diff(np.clip(edges, *tree.interval))
        if overlaps.any():
            sums += overlaps * of_tree(tree)
    return sums / np.diff(edges)


def edges_of(table):
    """A track's windows in tskit's coordinates."""
    return np.union1d(table["start"], table["end"]) + 1


def assert_summarises(table, values, interval=0.9):
    """`values` is [draws, rows]."""
    shares = [0.5, (1 - interval) / 2, (1 + interval) / 2]
    expected = [np.mean(values, axis=0), *np.quantile(values, shares, axis=0, method="weibull")]
    found = [table[column] for column in ("mean", "median", "lower", "upper")]
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-15)
