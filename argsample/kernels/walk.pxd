from libc.stdint cimport uint64_t

from argsample.kernels.memory cimport Arena
from argsample.kernels.pruning cimport Pruner
from argsample.kernels.rows cimport Edit
from argsample.kernels.setting cimport Event, Setting, Span
from argsample.kernels.tree cimport Tree


cdef class Walk:
    cdef Arena arena
    cdef uint64_t random
    cdef Setting setting
    cdef Span span
    cdef Tree tree
    cdef Pruner pruner
    cdef list arrays  # that `setting` points into

    cdef int run(self) except -1 nogil
    cdef int on_sample(self, int sample, int target, int level) except -1 nogil
    cdef int on_tree(self, double end) except -1 nogil
    cdef int on_site(self, Py_ssize_t site) except -1 nogil
    cdef int on_event(self, const Event* event, const Edit* edit) except -1 nogil
