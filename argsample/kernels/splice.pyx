"""Cuts an ARG into pieces."""

from argsample.kernels.memory cimport Arena, address, release
from argsample.kernels.rows cimport Edit
from argsample.kernels.setting cimport Setting, Span, plant, read_span, replay
from argsample.kernels.tree cimport Tree, allocate_tree

import numpy as np

from argsample.model.arg import ARG


def split(model, arg, cuts):
    """One ARG for each stretch between the cuts, which are positions in order."""
    if not len(cuts):
        return [arg]
    cdef Arena arena = Arena(NULL)
    cdef Setting setting  # a tree needs only these three fields, which spares the model its rates
    setting.samples, setting.top_level = model.num_haplotypes, model.grid.top
    bottoms = model.bottoms
    setting.bottom = <const int*> address(bottoms, np.int32)
    stops = np.append(arg.events["position"].searchsorted(cuts, "right"), len(arg.events))
    parents, levels = np.empty((2, len(stops), setting.samples), np.int32)
    cdef int* parent = <int*> address(parents, np.int32)
    cdef int* level = <int*> address(levels, np.int32)
    cdef const Py_ssize_t* stop = <const Py_ssize_t*> address(stops, np.intp)
    cdef Py_ssize_t piece, c, i = 0, pieces = len(stops)
    cdef Span span
    cdef Tree tree
    cdef Edit edit
    span.capacity = 0
    try:
        read_span(&span, &arena, &setting, arg)
        with nogil:
            allocate_tree(&tree, &arena, setting.samples + 1)
            plant(&tree, &setting, &span)
            for piece in range(pieces):
                for c in range(setting.samples):
                    parent[piece * setting.samples + c] = tree.column[c].parent
                    level[piece * setting.samples + c] = tree.column[c].top
                while i < stop[piece]:
                    replay(&tree, &span.events[i], &edit)
                    i += 1
    finally:
        release(&arena)
    edges = [arg.start, *map(float, cuts), arg.end]
    return list(map(ARG, edges, edges[1:], parents, levels, np.split(arg.events, stops[: pieces - 1])))
