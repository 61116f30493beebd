from libc.stdint cimport uint64_t

from argsample.kernels.band cimport Projection
from argsample.kernels.forward cimport Thread
from argsample.kernels.memory cimport Arena
from argsample.kernels.setting cimport Setting, Span
from argsample.kernels.traceback cimport State


cdef class Block:
    cdef Arena arena
    cdef uint64_t random
    cdef Setting setting
    cdef Span span
    cdef Projection projection
    cdef Thread thread
    cdef bint pinned_left, pinned_right
    cdef list arrays  # that `setting` points into
    cdef const Py_ssize_t* chosen  # the nodes that this sweep has yet to rethread; NULL for all

    cdef bint is_chosen(self, Py_ssize_t number) noexcept nogil
    cdef Py_ssize_t scan(self, int level) except -1 nogil
    cdef int rethread_from_edge(self, int v) except -1 nogil
    cdef int rethread_from_birth(self) except -1 nogil
    cdef int rethread(self, bint born, State* start) except -1 nogil
