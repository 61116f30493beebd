from libc.stdint cimport uint64_t

from argsample.kernels.band cimport Projection
from argsample.kernels.memory cimport Arena
from argsample.kernels.setting cimport Setting, Span


cdef int allocate_projection(Projection* p, const Setting* setting, Arena* arena, uint64_t* random) except -1 nogil
cdef int project(Projection* p, Span* span, int base) except -1 nogil
