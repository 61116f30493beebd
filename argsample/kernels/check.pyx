"""Checks an ARG's invariants, on which the other kernels rely for memory safety."""

cimport cython

from argsample.kernels.rows cimport NONE
from argsample.kernels.tree cimport Tree
from argsample.kernels.walk cimport Walk

import numpy as np


def first_fault(model, arg):
    """A description of the first broken invariant, or None."""
    samples, top, events = model.num_haplotypes, model.grid.top, arg.events
    bottoms = np.append(model.bottoms, top - 1)
    if not np.all((0 <= arg.parents) & (arg.parents <= samples) & (model.bottoms < arg.levels) & (arg.levels <= top)):
        return "the first tree's parents or levels are out of range"
    if not np.all((bottoms[arg.parents] < arg.levels) & (arg.levels < np.append(arg.levels, top + 1)[arg.parents])):
        return "a path of the first tree joins a node that does not exist"
    if not np.all(np.diff(np.concatenate([[arg.start], events["position"], [arg.end]])) >= 0):
        return "the events are out of order"
    lineage, target, slab, level = (events[name] for name in ("lineage", "target", "slab", "level"))
    if not np.all((0 <= lineage) & (lineage < samples) & (0 <= target) & (target <= samples)):
        return "an event names a sample that does not exist"
    if not np.all((bottoms[lineage] < slab) & (slab <= level) & (bottoms[target] < level) & (level <= top)):
        return "an event's slab or level is out of range"
    cdef StemCheck check = StemCheck(model, arg, 0)
    try:
        check.run()
    except ValueError as fault:
        return str(fault)


@cython.final
cdef class StemCheck(Walk):
    cdef Py_ssize_t next_event

    cdef int on_tree(self, double end) except -1 nogil:
        if self.next_event < self.span.count and self.span.events[self.next_event].slab > root_level(&self.tree):
            raise ValueError("an event lies above the root")
        self.next_event += 1
        return 0


cdef int root_level(const Tree* tree) noexcept nogil:
    cdef int c = tree.column[tree.summit].child, level = 0
    if tree.column[c].next != NONE:
        return tree.column[c].top
    c = tree.column[c].child
    while c != NONE:
        level, c = max(level, tree.column[c].top), tree.column[c].next
    return level
