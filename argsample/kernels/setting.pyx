"""Reads a model and an ARG into the structs that the kernels use."""

from libc.string cimport memcpy

from argsample.kernels.memory cimport address, reserve, take
from argsample.kernels.tree cimport attach, clear_tree

import numpy as np

from argsample.model.arg import EVENT
from argsample.model.sites import CERTAIN

cdef int CERTAIN_CALL = CERTAIN


cdef const double* doubles(array) except? NULL:
    return <const double*> address(array, np.float64)


cdef int read_setting(Setting* setting, model) except -1:
    grid, rates, sites = model.grid, model.rates, model.evidence.sites
    setting.samples, setting.top_level = model.num_haplotypes, grid.top
    setting.time = doubles(grid.times)
    setting.tanh = doubles(grid.tanh)
    setting.complement = doubles(grid.complement)
    setting.age = doubles(model.evidence.ages)
    setting.bottom = <const int*> address(model.bottoms, np.int32)
    setting.pieces = len(rates.mutation)
    setting.edge = doubles(rates.edges)
    setting.recombination = doubles(rates.recombination)
    setting.mutation = doubles(rates.mutation)
    setting.exposure = doubles(rates.exposure)
    setting.window = <const int*> address(rates.windows, np.int32)
    setting.uncalled = <const float*> address(model.evidence.uncalled, np.float32)
    setting.typical_length = 2 * grid.pair_time
    setting.sites = len(sites.positions)
    setting.site_position = doubles(sites.positions)
    setting.site_rate = doubles(sites.rates)
    setting.site_odds = doubles(sites.root_odds)
    setting.calls = <const int8_t*> address(sites.calls, np.int8)
    setting.certain = <const int8_t*> address(sites.certain, np.bool_)
    setting.like = doubles(sites.likelihoods) + 2 * CERTAIN_CALL
    return 0


cdef int read_span(Span* span, Arena* arena, const Setting* setting, arg) except -1:
    """Copy an ARG, so that kernels can change it."""
    cdef int samples = setting.samples
    if len(arg.parents) != samples or len(arg.levels) != samples:
        raise ValueError("the ARG and the model have different numbers of haplotypes")
    span.start, span.end, span.count = arg.start, arg.end, len(arg.events)
    span.parent = <int*> take(arena, samples, sizeof(int))
    span.level = <int*> take(arena, samples, sizeof(int))
    reserve(arena, &span.events, &span.capacity, span.count + 1, sizeof(Event))
    memcpy(span.parent, address(arg.parents, np.int32), samples * sizeof(int))
    memcpy(span.level, address(arg.levels, np.int32), samples * sizeof(int))
    if span.count:
        memcpy(span.events, address(arg.events, EVENT), span.count * sizeof(Event))
    return 0


cdef void plant(Tree* tree, const Setting* setting, const Span* span) noexcept nogil:
    """Make `tree` the span's first tree. Its columns are the samples, then the summit."""
    cdef int c
    clear_tree(tree, setting.samples, setting.top_level)
    for c in range(setting.samples):
        tree.column[c].bottom = setting.bottom[c]
        if span.level[c]:
            attach(tree, c, span.parent[c], span.level[c])
