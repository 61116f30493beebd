"""Switch errors. Where a person's two haplotypes are each other's sisters, they can trade names."""

cimport cython
from libc.stdint cimport int8_t

from argsample.kernels.memory cimport address, take, to_array
from argsample.kernels.random cimport uniform
from argsample.kernels.rows cimport NONE, Column, Edit
from argsample.kernels.setting cimport Event
from argsample.kernels.walk cimport Walk

import numpy as np

from argsample.model.arg import ARG, EVENT


cdef inline bint is_alone(const Column* column, int c, int level) noexcept nogil:
    """Whether nothing joins column c beneath a level."""
    c = column[c].child
    while c != NONE and column[c].top >= level:
        c = column[c].next
    return c == NONE


cdef inline bint are_sisters(const Column* column, int a, int b) noexcept nogil:
    if column[b].top < column[a].top:
        a, b = b, a
    if column[a].parent != (column[b].parent if column[a].top == column[b].top else b):
        return False
    return column[a].child == NONE and is_alone(column, b, column[a].top)


@cython.final
cdef class Switches(Walk):
    cdef Py_ssize_t pairs, next_pair, next_site, next_event
    cdef const Py_ssize_t* pair_site
    cdef const Py_ssize_t* pair_haplotype
    cdef const Py_ssize_t* set_end
    cdef Py_ssize_t* tied
    cdef int* name
    cdef int8_t* swaps

    cdef int on_tree(self, double end) except -1 nogil:
        cdef int a
        for a in range(self.setting.samples - 1):
            if self.tied[a] <= self.next_site and are_sisters(self.tree.column, a, a + 1):
                if uniform(&self.random) < 0.5:
                    self.name[a], self.name[a + 1] = self.name[a + 1], self.name[a]
        return 0

    cdef int on_site(self, Py_ssize_t site) except -1 nogil:
        cdef Py_ssize_t a
        while self.next_pair < self.pairs and self.pair_site[self.next_pair] == site:
            a = self.pair_haplotype[self.next_pair]
            self.swaps[self.next_pair] = self.name[a] != a
            self.tied[a] = max(self.tied[a], self.set_end[self.next_pair])
            self.next_pair += 1
        self.next_site = site + 1
        return 0

    cdef int on_event(self, const Event* event, const Edit* edit) except -1 nogil:
        cdef Event* renamed = &self.span.events[self.next_event]
        renamed.lineage, renamed.target = self.name[event.lineage], self.name[event.target]
        self.next_event += 1
        return 0


def trade_names(model, arg, tied, seed):
    """In each tree where samples a and a + 1 are sisters, a coin says whether they trade names from there on.

    They may once `tied[a]` sites have passed, and no phase set of theirs is open. Returns the new ARG, and
    which of the model's pairs must swap with it.
    """
    cdef Switches s = Switches(model, arg, seed)
    cdef int c
    phasing = model.evidence.sites.phasing
    swaps = np.zeros(len(phasing.sites), np.bool_)
    held = [np.array(x, np.intp) for x in (phasing.sites, phasing.haplotypes, phasing.set_ends, tied)]
    s.pair_site = <const Py_ssize_t*> address(held[0], np.intp)
    s.pair_haplotype = <const Py_ssize_t*> address(held[1], np.intp)
    s.set_end = <const Py_ssize_t*> address(held[2], np.intp)
    s.tied = <Py_ssize_t*> address(held[3], np.intp)
    s.pairs, s.swaps = len(swaps), <int8_t*> address(swaps, np.bool_)
    s.name = <int*> take(&s.arena, s.setting.samples + 1, sizeof(int))
    for c in range(s.setting.samples + 1):
        s.name[c] = c
    with nogil:
        s.run()
    return ARG(arg.start, arg.end, arg.parents, arg.levels, to_array(s.span.events, s.span.count, EVENT)), swaps
