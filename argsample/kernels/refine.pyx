"""Turns a discrete ARG into the columns of a tree sequence, with mutations drawn from their posterior."""

cimport cython
from libc.math cimport ceil
from libc.stdint cimport int8_t, int32_t, uint64_t

from argsample.kernels.genealogy cimport (
    Genealogy, Node, begin_genealogy, end_genealogy, graft_sample, highest_node, recombine
)
from argsample.kernels.memory cimport Arena, address, release, reserve, take, to_array
from argsample.kernels.pruning cimport Limb, Pruner, allocate_pruner, draw_mutations, prune
from argsample.kernels.random cimport uniform
from argsample.kernels.rows cimport NONE, Edit
from argsample.kernels.setting cimport Event, Setting, Span, plant, read_setting, read_span, replay
from argsample.kernels.tree cimport Tree, allocate_tree, sort_columns

import numpy as np

NODE = np.dtype([("time", "f8"), ("since", "f8"), ("level", "i4"), ("parent", "i4"), ("child", "2i4")])
EDGE = np.dtype([("left", "f8"), ("right", "f8"), ("parent", "i4"), ("child", "i4")])
CHANGE = np.dtype([("time", "f8"), ("variant", "i4"), ("node", "i4"), ("allele", "i4"), ("parent", "i4")])


cdef struct Change:
    double time
    int variant, node, allele, parent


cdef struct Changes:
    Change* items
    Py_ssize_t count, capacity


cdef struct Visit:
    int node, allele, mutation


@cython.final
cdef class Refinement:
    cdef Arena arena
    cdef uint64_t random
    cdef Setting setting
    cdef Span span
    cdef Tree tree
    cdef Pruner pruner
    cdef Genealogy genealogy
    cdef const int32_t* variant  # of each site
    cdef int8_t* ancestral  # of each variant
    cdef int* flips  # for each node, a bit for each of the variant's sites that mutates above it
    cdef Visit* stack
    cdef Changes mutations, wrong_calls

    def __dealloc__(self):
        release(&self.arena)

    cdef int note(self, Changes* changes, Change change) except -1 nogil:
        reserve(&self.arena, &changes.items, &changes.capacity, changes.count + 1, sizeof(Change))
        changes.items[changes.count] = change
        changes.count += 1
        return 0

    cdef int called_allele(self, Py_ssize_t first, int sites, int sample) noexcept nogil:
        cdef int i, call = 0
        for i in range(sites):
            call = self.setting.calls[(first + i) * self.setting.samples + sample]
            if call > 0:
                return i + 1
        return call

    cdef int mutate(self, Py_ssize_t first, int sites) except -1 nogil:
        """Draw one variant. Its site i says whether a lineage has allele i + 1 or allele 0."""
        cdef const Node* nodes = self.genealogy.nodes
        cdef const Limb* limb
        cdef Visit visit
        cdef double time
        cdef int i, j, allele, called, depth = 1, variant = self.variant[first], root_allele = 0
        for i in range(sites):
            prune(&self.pruner, &self.setting, &self.tree, first + i)
            for j in range(draw_mutations(&self.pruner, &self.random)):
                limb = &self.pruner.limbs[self.pruner.mutated[j]]
                self.flips[highest_node(&self.genealogy, limb.column, limb.level - 1)] |= 1 << i
            if self.pruner.root_allele:
                root_allele = i + 1
        self.ancestral[variant] = root_allele
        self.stack[0] = Visit(self.genealogy.root, root_allele, NONE)
        while depth:
            depth -= 1
            visit = self.stack[depth]
            allele = visit.allele
            if self.flips[visit.node]:
                for i in range(sites):
                    if self.flips[visit.node] >> i & 1:
                        allele = 0 if allele == i + 1 else i + 1
                self.flips[visit.node] = 0
            if visit.node < self.setting.samples:
                called = self.called_allele(first, sites, visit.node)
                if called >= 0 and called != allele:
                    if self.setting.error_rate > 0:
                        self.note(&self.wrong_calls, Change(0, variant, visit.node, called, NONE))
                    else:
                        allele = called  # two of the variant's sites laid claim to one sample
            if allele != visit.allele:
                time = nodes[visit.node].time
                time += uniform(&self.random) * (nodes[nodes[visit.node].parent].time - time)
                self.note(&self.mutations, Change(time, variant, visit.node, allele, visit.mutation))
                visit.mutation = self.mutations.count - 1
            if visit.node >= self.setting.samples:
                self.stack[depth] = Visit(nodes[visit.node].child[0], allele, visit.mutation)
                self.stack[depth + 1] = Visit(nodes[visit.node].child[1], allele, visit.mutation)
                depth += 2
        return 0

    cdef int walk(self) except -1 nogil:
        cdef Py_ssize_t i, site = self.span.first_site
        cdef Event* event
        cdef Edit edit
        cdef double position
        cdef int c, sites
        plant(&self.tree, &self.setting, &self.span)
        for i in range(sort_columns(&self.tree, self.pruner.order) - 1, -1, -1):
            c = self.pruner.order[i]
            graft_sample(&self.genealogy, c, self.span.parent[c], self.span.level[c], self.span.start)
        for i in range(self.span.count + 1):
            event = &self.span.events[i]
            position = event.position if i < self.span.count else self.span.end
            self.pruner.sorted = False
            while site < self.span.end_site and self.setting.site_position[site] < position:
                sites = 1
                while site + sites < self.span.end_site and self.variant[site + sites] == self.variant[site]:
                    sites += 1
                self.mutate(site, sites)
                site += sites
            if i < self.span.count:
                replay(&self.tree, event, &edit)
                recombine(&self.genealogy, event.lineage, event.slab, event.target, event.level, ceil(position))
        end_genealogy(&self.genealogy, self.span.end)
        return 0


def refine(model, arg, uint64_t seed):
    cdef Refinement r = Refinement()
    cdef int samples = model.num_haplotypes
    read_setting(&r.setting, model)
    read_span(&r.span, &r.arena, model, arg)
    allocate_tree(&r.tree, &r.arena, samples + 1)
    allocate_pruner(&r.pruner, &r.arena, samples)
    pair_rates = np.pad(0.5 / model.grid.sizes.values, 1, "edge")
    ancestral = np.zeros(model.sites.num_variants, np.int8)
    r.random, r.genealogy.random, r.genealogy.setting = seed, &r.random, &r.setting
    r.genealogy.cell_edge = <const double*> address(model.grid.edges, np.float64)
    r.genealogy.pair_rate = <const double*> address(pair_rates, np.float64)
    r.variant = <const int32_t*> address(model.sites.variants, np.int32)
    r.ancestral = <int8_t*> address(ancestral, np.int8)
    r.flips = <int*> take(&r.arena, 2 * samples + r.span.count, sizeof(int))
    r.stack = <Visit*> take(&r.arena, samples + 1, sizeof(Visit))
    with nogil:
        begin_genealogy(&r.genealogy, &r.arena, r.span.count)
        r.walk()
    return (
        to_array(r.genealogy.nodes, r.genealogy.node_count, NODE)["time"],
        to_array(r.genealogy.edges, r.genealogy.edge_count, EDGE),
        ancestral,
        to_array(r.mutations.items, r.mutations.count, CHANGE),
        to_array(r.wrong_calls.items, r.wrong_calls.count, CHANGE),
    )
