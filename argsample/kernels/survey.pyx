"""One pass over an ARG for its sufficient statistics and for the local traces."""

from libc.math cimport INFINITY, log
from libc.stdint cimport uint64_t

from argsample.kernels.memory cimport Arena, address, release, take, to_array
from argsample.kernels.pruning cimport Limb, Pruner, allocate_pruner, draw_mutations, log_likelihood, prune
from argsample.kernels.random cimport uniform
from argsample.kernels.rows cimport NONE, Column, Edit
from argsample.kernels.setting cimport Event, Setting, Span, plant, read_setting, read_span, replay, seek
from argsample.kernels.tree cimport Tree, allocate_tree, attach, clear_tree, climb, sort_columns

import numpy as np

from argsample.model.statistics import Statistics


cdef class Survey:
    cdef Arena arena
    cdef Setting setting
    cdef Span span
    cdef Tree tree
    cdef Pruner pruner
    cdef uint64_t random
    cdef int entering[66]
    cdef int nodes[66]
    cdef int root_level
    cdef double length  # of the current tree, beneath its root
    cdef double reached  # the position up to which the integrals are done
    cdef Py_ssize_t piece
    cdef int* size
    # The fields of the result
    cdef double* law_counts
    cdef double* slab_counts
    cdef double* slab_exposures
    cdef double* piece_counts
    cdef double* piece_lengths
    cdef double* pair_times
    cdef double* root_times
    cdef double log_weights, log_sites

    def __dealloc__(self):
        release(&self.arena)

    cdef void count_path(self, int slab, int level, int weight) noexcept nogil:
        """Count the factors of one more lineage's rise, and add it to the tree's counts."""
        cdef Py_ssize_t width = self.setting.samples + 2, table = (self.setting.top_level + 1) * width
        cdef int k
        for k in range(slab, level + 1):
            self.law_counts[k * width + self.entering[k]] += 1
            if k < level:
                self.law_counts[table + k * width + self.nodes[k]] += 1
                self.nodes[k] += 1
            else:
                self.law_counts[2 * table + k * width + self.entering[k] - self.nodes[k] + 1] += 1
            self.entering[k] += 1
        self.log_weights += log(weight)

    cdef int weight(self, int c, int level) noexcept nogil:
        cdef int child = self.tree.column[c].child, weight = 1 + (c != self.tree.summit)
        while child != NONE:
            weight += self.tree.column[child].top == level
            child = self.tree.column[child].next
        return weight

    cdef void plant_first_tree(self) noexcept nogil:
        """Add the columns one by one, each after the column that it joins."""
        cdef int* order = self.pruner.order
        cdef int i, c, count
        plant(&self.tree, &self.setting, &self.span)
        count = sort_columns(&self.tree, order)
        clear_tree(&self.tree, self.setting.samples, self.setting.top_level)
        self.nodes[self.setting.top_level] = 1
        for i in range(count - 1, -1, -1):
            c = order[i]
            self.count_path(self.setting.bottom[c] + 1, self.span.level[c], self.weight(self.span.parent[c], self.span.level[c]))
            attach(&self.tree, c, self.span.parent[c], self.span.level[c])

    cdef void integrate(self, double position, double shortfall) noexcept nogil:
        """Add the current tree's exposure up to a position."""
        cdef const Setting* s = &self.setting
        cdef double end, length = -shortfall, recombination = 0, mutation = 0
        cdef int k, root_level = s.top_level
        cdef Py_ssize_t i, levels = s.top_level + 1
        while root_level > 0 and self.entering[root_level] < 2:
            root_level -= 1
        self.root_level = root_level
        for k in range(1, root_level + 1):
            length += self.entering[k] * (s.time[k] - s.time[k - 1])
        while self.reached < position:
            i = seek(s.edge, s.pieces, &self.piece, self.reached)
            end = min(position, s.edge[i + 1]) if i + 1 < s.pieces else position
            self.piece_lengths[i - self.span.first_piece] += length * (end - self.reached)
            recombination += s.recombination[i] * (end - self.reached)
            mutation += s.mutation[i] * (end - self.reached)
            self.reached = end
        for k in range(1, root_level + 1):
            self.slab_exposures[k] += self.entering[k] * recombination
            self.slab_exposures[levels + k] += self.entering[k] * mutation

    cdef void count_mutations(self, Py_ssize_t site) noexcept nogil:
        cdef const Limb* limb
        cdef double time
        cdef int i, slab
        prune(&self.pruner, &self.setting, &self.tree, site)
        self.log_sites += log_likelihood(&self.pruner)
        for i in range(draw_mutations(&self.pruner, &self.random)):
            limb = &self.pruner.limbs[self.pruner.mutated[i]]
            slab = limb.level
            time = limb.lower.time + uniform(&self.random) * (self.setting.time[slab] - limb.lower.time)
            while self.setting.time[slab - 1] > time:
                slab -= 1
            self.slab_counts[self.setting.top_level + 1 + slab] += 1

    cdef void probe(self, Py_ssize_t index) noexcept nogil:
        cdef const Column* column = self.tree.column
        cdef int* order = self.pruner.order
        cdef int i, c, n = self.setting.samples
        cdef double total = 0
        for c in range(n + 1):
            self.size[c] = c < n
        for i in range(sort_columns(&self.tree, order)):
            c = order[i]
            total += <double> self.size[c] * self.size[column[c].parent] * log(self.setting.time[column[c].top])
            self.size[column[c].parent] += self.size[c]
        self.pair_times[index] = total / (0.5 * n * (n - 1))
        self.root_times[index] = self.setting.time[self.root_level]

    cdef void walk(self, const double* probes, Py_ssize_t probe_count) noexcept nogil:
        cdef const Setting* s = &self.setting
        cdef Py_ssize_t i, probe = 0, site = self.span.first_site
        cdef Event* event
        cdef Edit edit
        cdef double position, shortfall = 0  # ancient samples' links start above the level beneath them
        cdef int k
        for k in range(s.samples):
            shortfall += s.age[k] - s.time[s.bottom[k]]
        for i in range(self.span.count + 1):
            event = &self.span.events[i]
            position = event.position if i < self.span.count else self.span.end
            self.integrate(position, shortfall)
            self.pruner.sorted = False
            while site < self.span.end_site and s.site_position[site] < position:
                self.count_mutations(site)
                site += 1
            while probe < probe_count and probes[probe] < position:
                self.probe(probe)
                probe += 1
            if i == self.span.count:
                break
            self.count_path(event.slab, event.level, self.weight(climb(&self.tree, event.target, event.level), event.level))
            replay(&self.tree, event, &edit)
            for k in range(event.slab, edit.heir_level + 1):
                self.entering[k] -= 1
                self.nodes[k] -= k < edit.heir_level
            self.slab_counts[event.slab] += 1
            self.piece_counts[seek(s.edge, s.pieces, &self.piece, position) - self.span.first_piece] += 1
            if event.slab == s.bottom[edit.arrive] + 1 and s.age[edit.arrive] > 0:
                self.log_weights += log((s.time[event.slab] - s.age[edit.arrive]) / (s.time[event.slab] - s.time[event.slab - 1]))


def survey(model, arg, probes, uint64_t seed, bint with_first_tree):
    cdef Survey walker = Survey()
    cdef int n = model.num_haplotypes
    read_setting(&walker.setting, model)
    read_span(&walker.span, &walker.arena, model, arg)
    allocate_tree(&walker.tree, &walker.arena, n + 1)
    allocate_pruner(&walker.pruner, &walker.arena, n)
    walker.size = <int*> take(&walker.arena, n + 1, sizeof(int))
    walker.random, walker.reached, walker.piece = seed, arg.start, walker.span.first_piece
    levels = model.grid.top + 1
    pieces = model.rates.edges[1:-1].searchsorted(arg.end, "right") + 1 - walker.span.first_piece
    arrays = [np.zeros(shape) for shape in [(3, levels, n + 2), (2, levels), (2, levels), pieces, pieces, len(probes), len(probes)]]
    cdef double** pointers = &walker.law_counts
    for i, array in enumerate(arrays):
        pointers[i] = <double*> address(array, np.float64)
    walker.plant_first_tree()
    if not with_first_tree:
        arrays[0][:] = walker.log_weights = 0
    cdef const double* positions = <const double*> address(probes, np.float64)
    cdef Py_ssize_t count = len(probes)
    with nogil:
        walker.walk(positions, count)
    return Statistics(*arrays, walker.span.first_piece, walker.log_weights, walker.log_sites)
