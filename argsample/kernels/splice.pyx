"""Cuts an ARG into pieces."""

from argsample.kernels.memory cimport Arena, address, release
from argsample.kernels.rows cimport Edit
from argsample.kernels.setting cimport Setting, Span, plant, read_setting, read_span, replay
from argsample.kernels.tree cimport Tree, allocate_tree

import numpy as np

from argsample.model.arg import ARG


def split(model, arg, cuts):
    if not len(cuts):
        return [arg]
    cdef Arena arena = Arena(NULL)
    cdef Setting setting
    cdef Span span
    cdef Tree tree
    cdef Edit edit
    cdef Py_ssize_t i, first, stop
    cdef int c
    cdef int* parent
    cdef int* level
    edges = [arg.start, *cuts, arg.end]
    stops = [*arg.events["position"].searchsorted(cuts, "right"), len(arg.events)]
    pieces = []
    span.capacity = first = 0
    try:
        read_setting(&setting, model)
        read_span(&span, &arena, model, arg)
        allocate_tree(&tree, &arena, setting.samples + 1)
        plant(&tree, &setting, &span)
        for start, end, stop in zip(edges, edges[1:], stops):
            parents, levels = np.empty((2, setting.samples), np.int32)
            parent, level = <int*> address(parents, np.int32), <int*> address(levels, np.int32)
            with nogil:
                for c in range(setting.samples):
                    parent[c], level[c] = tree.column[c].parent, tree.column[c].top
                for i in range(first, stop):
                    replay(&tree, &span.events[i], &edit)
            pieces.append(ARG(float(start), float(end), parents, levels, arg.events[first:stop]))
            first = stop
    finally:
        release(&arena)
    return pieces
