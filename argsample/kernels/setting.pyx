"""Reads a model and an ARG into the structs that the kernels use."""

from libc.string cimport memcpy

from argsample.kernels.memory cimport address, reserve, take
from argsample.kernels.tree cimport attach, clear_tree

import numpy as np

from argsample.model.arg import EVENT
from argsample.model.sites import CERTAIN, LIKELIHOODS

cdef int CERTAIN_CALL = CERTAIN


cdef void* hold(list held, array, dtype) except? NULL:
    held.append(array)
    return address(array, dtype)


cdef const double* doubles(list held, array) except? NULL:
    return <const double*> hold(held, array, np.float64)


cdef list read_setting(Setting* setting, model):
    """Returns the arrays pointed into. Hold on to them: another thread may replace a cached one."""
    held = []
    grid, rates, sites = model.grid, model.rates, model.evidence.sites
    setting.samples, setting.top_level = model.num_haplotypes, grid.top
    setting.time = doubles(held, grid.times)
    setting.tanh = doubles(held, grid.tanh)
    setting.complement = doubles(held, grid.complement)
    setting.age = doubles(held, model.evidence.ages)
    setting.bottom = <const int*> hold(held, model.bottoms, np.int32)
    setting.pieces = len(rates.mutation)
    setting.edge = doubles(held, rates.edges)
    setting.recombination = doubles(held, rates.recombination)
    setting.mutation = doubles(held, rates.mutation)
    setting.exposure = doubles(held, rates.exposure)
    setting.window = <const int*> hold(held, rates.windows, np.int32)
    setting.uncalled = <const float*> hold(held, model.evidence.uncalled, np.float32)
    setting.typical_length = 2 * model.pair_time
    setting.sites = len(sites.positions)
    setting.site_position = doubles(held, sites.positions)
    setting.site_rate = doubles(held, rates.sites)
    setting.site_odds = doubles(held, sites.root_odds)
    setting.calls = <const int8_t*> hold(held, sites.calls, np.int8)
    setting.certain = <const int8_t*> hold(held, sites.certain, np.bool_)
    setting.like = doubles(held, LIKELIHOODS) + 2 * CERTAIN_CALL
    return held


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
