# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""Statistics that need every local tree of a draw, and that tskit has no fast form of.

`groups` is int32 [samples]: each sample node's group, or -1 to prune it. `edges` bound windows, in which
the result is the mean over bases. Trees are binary and samples are the nodes 0..n-1.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int8_t

STATISTICS = ("tmrca", "half-tmrca", "rth", "branch-length", "diversity", "clade")


cdef struct Join:
    # A coalescence of chosen samples. Side 0 has tips[bounds[0]:bounds[1]], side 1 the next range.
    double time
    double side_times[2]  # of the topmost join, or the tip, on each side
    int bounds[3]
    int samples_below  # chosen or not


@cython.final
cdef class Walk:
    """Moves along a draw and lists the current tree's joins, children before parents."""

    cdef const double[::1] left, right, time
    cdef const int[::1] edge_parent, edge_child, insertions, removals, groups
    cdef int[::1] parent
    cdef int[:, ::1] children
    cdef Py_ssize_t inserted, removed
    cdef double tree_end
    cdef int[::1] tips  # the group of each chosen sample, in the tree's own order
    cdef char[::1] join_memory
    cdef Join *joins
    cdef int num_tips, num_joins, samples_seen

    def __init__(self, ts, groups):
        if len(groups) != ts.num_samples:
            raise ValueError("Every sample needs a group.")
        self.left, self.right, self.time = ts.edges_left, ts.edges_right, ts.nodes_time
        self.edge_parent, self.edge_child = ts.edges_parent, ts.edges_child
        self.insertions, self.removals = ts.indexes_edge_insertion_order, ts.indexes_edge_removal_order
        self.groups = groups
        self.parent = np.full(ts.num_nodes, -1, dtype=np.int32)
        self.children = np.full((ts.num_nodes, 2), -1, dtype=np.int32)
        self.tips = np.empty(ts.num_samples, dtype=np.int32)
        self.join_memory = np.empty(ts.num_samples * sizeof(Join), dtype=np.int8)
        self.joins = <Join *> &self.join_memory[0]

    cdef int seek(self, double position) except -1:
        """Forward only."""
        cdef Py_ssize_t count = self.left.shape[0]
        cdef int edge, parent, child
        while self.tree_end <= position:
            while self.removed < count and self.right[self.removals[self.removed]] == self.tree_end:
                edge = self.removals[self.removed]
                parent, child = self.edge_parent[edge], self.edge_child[edge]
                self.children[parent, <int> (self.children[parent, 0] != child)] = -1
                self.parent[child] = -1
                self.removed += 1
            while self.inserted < count and self.left[self.insertions[self.inserted]] == self.tree_end:
                edge = self.insertions[self.inserted]
                parent, child = self.edge_parent[edge], self.edge_child[edge]
                if self.children[parent, 0] >= 0 and self.children[parent, 1] >= 0:
                    raise ValueError(f"The tree at {self.tree_end} is not binary.")
                self.children[parent, <int> (self.children[parent, 0] >= 0)] = child
                self.parent[child] = parent
                self.inserted += 1
            self.tree_end = self.right[self.removals[self.removed]] if self.removed < count else INFINITY
            if self.inserted < count:
                self.tree_end = min(self.tree_end, self.left[self.insertions[self.inserted]])
        return 0

    cdef void list_below(self, int node) noexcept:
        self.num_tips = self.num_joins = self.samples_seen = 0
        self.visit(node)

    cdef int list_tree(self) except -1:
        cdef int root = 0
        while self.parent[root] >= 0:
            root = self.parent[root]
        self.list_below(root)
        if self.samples_seen < self.groups.shape[0]:
            raise ValueError(f"The tree that ends at {self.tree_end} does not join all samples.")
        return 0

    cdef double visit(self, int node) noexcept:
        """Returns the time of the topmost join or chosen tip below the node, if there is one."""
        cdef Join join
        cdef int side, seen_before = self.samples_seen
        if node < 0:
            return 0
        if node < self.groups.shape[0]:
            self.samples_seen += 1
            if self.groups[node] >= 0:
                self.tips[self.num_tips] = self.groups[node]
                self.num_tips += 1
            return self.time[node]
        join.bounds[0] = self.num_tips
        for side in range(2):
            join.side_times[side] = self.visit(self.children[node, side])
            join.bounds[side + 1] = self.num_tips
        for side in range(2):
            if join.bounds[side] == join.bounds[side + 1]:
                return join.side_times[1 - side]
        join.time = self.time[node]
        join.samples_below = self.samples_seen - seen_before
        self.joins[self.num_joins] = join
        self.num_joins += 1
        return join.time


cdef class Measure:
    """Some numbers of one tree."""

    cdef double[::1] values

    cdef void take(self, Walk walk) noexcept:
        pass

    cdef window_means(self, Walk walk, const double[::1] edges):
        cdef double[:, ::1] sums = np.zeros((edges.shape[0] - 1, self.values.shape[0]))
        cdef double position = edges[0], stop
        cdef Py_ssize_t window, column
        for window in range(sums.shape[0]):
            while position < edges[window + 1]:
                if position >= walk.tree_end:
                    walk.seek(position)
                    walk.list_tree()
                    self.take(walk)
                stop = min(walk.tree_end, edges[window + 1])
                for column in range(sums.shape[1]):
                    sums[window, column] += (stop - position) * self.values[column]
                position = stop
        return np.asarray(sums) / np.diff(edges)[:, None]


cdef class Shape(Measure):
    """The STATISTICS, in their order."""

    cdef void take(self, Walk walk) noexcept:
        cdef int index, side, below, tips = walk.num_tips
        cdef double branch, length = 0, paths = 0, half = INFINITY
        cdef Join *join = NULL
        for index in range(walk.num_joins):
            join = &walk.joins[index]
            if 2 * (join.bounds[2] - join.bounds[0]) >= tips:
                half = min(half, join.time)
            for side in range(2):
                below = join.bounds[side + 1] - join.bounds[side]
                branch = join.time - join.side_times[side]
                length += branch
                paths += branch * below * (tips - below)
        if tips == 2:  # one tip is half of them
            half = min(join.side_times[0], join.side_times[1])
        self.values[0] = join.time  # the last join is the root
        self.values[1] = half
        self.values[2] = half / join.time
        self.values[3] = length
        self.values[4] = 2 * paths / tips / (tips - 1)
        self.values[5] = join.samples_below == tips


cdef class PairTimes(Measure):
    cdef const int[:, ::1] columns
    cdef bint minimum
    cdef int[:, ::1] counts  # [side, group]: tips below the current join; zero between joins
    cdef int[:, ::1] present  # [side, ...]: the groups whose count is not zero

    cdef int count_side(self, Walk walk, Join *join, int side) noexcept:
        cdef int tip, group, found = 0
        if self.columns.shape[0] == 1:  # one group, as by default: its tips need no counting
            self.counts[side, 0] = join.bounds[side + 1] - join.bounds[side]
            return 1
        for tip in range(join.bounds[side], join.bounds[side + 1]):
            group = walk.tips[tip]
            self.present[side, found] = group
            found += self.counts[side, group] == 0
            self.counts[side, group] += 1
        return found

    cdef void take(self, Walk walk) noexcept:
        cdef int index, i, j, first, second, column, num_first, num_second
        cdef double weight
        cdef Join *join
        self.values[:] = INFINITY if self.minimum else 0
        for index in range(walk.num_joins):
            join = &walk.joins[index]
            num_first, num_second = self.count_side(walk, join, 0), self.count_side(walk, join, 1)
            for i in range(num_first):
                first = self.present[0, i]
                weight = join.time * self.counts[0, first]
                self.counts[0, first] = 0
                for j in range(num_second):
                    second = self.present[1, j]
                    column = self.columns[first, second]
                    if column < 0:
                        continue
                    if self.minimum:
                        self.values[column] = min(self.values[column], join.time)
                    else:
                        self.values[column] += weight * self.counts[1, second]
            for j in range(num_second):
                self.counts[1, self.present[1, j]] = 0


def tree_statistics(ts, groups, edges):
    """[windows, STATISTICS] of the trees pruned to the samples that have a group."""
    if np.count_nonzero(groups >= 0) < 2:
        raise ValueError("A tree needs two tips.")
    cdef Shape shape = Shape()
    shape.values = np.empty(len(STATISTICS))
    return shape.window_means(Walk(ts, groups), edges)


def pair_statistics(ts, groups, edges, columns, minimum):
    """[windows, columns]: the sum, or the minimum, of the coalescence times of pairs of samples.

    A pair from groups a and b counts toward column columns[a, b] (symmetric, int32), unless that is -1.
    """
    if columns.shape != (groups.max() + 1,) * 2:
        raise ValueError("Every two groups need a column.")
    cdef PairTimes times = PairTimes()
    times.values = np.empty(columns.max() + 1)
    times.columns, times.minimum = columns, minimum
    times.counts, times.present = np.zeros((2, 2, len(columns) + 1), dtype=np.int32)
    return times.window_means(Walk(ts, groups), edges)


def tips_below_mutations(ts, groups, mutations):
    """How many samples with a group descend from each of the mutations, whose ids ascend."""
    cdef Walk walk = Walk(ts, groups)
    cdef const double[::1] positions = ts.sites_position[ts.mutations_site[mutations]]
    cdef const int[::1] nodes = ts.mutations_node[mutations]
    cdef int[::1] tips = np.empty(len(mutations), dtype=np.int32)
    cdef Py_ssize_t index
    for index in range(tips.shape[0]):
        walk.seek(positions[index])
        walk.list_below(nodes[index])
        tips[index] = walk.num_tips
    return np.asarray(tips)


def inherit_alleles(ts, mutations, const Py_ssize_t[::1] rows, const Py_ssize_t[::1] alleles, int8_t[:, ::1] calls):
    """Gives each mutation's allele to the samples below it, in its row of `calls`. The mutations' ids ascend."""
    cdef Walk walk = Walk(ts, np.arange(ts.num_samples, dtype=np.int32))
    cdef const double[::1] positions = ts.sites_position[ts.mutations_site[mutations]]
    cdef const int[::1] nodes = ts.mutations_node[mutations]
    cdef Py_ssize_t index, tip
    for index in range(nodes.shape[0]):
        walk.seek(positions[index])
        walk.list_below(nodes[index])
        for tip in range(walk.num_tips):
            calls[rows[index], walk.tips[tip]] = alleles[index]
