"""An ARG's sufficient statistics, and its local traces."""

cimport cython
from libc.math cimport log

from argsample.kernels.memory cimport address, take
from argsample.kernels.pruning cimport Limb, draw_mutations, log_likelihood, prune, weigh_hiding
from argsample.kernels.random cimport uniform
from argsample.kernels.rows cimport NONE, Column, Edit
from argsample.kernels.setting cimport Event, Setting, seek
from argsample.kernels.tree cimport sort_columns
from argsample.kernels.walk cimport Walk

import numpy as np

from argsample.model.statistics import Statistics


cdef double* doubles(array) except? NULL:
    return <double*> address(array, np.float64)


@cython.final
cdef class Survey(Walk):
    cdef bint with_first_tree
    cdef int entering[66]  # m and b of each level
    cdef int nodes[66]
    cdef double shortfall[66]  # of each slab's length: ancient samples' links start inside it
    cdef int* children  # [column, level]: the columns that join there
    cdef int* size
    cdef double reached  # the position up to which the integrals are done
    cdef Py_ssize_t piece, probe_count, next_probe
    cdef const double* probes
    cdef const Py_ssize_t* step  # of each piece of the rates
    # The fields of Statistics
    cdef double* law_counts
    cdef double* slab_counts
    cdef double* step_counts
    cdef double* step_mutations
    cdef double* step_lengths
    cdef double* step_mutation_exposures
    cdef double* pair_times
    cdef double* root_times
    cdef double log_events, log_sites

    cdef void rise(self, int slab, int level, int weight, bint counted) noexcept nogil:
        """Add one more lineage to the tree's counts, and its factors to the law's."""
        cdef Py_ssize_t width = self.setting.samples + 2, table = (self.setting.top_level + 1) * width
        cdef int k
        for k in range(slab, level + 1):
            self.law_counts[k * width + self.entering[k]] += counted
            if k < level:
                self.law_counts[table + k * width + self.nodes[k]] += counted
                self.nodes[k] += 1
            else:
                self.law_counts[2 * table + k * width + self.entering[k] - self.nodes[k] + 1] += counted
            self.entering[k] += 1
        self.log_events += counted * log(weight)

    cdef int on_sample(self, int sample, int target, int level) except -1 nogil:
        cdef int bottom = self.setting.bottom[sample]
        cdef int* joined = &self.children[<Py_ssize_t> target * (self.setting.top_level + 1) + level]
        self.rise(bottom + 1, level, joined[0] + (1 if target == self.tree.summit else 2), self.with_first_tree)
        joined[0] += 1
        self.shortfall[bottom + 1] += self.setting.age[sample] - self.setting.time[bottom]
        return 0

    cdef int weight_met(self, const Edit* edit) noexcept nogil:
        """Children + 1 of the node that an event joined, as it was before the event."""
        cdef const Column* column = self.tree.column
        cdef int c = edit.heir if edit.target == edit.leave else edit.target
        cdef int child = column[c].child, weight = c != self.tree.summit
        while child != NONE:
            weight += column[child].top == edit.level
            child = column[child].next
        if c == edit.heir and edit.level == edit.heir_level:
            weight += 1  # the old path ended at this very node
        return weight

    cdef int on_event(self, const Event* event, const Edit* edit) except -1 nogil:
        cdef const Setting* s = &self.setting
        cdef Py_ssize_t piece = seek(s.edge, s.pieces, &self.piece, event.position)
        cdef int k
        self.rise(edit.slab, edit.level, self.weight_met(edit), True)
        for k in range(edit.slab, edit.heir_level + 1):
            self.entering[k] -= 1
            self.nodes[k] -= k < edit.heir_level
        self.slab_counts[edit.slab] += 1
        self.step_counts[self.step[piece]] += 1
        self.log_events += log(
            s.recombination[piece] * (s.time[edit.slab] - max(s.time[edit.slab - 1], s.age[edit.arrive]))
        )
        return 0

    cdef int on_tree(self, double end) except -1 nogil:
        cdef const Setting* s = &self.setting
        cdef double stop, span
        cdef double lengths[66]
        cdef int k, root_level = s.top_level
        cdef Py_ssize_t i, row
        while root_level > 0 and self.entering[root_level] < 2:
            root_level -= 1
        for k in range(1, root_level + 1):
            lengths[k] = self.entering[k] * (s.time[k] - s.time[k - 1]) - self.shortfall[k]
        while self.reached < end:
            i = seek(s.edge, s.pieces, &self.piece, self.reached)
            stop = min(end, s.edge[i + 1]) if i + 1 < s.pieces else end
            span, self.reached = stop - self.reached, stop
            row = self.step[i] * (s.top_level + 1)
            for k in range(1, root_level + 1):
                self.step_lengths[row + k] += lengths[k] * span
                self.step_mutation_exposures[row + k] += lengths[k] * span * s.mutation[i]
            if s.window != NULL and s.window[i] != NONE:
                self.discount_hidden(s.window[i], s.mutation[i] * span, self.step_mutation_exposures + row)
        while self.next_probe < self.probe_count and self.probes[self.next_probe] < end:
            self.root_times[self.next_probe] = s.time[root_level]
            self.pair_times[self.next_probe] = self.mean_log_pair_time()
            self.next_probe += 1
        return 0

    cdef void discount_hidden(self, int window, double mutation, double* exposures) noexcept nogil:
        cdef const double* time = self.setting.time
        cdef const Limb* limb
        cdef int i, k
        mutation /= 1 + weigh_hiding(&self.pruner, &self.setting, &self.tree, window)
        for i in range(self.pruner.limb_count):
            limb = &self.pruner.limbs[i]
            k = limb.level
            while time[k] > limb.lower.time:
                exposures[k] -= (
                    mutation * (limb.lower.like[0] + limb.lower.like[1]) * (time[k] - max(time[k - 1], limb.lower.time))
                )
                k -= 1

    cdef double mean_log_pair_time(self) noexcept nogil:
        cdef const Column* column = self.tree.column
        cdef int i, c, count = sort_columns(&self.tree, self.pruner.order)
        cdef double total = 0
        for c in range(self.tree.width):
            self.size[c] = c != self.tree.summit
        for i in range(count):
            c = self.pruner.order[i]
            total += <double> self.size[c] * self.size[column[c].parent] * log(self.setting.time[column[c].top])
            self.size[column[c].parent] += self.size[c]
        return total / (0.5 * count * (count - 1))

    cdef int on_site(self, Py_ssize_t site) except -1 nogil:
        cdef const Limb* limb
        cdef double time
        cdef const Setting* s = &self.setting
        cdef Py_ssize_t piece = seek(s.edge, s.pieces, &self.piece, s.site_position[site])
        cdef int i, slab
        prune(&self.pruner, &self.setting, &self.tree, site)
        self.log_sites += log_likelihood(&self.pruner)
        for i in range(draw_mutations(&self.pruner, &self.random)):
            limb = &self.pruner.limbs[self.pruner.mutated[i]]
            slab = limb.level
            time = limb.lower.time + uniform(&self.random) * (self.setting.time[slab] - limb.lower.time)
            while self.setting.time[slab - 1] > time:
                slab -= 1
            self.slab_counts[slab] += 1
            self.step_mutations[self.step[piece]] += 1
        return 0


def survey(model, arg, probes, seed, with_first_tree):
    """`with_first_tree` is false for a piece whose first tree is the last of the piece before it."""
    cdef Survey s = Survey(model, arg, seed)
    cdef int samples = s.setting.samples, levels = s.setting.top_level + 1
    starts = model.step_edges[: len(model.step_edges) - 1]
    steps = starts.searchsorted(model.rates.edges, "right") - 1
    law_counts, slab_counts = np.zeros((3, levels, samples + 2)), np.zeros(levels)
    counts, mutations = np.zeros((2, len(starts)))
    lengths, exposures = np.zeros((2, len(starts), levels))
    pair_times, root_times = np.zeros((2, len(probes)))
    s.law_counts, s.slab_counts = doubles(law_counts), doubles(slab_counts)
    s.step_counts, s.step_mutations = doubles(counts), doubles(mutations)
    s.step_lengths, s.step_mutation_exposures = doubles(lengths), doubles(exposures)
    s.pair_times, s.root_times = doubles(pair_times), doubles(root_times)
    s.step = <const Py_ssize_t*> address(steps, np.intp)
    s.probes, s.probe_count = doubles(probes), len(probes)
    s.with_first_tree, s.reached, s.nodes[levels - 1] = with_first_tree, arg.start, 1
    s.children = <int*> take(&s.arena, samples + 1, levels * sizeof(int))
    s.size = <int*> take(&s.arena, samples + 1, sizeof(int))
    with nogil:
        s.run()
    lengths *= model.scale_at(starts)[:, None]
    scales = model.scale_at(probes)
    return Statistics(
        law_counts, slab_counts, starts, counts, mutations, lengths, exposures,
        pair_times + np.log(scales), root_times * scales, s.log_events, s.log_sites,
    )
