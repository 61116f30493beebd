"""Turns a discrete ARG into the columns of a tree sequence, with mutations drawn from their posterior."""

cimport cython
from libc.math cimport ceil
from libc.stdint cimport int8_t, int32_t

from argsample.kernels.genealogy cimport (
    Genealogy, Node, begin_genealogy, end_genealogy, graft_sample, highest_node, recombine, rescale
)
from argsample.kernels.memory cimport address, reserve, take, to_array
from argsample.kernels.pruning cimport Limb, draw_mutations, prune
from argsample.kernels.random cimport uniform
from argsample.kernels.rows cimport NONE, Edit
from argsample.kernels.setting cimport Event
from argsample.kernels.walk cimport Walk

import numpy as np

NODE = np.dtype([("time", "f8"), ("scale", "f8"), ("since", "f8"), ("level", "i4"), ("parent", "i4"), ("child", "2i4")])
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
cdef class Refinement(Walk):
    cdef Genealogy genealogy
    cdef const int32_t* variant  # of each site
    cdef int8_t* ancestral  # of each variant
    cdef int* flips  # for each node, a bit for each of the variant's sites that mutates above it
    cdef Visit* stack
    cdef bint calls_may_err
    cdef const double* rescalings  # pairs of a position and the scale from there on, ending at infinity
    cdef Changes mutations, wrong_calls

    cdef int note(self, Changes* changes, Change change) except -1 nogil:
        reserve(&self.arena, &changes.items, &changes.capacity, changes.count + 1, sizeof(Change))
        changes.items[changes.count] = change
        changes.count += 1
        return 0

    cdef int note_mutation(self, int variant, int node, int allele, int parent) except -1 nogil:
        cdef const Node* nodes = self.genealogy.nodes
        cdef double length = nodes[nodes[node].parent].time - nodes[node].time
        cdef double time = nodes[node].time + uniform(&self.random) * length
        return self.note(&self.mutations, Change(time * self.genealogy.scale, variant, node, allele, parent))

    cdef int called_allele(self, Py_ssize_t first, int sites, int sample) noexcept nogil:
        """The likelier allele, or NONE for a missing call."""
        cdef int i, call = 0
        for i in range(sites):
            call = self.setting.calls[(first + i) * self.setting.samples + sample]
            if call > 0:
                return i + 1
        return 0 if call else NONE

    cdef int mutate(self, Py_ssize_t first, int sites) except -1 nogil:
        """Draw one variant. Its site i says whether a lineage has allele i + 1 or allele 0."""
        cdef const Node* nodes = self.genealogy.nodes
        cdef const Limb* limb
        cdef Visit visit
        cdef int i, j, allele, called, node = NONE, count = 0, depth = 1, variant = self.variant[first], root_allele = 0
        for i in range(sites):
            prune(&self.pruner, &self.setting, &self.tree, first + i)
            for j in range(draw_mutations(&self.pruner, &self.random)):
                limb = &self.pruner.limbs[self.pruner.mutated[j]]
                node = highest_node(&self.genealogy, limb.column, limb.level - 1)
                self.flips[node] |= 1 << i
                count += 1
            if self.pruner.root_allele:
                root_allele = i + 1
        self.ancestral[variant] = root_allele
        if count == 1 and sites == 1 and not self.calls_may_err:
            self.flips[node] = 0
            return self.note_mutation(variant, node, 1 - root_allele, NONE)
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
                    if self.calls_may_err:
                        self.note(&self.wrong_calls, Change(0, variant, visit.node, called, NONE))
                    else:
                        allele = called  # two of the variant's sites laid claim to one sample
            if allele != visit.allele:
                self.note_mutation(variant, visit.node, allele, visit.mutation)
                visit.mutation = self.mutations.count - 1
            if visit.node >= self.setting.samples:
                self.stack[depth] = Visit(nodes[visit.node].child[0], allele, visit.mutation)
                self.stack[depth + 1] = Visit(nodes[visit.node].child[1], allele, visit.mutation)
                depth += 2
        return 0

    cdef void rescale_up_to(self, double position) noexcept nogil:
        while self.rescalings[0] <= position:
            rescale(&self.genealogy, self.rescalings[1], self.rescalings[0])
            self.rescalings += 2

    cdef int on_sample(self, int sample, int target, int level) except -1 nogil:
        self.rescale_up_to(self.span.start)
        graft_sample(&self.genealogy, sample, target, level, self.span.start)
        return 0

    cdef int on_site(self, Py_ssize_t site) except -1 nogil:
        cdef Py_ssize_t first = site
        self.rescale_up_to(self.setting.site_position[site])
        if site + 1 == self.setting.sites or self.variant[site + 1] != self.variant[site]:
            while first and self.variant[first - 1] == self.variant[site]:
                first -= 1
            self.mutate(first, site + 1 - first)
        return 0

    cdef int on_event(self, const Event* event, const Edit* edit) except -1 nogil:
        self.rescale_up_to(ceil(event.position))
        recombine(&self.genealogy, event.lineage, event.slab, event.target, event.level, ceil(event.position))
        return 0


def refine(model, arg, seed):
    """Node times, edges, each variant's ancestral allele, mutations, and the calls judged wrong."""
    cdef Refinement r = Refinement(model, arg, seed)
    cdef int samples = r.setting.samples
    cell_edges, pair_rates = model.grid.edges, np.pad(0.5 / model.grid.sizes.values, 1, "edge")
    ancestral = np.zeros(model.evidence.sites.num_variants, np.int8)
    r.genealogy.random, r.genealogy.setting = &r.random, &r.setting
    r.genealogy.cell_edge = <const double*> address(cell_edges, np.float64)
    r.genealogy.pair_rate = <const double*> address(pair_rates, np.float64)
    r.variant = <const int32_t*> address(model.evidence.sites.variants, np.int32)
    r.ancestral = <int8_t*> address(ancestral, np.int8)
    r.calls_may_err = model.evidence.sites.may_err
    scales = model.scale_at(model.step_edges)
    changes = np.flatnonzero(np.diff(scales, prepend=1))
    rescalings = np.append(np.column_stack([model.step_edges[changes], scales[changes]]), np.inf)
    r.rescalings = <const double*> address(rescalings, np.float64)
    cdef Py_ssize_t count = len(changes)
    r.flips = <int*> take(&r.arena, (2 + count) * samples + r.span.count, sizeof(int))
    r.stack = <Visit*> take(&r.arena, samples + 1, sizeof(Visit))
    with nogil:
        begin_genealogy(&r.genealogy, &r.arena, r.span.count, count)
        r.run()
        r.rescale_up_to(r.span.end)
        end_genealogy(&r.genealogy, r.span.end)
    nodes = to_array(r.genealogy.nodes, r.genealogy.node_count, NODE)
    return (
        nodes["time"] * nodes["scale"],
        to_array(r.genealogy.edges, r.genealogy.edge_count, EDGE),
        ancestral,
        to_array(r.mutations.items, r.mutations.count, CHANGE),
        to_array(r.wrong_calls.items, r.wrong_calls.count, CHANGE),
    )
