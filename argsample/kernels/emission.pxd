from argsample.kernels.band cimport Projection, Site
from argsample.kernels.rows cimport Rows, Table
from argsample.kernels.tree cimport Tree

cdef enum Outcome:
    EMITTED, STRAINED, BOUND


cdef Outcome emit(Projection* p, const Rows* rows, Table* table, const Tree* rest, int v, Site* site) noexcept nogil
cdef int redraw(Projection* p, int v, Site* first, Site* end, int column, int level) except -1 nogil
