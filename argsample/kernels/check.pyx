"""Checks an ARG's invariants, on which the other kernels rely for memory safety."""

from argsample.kernels.memory cimport Arena, release
from argsample.kernels.rows cimport NONE, Edit
from argsample.kernels.setting cimport Setting, Span, plant, read_setting, read_span, replay
from argsample.kernels.tree cimport Tree, allocate_tree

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
    return stem_fault(model, arg)


cdef stem_fault(model, arg):
    cdef Arena arena = Arena(NULL)
    cdef Setting setting
    cdef Span span
    cdef Tree tree
    cdef Edit edit
    cdef Py_ssize_t i
    span.capacity = 0
    try:
        _held = read_setting(&setting, model)
        read_span(&span, &arena, &setting, arg)
        allocate_tree(&tree, &arena, setting.samples + 1)
        plant(&tree, &setting, &span)
        for i in range(span.count):
            if span.events[i].slab > root_level(&tree):
                return "an event lies above the root"
            replay(&tree, &span.events[i], &edit)
    finally:
        release(&arena)


cdef int root_level(const Tree* tree) noexcept:
    cdef int c = tree.column[tree.summit].child, level = 0
    if tree.column[c].next != NONE:
        return tree.column[c].top
    c = tree.column[c].child
    while c != NONE:
        level, c = max(level, tree.column[c].top), tree.column[c].next
    return level
