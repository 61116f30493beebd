from argsample.kernels.band cimport Projection
from argsample.kernels.setting cimport Span


cdef void merge_first_tree(Projection* p, Span* span) noexcept nogil
cdef int merge_next(Projection* p, Span* span) except -1 nogil
cdef int finish_merge(Projection* p, Span* span) except -1 nogil
